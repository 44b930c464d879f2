#pragma once

// Limits on shapes, and on the tensors that hold them.

#include "ir/op.h"
#include "target/target.h"

namespace trtmend::target {

/// The limit that bars `op` from computing a shape tensor, if any does. Its message names TensorRT's layer.
const Limit* bars_shape_tensor(const Target& target, ir::Op op);

inline constexpr Limit kReshapeKeepsVolume{"all", observed("TensorRT-RTX 1.4"), "reshape changes volume"};
inline constexpr Limit kBroadcastConforms{"all", observed("TensorRT-RTX 1.4"),
                                          "dimensions must be conformable"};
inline constexpr Limit kBranchRanksEqual{"8.2+", docs("IIfConditional"),
                                         "IIfConditionalOutputLayer inputs must have the same shape"};
/// Even where the condition is a constant at build time.
inline constexpr Limit kDecidedBranchRanksEqual{"8.2-10.3", report("8.2 to 8.6"), kBranchRanksEqual.message};
inline constexpr Limit kSqueezeNeedsAxes{"all", source("the Squeeze importer"),
                                         "Cannot infer squeeze dimensions from a dynamic shape"};
inline constexpr Limit kFloatRangeIsConstant{"8.0-8.2", source("the Range importer"),
                                             "For range operator with dynamic inputs"};
inline constexpr Limit kPartialResizeIsConstant{"10.0+", source("the Resize importer"),
                                                "only when it's trivial"};

}  // namespace trtmend::target
