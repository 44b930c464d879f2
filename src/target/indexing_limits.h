#pragma once

// Limits on the ops that pick, place or move elements, and on ranks.

#include "target/limit.h"

namespace trtmend::target {

inline constexpr int kLargestRank = 8;
inline constexpr Limit kRankIsLimited{"all", kSeenOnRtx14And17, "Dims::MAX_DIMS"};

// TopK, ArgMax and ArgMin, which are one layer.
inline constexpr int64_t kLargestK = 3840;
inline constexpr Limit kKIsLimited{"all", kSeenOnRtx14And17, "K exceeds the maximum value allowed (3840)"};
inline constexpr Limit kSmallestIgnored{"8.0-8.4", source("the TopK importer"), ""};
inline constexpr int kSearchableAxes = 4;
inline constexpr Limit kSearchesLastAxes{"all !rtx-1.7", kSeenOnRtx14, "Error while computing output extent"};
inline constexpr Limit kArgMaxRank{"all", kSeenOnRtx14And17, "at least 2 dimensions are required for input"};

// Scatters.
inline constexpr Limit kReductionIgnored{"8.2-9.3", source("the ScatterND and ScatterElements importers"), ""};
inline constexpr Limit kNoReductionAttribute{"10.0-10.8", source("the ScatterND importer"),
                                             "Attribute reduction is not supported"};
inline constexpr Limit kNoTupleReduction{"10.9+", kSeenOnRtx14And17,
                                         "ScatterND with reduction is not supported"};
inline constexpr Limit kNoElementReduction{"rtx", kSeenOnRtx14And17, "Unsupported reduction type"};
inline constexpr Limit kNoMeanReduction{"10.0+", kSeenOnRtx14And17, "reduction attribute must be one of"};
inline constexpr Limit kUpdatesFitData{"8.2+", kSeenOnRtx14And17,
                                       "Indices dimensions must be less than data dimensions"};
inline constexpr Limit kDynamicScatterAborts{
    "8.2", report("PointPillars from mmdeploy, where the op is suspected and not confirmed"),
    "Assertion `is_tensor()' failed"};
inline constexpr Limit kScatteredCacheIsStatic{"10.15+", kSeenOnRtx14And17,
                                               "must have a static sequence length dimension"};
inline constexpr Limit kScatteredUpdateIsComputed{"rtx-1.7", observed("TensorRT-RTX 1.7"),
                                                  "CHECK(is_tensor()) failed"};

// Gathers and moves.
inline constexpr Limit kGatherElementsIsStatic{"8.0", source("the GatherElements importer"),
                                               "does not support GatherElements on dynamic shapes"};
inline constexpr Limit kTupleLengthIsStatic{"8.2+", kSeenOnRtx14And17, "Error while computing output extent"};
inline constexpr Limit kReversalIsStatic{"8.0-8.5", source("the ReverseSequence importer"),
                                         "dynamic ReverseSequence lengths"};
inline constexpr Limit kSliceNeedsAxes{"all", kSeenOnRtx14And17,
                                       "The shape of input starts misaligns with the shape of input axes"};
inline constexpr Limit kSplitRoundsDown{"8.0-9.3", source("the Split importer"), ""};
inline constexpr Limit kShapeRangeIgnored{"8.0-9.3", source("the Shape importer"), ""};
inline constexpr Limit kSpaceToDepthModeIgnored{"all", kSeenOnRtx14And17, ""};

// Pad.
inline constexpr Limit kPadsWithZeros{"8.0", source("the Pad importer"), "only supports constant 0 padding"};
inline constexpr Limit kPadsTwoAxes{"8.0", source("the Pad importer"), "only supports 2D padding"};
inline constexpr Limit kNoWrap{"8.2-9.3", source("the Pad importer"), "Unsupported pad mode"};
inline constexpr Limit kNoNegativePads{"8.2-10.1", source("convertOnnxPadding"), "Failed to convert padding"};
/// Between the last parser that was read and the first builder that was seen to take them.
inline constexpr Limit kPerhapsNoNegativePads{"10.2-10.15", kNoNegativePads.evidence, kNoNegativePads.message};
inline constexpr Limit kPadCountIsStatic{"8.2+", kSeenOnRtx14And17, "pads should be"};
inline constexpr Limit kPadAxesIgnored{"8.0-8.4", source("the Pad importer"), ""};
inline constexpr Limit kFillIsReadAsFloat{"8.2", source("the Pad importer"), ""};
inline constexpr Limit kWrapsBeforeCropping{"10.2+", kSeenOnRtx14And17, ""};

}  // namespace trtmend::target
