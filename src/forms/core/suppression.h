#pragma once

#include "forms/core/compaction.h"

namespace trtmend::forms {

/// The rows that the builder's anchor, a NonMaxSuppression, selects; at most the first `needed`. Only the
/// scores that are `real` take part; an empty one means all.
Prefix suppress(Builder& b, int64_t needed, Val real = {});

/// How many of a NonMaxSuppression's first rows anything reads. Detectors suppress without a limit, and then
/// keep the best hundred.
int64_t rows_needed(const ir::Node& suppression, const analysis::Facts& facts);

}  // namespace trtmend::forms
