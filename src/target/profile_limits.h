#pragma once

// What the builder demands of a profile, and how each release's trtexec wants it written.

#include "target/limit.h"

namespace trtmend::target {

inline constexpr Limit kProfileFitsInputs{"all", kSeenOnRtx14, "Dimension mismatch for tensor"};
inline constexpr Limit kProfileHasRank{"all", kSeenOnRtx14, "dimensions but profile"};
inline constexpr Limit kProfileIsOrdered{"all", kSeenOnRtx14, "MIN<=OPT<=MAX"};
inline constexpr Limit kProfileHoldsInt32{"all", kSeenOnRtx14, "return x >= 0"};
inline constexpr Limit kProfileGivesValues{"all", kSeenOnRtx14, "number of elements in shape tensor"};
/// The builder tries the graph at opt. At min and max it only warns.
inline constexpr Limit kGraphRunsAtOpt{"all", kSeenOnRtx14, "violate shape constraints"};
inline constexpr Limit kGraphMayFailLater{"all", kSeenOnRtx14, ""};
/// The assertion stops the build only if it can never hold.
inline constexpr Limit kNamesAreAsserted{"8.2-8.4", source("assertDimsWithSameNameAreEqual"),
                                         "all named dimensions that share the same name must be equal"};
inline constexpr Limit kNamesAgreeAtOpt{"8.5+", kSeenOnRtx14, "Dimensions with name"};
inline constexpr Limit kNamedRangesOverlap{"8.5+", kSeenOnRtx14, "dimensions with this name"};
/// A name such as `-1` ties only the same axis of different inputs.
inline constexpr Releases kRenamesMinusOne = "10.10+";
inline constexpr Limit kVolumeFitsInt32{"8.0-10.10", docs("ITensor"), "tensor volume exceeds"};

inline constexpr Evidence kTrtexecOptions = source("trtexec's sampleOptions");
inline constexpr Evidence kTrtexecSetup = source("trtexec's setupNetworkAndConfig");

inline constexpr Limit kOmittedSizesAreOne{"all", kTrtexecSetup, "Automatically overriding shape to"};
inline constexpr Limit kInputsMustExist{"8.2+", kTrtexecSetup, "Cannot find input tensor with name"};
inline constexpr Limit kStaticTakesNoShapes{"all", kTrtexecSetup, "Static model does not take explicit shapes"};
inline constexpr Limit kStaticEntriesAreSkipped{"all", kTrtexecSetup, ""};
inline constexpr Limit kOptAloneOrAllThree{"8.0-8.4", kTrtexecOptions,
                                           "Must specify only --optShapes or all of"};
inline constexpr Limit kNoWildcards{"8.0-8.6", kTrtexecOptions, ""};
inline constexpr Limit kNoScalarShapes{"8.0-9.3", kTrtexecOptions, ""};
inline constexpr Limit kShapeGrammar{"all", kTrtexecOptions, ""};
inline constexpr Limit kFlagsMustExist{"all", kTrtexecOptions, "Unknown option"};
inline constexpr Limit kOneProfileOnly{"8.0-8.6", kTrtexecOptions, "Unknown option"};
/// `1024MiB` is 1024 bytes.
inline constexpr Limit kPoolSizeReadsLastLetter{"10.1+ !rtx", kTrtexecOptions, ""};
inline constexpr Limit kProviderGrammar{"all", source("ONNX Runtime's ParseProfileShapes"), ""};

/// A flag of trtexec that only some releases have.
struct TrtexecFlag {
  std::string_view name;
  Releases releases;
  std::string_view instead = {};  ///< What the others take, up to the value.
};

inline constexpr auto kTrtexecFlags = std::to_array<TrtexecFlag>({
    {"--workspace", "8.0-9.3", "--memPoolSize=workspace:"},
    {"--memPoolSize", "8.4+"},
    {"--buildOnly", "8.0-9.3", "--skipInference"},
    {"--skipInference", "8.6+", "--buildOnly"},
    {"--explicitBatch", "8.0-9.3"},
    {"--explicitPrecision", "8.0-9.3"},
    {"--fp16", "8.0-10.16"},
    {"--int8", "8.0-10.16"},
    {"--best", "8.0-10.16"},
    {"--calib", "8.0-10.16"},
    {"--fp8", "8.6-10.16"},
    {"--bf16", "9.0-10.16"},
    {"--int4", "10.1-10.16"},
    {"--precisionConstraints", "8.2-10.16"},
    {"--layerPrecisions", "8.4-10.16"},
    {"--layerOutputTypes", "8.4-10.16"},
    {"--stronglyTyped", "9.0+"},
    {"--staticPlugins", "8.6+", "--plugins="},
    {"--dynamicPlugins", "8.6+"},
    {"--nativeInstanceNorm", "9.0-9.3"},
    {"--pluginInstanceNorm", "10.0+"},
    {"--builderOptimizationLevel", "8.6+"},
    {"--versionCompatible", "8.6+"},
    {"--useProfile", "9.0+"},
    {"--enablePluginOverride", "10.15+"},
});

}  // namespace trtmend::target
