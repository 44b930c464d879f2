#pragma once

// Limits on sizes that depend on data.

#include "target/limit.h"

namespace trtmend::target {

inline constexpr Limit kNoDataSizes{"8.0-8.4", report("the maintainers' replies on 8.4"),
                                    "cannot be used to compute a shape tensor"};
inline constexpr Limit kSuppressionIsPadded{"8.0-8.4", docs("the parser's table of operators")};
inline constexpr Limit kNoDataSizesInBodies{"all", kSeenOnRtx14,
                                            "Data-dependent shapes are only allowed in the top-level scope"};
/// Scatters, Ifs and Loops always go to the graph compiler. Which other ops do is not documented.
inline constexpr Limit kCompilerTakesNoDataSizes{"8.5-10.0", report("8.5.1, 8.5.3, 8.6 and 10.0"),
                                                 "ForeignNode does not support data-dependent shape for now"};
/// A Range of floats, as long as a tensor whose size has no bound, in a result that has a dynamic size too.
inline constexpr Limit kFloatRangeNeedsBound{"8.5+", kSeenOnRtx14, "Assertion bound >= 0 failed"};
inline constexpr Limit kHostReadsShortLists{"rtx", kSeenOnRtx14,
                                            "Assertion volume < kSHAPE_TENSOR_MAX_VOLUME failed"};
inline constexpr Limit kResizeIsNeverEmpty{"rtx", kSeenOnRtx14, "op_constraints_msg_streamer_t"};

inline constexpr Limit kSuppressionSeesFewBoxes{"8.5+ !rtx", docs("INMSLayer")};
/// For each batch item, after the score threshold. It is 2000 on compute capability 5.3 and 6.2.
inline constexpr int64_t kMostSuppressionBoxes = 5000;

}  // namespace trtmend::target
