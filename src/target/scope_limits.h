#pragma once

#include "target/indexing_limits.h"

namespace trtmend::target {

/// The builder takes an output of an If or a Loop to lie still inside of it, when it works out which body a
/// layer belongs to.
inline constexpr Limit kOutputsKeepTheirScope{"rtx", kSeenOnRtx14And17, "No nesting relationship"};

}  // namespace trtmend::target
