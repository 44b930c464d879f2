#pragma once

// What a release asks of QuantizeLinear and DequantizeLinear.

#include "ir/type.h"
#include "target/limit.h"

namespace trtmend::target {

inline constexpr Evidence kQuantizeImporter = source("QuantDequantLinearHelper");

// Types. The parser reads uint8 weights as int32, and the builder has no DequantizeLinear for those.
inline constexpr Limit kNoUInt8Codes{"all", kSeenOnRtx14And17, "input type of UINT8"};
inline constexpr Limit kNoInt32Codes{"all", kSeenOnRtx14And17, "input has type Int32 but must have type"};
inline constexpr Limit kUInt8IsTakenForInt8{"all", kQuantizeImporter, ""};
inline constexpr Limit kScaleIsFloat32{"8.0-8.6", kQuantizeImporter, ""};
inline constexpr Limit kEvenRowsOf4Bits{"10.0-10.5", kQuantizeImporter, "with an odd last dimension"};
inline constexpr Limit kEvenCountOf4Bits{"10.6+", kQuantizeImporter, "an even number of elements"};
inline constexpr Limit kNoStoredInt8{"8.0-8.4", report("8.2 and 8.4"), "invalid weights type of Int8"};

// Zero points and scales.
inline constexpr Limit kSymmetricOnly[] = {
    {"8.0-8.5", kQuantizeImporter, "zeroPt must be all zeros"},
    {"8.6-10.10", kQuantizeImporter, "only supports symmetric quantization"},
    {"10.11+", kQuantizeImporter, "Non-zero zero point is not supported"},
};
inline constexpr Limit kZeroPointIsRequired{"8.0-8.6", kQuantizeImporter, "requires 3 inputs"};
inline constexpr Limit kZeroPointIsConstant{"all", docs("IQuantizeLayer"), ""};
/// Or an Identity or a Cast of one.
inline constexpr Limit kZeroPointIsInitializer{"11.0+ rtx", kSeenOnRtx14And17, "which is not an initializer"};
inline constexpr Limit kScaleIsPositive{"all", kQuantizeImporter, "Scale coefficients must all be positive"};
/// As observed on 1.7.
inline constexpr Releases kInt4BlocksTakeAnyScale = "rtx";

// Axes and blocks.
inline constexpr Limit kAxisIsStatic{"all", kQuantizeImporter, "The number of scales is not equal"};
inline constexpr Limit kAbsentAxisIsZero{"8.0-10.1", kQuantizeImporter, "The number of scales is not equal"};
inline constexpr Limit kScalarHasNoAxisOne{"rtx-1.4-rtx-1.6", observed("TensorRT-RTX 1.4 to 1.6"),
                                           "Axis must be in the range"};
inline constexpr Limit kNoBlocks{"8.0-9.3", kQuantizeImporter, "The number of scales is not equal"};
inline constexpr Limit kBlocksComeFromShapes{"10.0+", kQuantizeImporter,
                                             "Inferred block size is not an integer"};

inline constexpr Limit kNoInt8Convolution{"rtx-1.4-rtx-1.6", observed("TensorRT-RTX 1.4 to 1.6"),
                                          "dtype == myelinTypeFloat"};
inline constexpr Limit kQuantizationNeedsGpu{"rtx-1.4", kSeenOnRtx14, "generateForCurrent"};

}  // namespace trtmend::target
