#pragma once

#include "forms/core/form.h"

namespace trtmend::forms {

/// Replaces the anchor by one that works in at most `most` axes, between Reshapes that merge and part them. A
/// Reshape is replaced by one that reads from before any other, so the tensors of high rank between two such
/// nodes drop out.
void compute_in_fewer_axes(Builder& b, int most);

}  // namespace trtmend::forms
