#pragma once

// Valid graphs that the parser takes, and on which the closed graph compiler then asserts or crashes.

#include "target/limit.h"

namespace trtmend::target {

inline constexpr Limit kScalarAfterConv1d{"rtx", kSeenOnRtx14To17,
                                          "CHECK(nbdims_bias == 4 || nbdims_bias == 5) failed"};
inline constexpr Limit kDecidedLogic{"rtx-1.4-rtx-1.6", observed("TensorRT-RTX 1.4 to 1.6"), "CHECK(0) failed"};
inline constexpr Limit kDecidedLogicAsReported{"10.12 !rtx", report("10.12"), kDecidedLogic.message};
/// One that is cubic, or on three axes. On 1.4 and 1.7 also seen of a rank below 4, and after a recurrence.
inline constexpr Limit kResizeAfterControlFlow{"rtx", kSeenOnRtx14To17, "insert_point is not in bb"};
inline constexpr Limit kEluBetweenControlFlow{"rtx", kSeenOnRtx14And17, "CHECK(false) failed"};
/// A segmentation fault.
inline constexpr Limit kRunningSumSetsShapeInBody{"rtx", kSeenOnRtx14To17, ""};

}  // namespace trtmend::target
