#pragma once

// Limits on a model's inputs and outputs.

#include "target/limit.h"

namespace trtmend::target {

inline constexpr Limit kNeedsAnOutput{"all", kSeenOnRtx14, "Network must have at least one output"};
inline constexpr Limit kTensorsOnly{"all", source("importInput and importModel"),
                                    "Failed to convert ONNX date type"};
inline constexpr Limit kOutputNeedsType{"all", source("importModel"), "Failed to convert ONNX date type"};
inline constexpr Limit kUnrankedInputIsScalar{"all", source("importInput"), ""};
inline constexpr Limit kInputThatIsOutputIsRenamed{"all", source("importModel"), ""};
inline constexpr Limit kDeclaredShapesAreIgnored{"all", source("parseGraph and importModel"), ""};

}  // namespace trtmend::target
