#pragma once

// Limits on a node's list of outputs.

#include "target/limit.h"

namespace trtmend::target {

/// Later parsers were not read; TensorRT-RTX 1.4 takes two empty names.
inline constexpr Limit kOutputNamesAreUnique{"8.0-10.1", source("toposort"), "Output name is not unique"};
inline constexpr Limit kDropoutMaskIsNamed{"rtx", kSeenOnRtx14And17, "nonEmptyOutputs =="};

}  // namespace trtmend::target
