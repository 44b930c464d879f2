#pragma once

// Limits on shapes, and on the tensors that hold them.

#include "ir/op.h"
#include "target/target.h"

namespace trtmend::target {

/// The limit that bars `op` from computing a shape tensor, if any does. Its message names TensorRT's layer.
const Limit* bars_shape_tensor(const Target& target, ir::Op op);

/// Whether the builder follows a size back through this op, rather than wait for the device to compute it.
bool host_computes(ir::Op op);

inline constexpr Limit kShapeTensorIsVector{
    "8.0-8.4", report("8.2 to 8.4.1"),
    "IShuffleLayer applied to shape tensor must have 0 or 1 reshape dimensions"};
inline constexpr Limit kShapeTensorIsStatic{"8.0-8.4", docs("ITensor::isShapeTensor"),
                                            "shape tensor must have build-time extent"};
inline constexpr Limit kShapeTensorIsInteger{"8.0-8.2", docs("ITensor::isShapeTensor"), "shape tensor"};
inline constexpr Limit kShapeTensorIsNotHalf{"rtx", kSeenOnRtx14To17, "ScalarOp not handled: CAST_F32_TO_"};
inline constexpr Limit kShapeTensorIsNotFromIf{"rtx", kSeenOnRtx14And17,
                                               "shape tensor must have non-negative rank"};
inline constexpr Limit kShapeInputIsInteger{"all", kSeenOnRtx14And17, "shape tensor and must have type Int32"};
inline constexpr Limit kShapeHasFixedLength{"all", kSeenOnRtx14And17,
                                            "value should have been set by symbolic execution of producer"};
/// A size is followed back only through the ops of `host_computes`.
inline constexpr Releases kAsksDeviceForSizes = "rtx";

inline constexpr Limit kInputSizeFitsInt32{"10.11+", kSeenOnRtx14And17, "isValidDims"};

inline constexpr Limit kReshapeKeepsVolume{"all", kSeenOnRtx14, "reshape changes volume"};
inline constexpr Limit kRankFitsOp{"all", report("8.6.1"), "dimensions are required for input"};
inline constexpr Limit kBroadcastConforms{"all", kSeenOnRtx14, "dimensions must be conformable"};
inline constexpr Limit kSqueezeNeedsAxes{"all !rtx-1.7", source("the Squeeze importer"),
                                         "Cannot infer squeeze dimensions from a dynamic shape"};
inline constexpr Limit kFloatRangeIsConstant{"8.0-8.2", source("the Range importer"),
                                             "For range operator with dynamic inputs"};
inline constexpr Limit kPartialResizeIsConstant{"10.0+", source("the Resize importer"),
                                                "only when it's trivial"};

}  // namespace trtmend::target
