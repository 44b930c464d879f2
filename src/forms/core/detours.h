#pragma once

#include "forms/core/form.h"

namespace trtmend::forms {

/// Forms that keep the op and change only how it looks to a builder. They mend no limit, so only the search for
/// a way round a builder's fault tries them.
std::span<const Form> detours();

/// For a recurrence of which only a last state is used.
void reshape_state_by_sequence(Builder& b);

}  // namespace trtmend::forms
