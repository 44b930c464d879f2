#pragma once

// Limits on the ops that resample an image or slide over it.

#include "target/indexing_limits.h"

namespace trtmend::target {

// Resize and Upsample.
inline constexpr Evidence kResizeImporter = source("the Resize importer");
inline constexpr Limit kNoCubic{"8.0-8.4", kResizeImporter, "does not support cubic interpolation"};
inline constexpr Limit kFewTransformations{"all", kSeenOnRtx14And17,
                                           "only supports half_pixel, pytorch_half_pixel"};
inline constexpr Limit kOldHalfPixelRounding{"all", kSeenOnRtx14And17, "only support round_prefer_floor"};
inline constexpr Limit kOldHalfPixelSkipsSizes{"all", kSeenOnRtx14And17,
                                               "The shape of weights must align with input data"};
/// The parser makes up for the half pixel by rounding up, which helps only the nearest mode.
inline constexpr Limit kOldHalfPixelShifts{"all", kResizeImporter, ""};
inline constexpr Limit kEmptySizesAreRead{"all", kSeenOnRtx14And17, "Length of sizes = 0"};
inline constexpr int kLinearAxes = 3;
inline constexpr int kCubicAxes = 2;
inline constexpr Limit kLinearScalesLastAxes{"all", kSeenOnRtx14And17,
                                             "only supports linear resizing on the outermost 3 dimensions"};
inline constexpr Limit kLinearSizesLastAxes{"all", kSeenOnRtx14And17,
                                            "Linear resize mode only supports resize up to last 3 dimensions"};
inline constexpr Limit kCubicScalesLastAxes{"8.5+", kSeenOnRtx14And17,
                                            "only supports cubic resizing on the outermost 2 dimensions"};
/// TensorRT-RTX builds it, but no engine was run.
inline constexpr Limit kCubicSizesLastAxes{"8.5+", docs("IResizeLayer"), ""};
inline constexpr Limit kNoAntialias{"10.0+", kSeenOnRtx14And17, "Antialiasing is not supported"};
inline constexpr Limit kNoAspectPolicy{"10.0+", kSeenOnRtx14And17, "Only `stretch` is supported"};
inline constexpr Limit kAxesNeedStaticRest{"10.0+", kSeenOnRtx14And17, "inherently negative length"};
/// `antialias`, `axes` and `keep_aspect_ratio_policy`.
inline constexpr Limit kNewResizeAttributesIgnored{"8.0-9.3", kResizeImporter, ""};

// GridSample.
inline constexpr Limit kSamplesPlanes{"8.5-11.1", kSeenOnRtx14, "input.getDimensions().nbDims == 4"};
inline constexpr Limit kSamplesPlanesAndVolumes{"11.2+", observed("TensorRT-RTX 1.7"), "nbDims, {4, 5}"};
inline constexpr Limit kGridHasInputsType{"8.5+", kSeenOnRtx14And17, "`input` and `grid` must be of same type"};
inline constexpr Limit kNewModesAreNearest{"8.5+ !rtx-1.7", kSeenOnRtx14, ""};

// Pools and convolutions.
inline constexpr Limit kSameExcludesPads{"10.0+", kSeenOnRtx14And17, "Pads attribute should not be specified"};
inline constexpr Limit kWindowAxes{"all", kSeenOnRtx14And17, "nbDims == 2 || "};
inline constexpr Limit kPoolAxes{"all", kSeenOnRtx14And17, "kernel_shape misaligns"};
/// A window must hold fewer elements than this, over one or two axes and over three.
inline constexpr int64_t kTooLargePlane = 100'000;
inline constexpr int64_t kTooLargeVolume = 100'000'000;
inline constexpr Limit kKernelIsLimited{"all", kSeenOnRtx14And17, "maxKernelDimsProduct"};
inline constexpr Limit kNoPoolDilation{"all", kSeenOnRtx14And17, "does not support dilations other than 1"};
inline constexpr Limit kNoLpPoolDilation{"10.0+", kSeenOnRtx14And17, kNoPoolDilation.message};
/// `ceil_mode` and `dilations`.
inline constexpr Limit kLpPoolAttributesIgnored{"8.0-9.3", source("the LpPool importer"), ""};
inline constexpr Limit kLpPoolOrder{"all", kSeenOnRtx14And17, "Only L1 and L2"};
inline constexpr Limit kGlobalLpPoolKeepsSigns{"all", kSeenOnRtx14And17, ""};
inline constexpr Limit kOldNoPoolIndices{"8.0-10.5", source("the MaxPool importer"),
                                         "does not support the indices output"};
inline constexpr Limit kNoPoolIndices{"10.6+", kSeenOnRtx14And17, "doesn't support mode than 1 outputs"};
inline constexpr Limit kAveragePadsAreNearlyEven{"8.0-8.4", source("poolingHelper"),
                                                 "does not support the form of the attribute pads"};
inline constexpr Limit kKeepsWindowInPadding{"all", kSeenOnRtx14And17, ""};

inline constexpr Limit kWeightsAreConstant{
    "8.0-8.4", report("builds of Conv with computed weights"),
    "two inputs (data and weights) are allowed only in explicit-quantization mode"};
inline constexpr Limit kWeightsAreStatic{"all", kSeenOnRtx14And17, "Parameter check failed"};
inline constexpr Limit kTransposedChannelsAreStatic{"all", kSeenOnRtx14And17,
                                                    "number of channels in `input` tensor must not be dynamic"};
inline constexpr Limit kNoNegativePadBefore{"all", kSeenOnRtx14And17, "does not support negative pre-padding"};
inline constexpr Limit kAutoPadDropsOutputShape{"all", kSeenOnRtx14And17, ""};
inline constexpr Limit kOddPadGoesLast{"all", kSeenOnRtx14And17, ""};
inline constexpr Limit kStridesOrDilates{"rtx", kSeenOnRtx14And17, "Strided & Dilated Deconv not supported"};
inline constexpr Limit kDeformConvShape{"10.1+ !rtx", source("modulatedDeformableConvPluginHelper"),
                                        "only supports DeformConv on 3D, or 4D"};
inline constexpr Limit kDeformConvPadsAreEven{"10.1+ !rtx", kDeformConvShape.evidence,
                                              "only support the pads attribute"};

}  // namespace trtmend::target
