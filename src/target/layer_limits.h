#pragma once

// Limits on the attributes, ranks and outputs of arithmetic, normalisations, recurrences and attention, and the
// ways in which the parser misreads them.

#include "target/limit.h"

namespace trtmend::target {

// Normalisations.
inline constexpr Limit kNormHasOneOutput{"10.6+", kSeenOnRtx14, "doesn't support mode than 1 outputs"};
inline constexpr Limit kOldNormHasOneOutput{"8.0-10.5", source("parseGraph"),
                                            "more output tensors than TRT expected"};
inline constexpr Limit kNoBatchNormTraining{"8.5+", source("the BatchNormalization importer"),
                                            "does not support training_mode == 1"};
inline constexpr Limit kBatchNormTrainingIgnored{"8.0-8.4", kNoBatchNormTraining.evidence, ""};
inline constexpr Limit kGroupNormScalesGroups{"8.6-10.8", source("the GroupNormalization importer"), ""};
inline constexpr Limit kNormRank{"10.0+", kSeenOnRtx14, "Input to normalization should be at least 3D"};
inline constexpr Limit kOldGroupNormRank{"8.6-9.3", source("normalizationHelper"), kNormRank.message};
inline constexpr Limit kInstanceNormPluginRank{"8.0-9.3", source("the InstanceNormalization importer"),
                                               "3D, 4D, or 5D tensors"};
inline constexpr Limit kLpNormOrder{"all", source("the LpNormalization importer"), "Only L1 and L2"};
inline constexpr Limit kLrnRank{"all", kSeenOnRtx14, "at least 4 dimensions are required for input"};
inline constexpr Limit kLrnParameters{"all", kSeenOnRtx14, "kLRN_M"};
inline constexpr int64_t kWidestLrnWindow = 15;
inline constexpr std::pair<float, float> kLrnBetaRange{0.01F, 1e5F};
inline constexpr std::pair<float, float> kLrnBiasRange{1e-5F, 1e10F};

// Activations and arithmetic.
/// A user of 10.0 reports it too.
inline constexpr Limit kSoftmaxRank{"10.0 rtx", kSeenOnRtx14, "at least 2 dimensions are required for input"};
inline constexpr Limit kHardmaxRank{"9.2+", kSeenOnRtx14, kSoftmaxRank.message};
inline constexpr Limit kHardmaxAxisIsStatic{"9.2+", kSeenOnRtx14,
                                            "Depth input of IOneHotLayer must be a build time constant"};
inline constexpr Limit kSeluDefaultAlpha{"all", source("the Selu importer"), ""};
inline constexpr Limit kFloatModNeedsFmod{"8.5+", kSeenOnRtx14, "The fmod attribute is set to 0"};
inline constexpr Limit kGemmRank{"all", kSeenOnRtx14, "GEMM must have 2D inputs"};
inline constexpr Limit kGemmScalesAreFloat{"rtx-1.4", kSeenOnRtx14, "must have same input types"};
/// The importer removes the first axis of the product, not the one that it added.
inline constexpr Limit kVectorTimesBatch{"all", kSeenOnRtx14, "reshape changes volume"};
inline constexpr Limit kEyeLikeIsStatic{"all", source("the EyeLike importer"),
                                        "Eyelike does not work for dynamically"};
inline constexpr Limit kTriluRank{"8.5", source("the Trilu importer"), "Trilu input must have"};
inline constexpr Limit kTriluDefaultsToLower{"8.5+", source("the Trilu importer"), ""};

// Reductions.
inline constexpr Limit kReduceRank{"all", kSeenOnRtx14, "at least 1 dimensions are required for input"};
inline constexpr Limit kReduceAxesIgnored{"8.0-9.3", source("the ReduceMean importer"), ""};
inline constexpr Limit kReduceNoopIgnored{"8.0-9.3", source("reduceTensor"), ""};
inline constexpr Limit kReduceNoopSkipsAll{"10.0+", source("IsReduceNoOp"), ""};

// Einsum.
inline constexpr Limit kEinsumLetters{"8.2+", kSeenOnRtx14, "Invalid character(s) in Einsum equation"};
inline constexpr Limit kEinsumEllipsis{"8.2-8.6", docs("IEinsumLayer"), ""};
inline constexpr Limit kEinsumEllipsisRanks{"9.0+", kSeenOnRtx14,
                                            "is not equal to rank of corresponding input tensor"};
inline constexpr Limit kEinsumOperands{"8.2-8.6", docs("IEinsumLayer"), ""};
inline constexpr Limit kEinsumDiagonal{"8.2-10.11", docs("the parser's operators.md and changelog"), ""};
inline constexpr Limit kEinsumBroadcast = kEinsumDiagonal;

// Recurrences.
inline constexpr Limit kHiddenSizeIsStated{"all", kSeenOnRtx14, "Invalid Node"};
inline constexpr Limit kNoCoupledGates{"all", source("the LSTM importer"), "Coupled input/forget"};
inline constexpr Limit kSameActivationsBothWays{"all", source("the LSTM, GRU and RNN importers"),
                                                "reverse pass of the"};
inline constexpr Limit kLayoutIgnored{"all", kSameActivationsBothWays.evidence, ""};
inline constexpr Limit kLayoutBreaksState{"all", kSeenOnRtx14,
                                          "IRecurrenceLayer must have inputs with same shape"};
inline constexpr Limit kGateActivationNames{"all", kSeenOnRtx14, "Unknown activation type"};
inline constexpr Limit kGateParametersByPlace{"all !rtx-1.7", source("the GRU and RNN importers"), ""};
inline constexpr Limit kZeroStateIsFloat{"rtx-1.4", kSeenOnRtx14, kGemmScalesAreFloat.message};
inline constexpr Limit kRaggedPaddingIsFloat{"rtx", kSeenOnRtx14To17,
                                             "must have `thenInput` and `elseInput` of same types"};
inline constexpr Limit kWideningBreaksLoop{"rtx", kSeenOnRtx14And17, "op_constraints_msg_streamer_t"};

// Inputs with empty names.
inline constexpr Limit kEmptyInputCounts{"all", kSeenOnRtx14, "Invalid Node"};
inline constexpr Limit kEmptyBiasCounts{"8.6", source("the LayerNormalization importer"), ""};

// Signals.
inline constexpr Limit kStftIsReal{"10.5+", kSeenOnRtx14, "only supports STFT on real-valued signals"};
inline constexpr Limit kStftNeedsFrameLength{"10.5+", source("the STFT importer"), ""};
inline constexpr Limit kWindowIsFloat{"10.4+", source("the window importers"), "Output must be float32-type"};

// Chance.
inline constexpr Limit kNoDropoutTraining{"all", kSeenOnRtx14,
                                          "does not support the Dropout operator in training mode"};
inline constexpr Limit kDropoutMaskOfWeights{"all", kSeenOnRtx14, "Invalid Node"};
inline constexpr Limit kOldDropoutMaskIsFalse{"all", source("the Dropout importer"), ""};
inline constexpr Limit kSeedIgnored{"all", docs("the parser's operators.md"), ""};

// Attention.
inline constexpr Limit kAttentionHasOneOutput{"10.14+", kSeenOnRtx14,
                                              "only supports Attention nodes with one output"};
inline constexpr Limit kAttentionHasNoPast{"10.14+", source("the Attention importer"), "Setting past_key"};
inline constexpr Limit kAttentionHasNoSoftcap{"10.14+", kSeenOnRtx14, "Setting softcap is not supported"};
inline constexpr Limit kAttentionHasNoPrecision{"10.14+", kSeenOnRtx14,
                                                "Setting softmax precision is not supported"};
inline constexpr Limit kKeysAndValuesAlike{"10.14+", kSeenOnRtx14, "Key and Value must have the same shape"};
inline constexpr Limit kMaskOrCausal{"10.14+", kSeenOnRtx14, "Option mask cannot be used together with"};
inline constexpr Limit kMaskCoversKeys{"10.14+", kSeenOnRtx14, "mask must be broadcastable to"};
inline constexpr Limit kMaskType{"10.14+", kSeenOnRtx14, ""};
inline constexpr Limit kAttentionIgnoresMore{"10.14+", source("the Attention importer"), ""};
/// Seen when building for compute capability 8.9.
inline constexpr Limit kAttentionNeedsKernel{"10.14+", kSeenOnRtx14,
                                             "Attention operation was not supported by a dedicated kernel"};

inline constexpr Limit kQueriesAreNotKeys{"rtx", observed("TensorRT-RTX 1.4 and 1.7, which crash"), ""};

/// A single query has kernels of its own, for any float. `heads` counts those of the whole batch.
constexpr bool has_attention_kernel(int bits, int64_t head_size, int64_t heads, bool has_one_query) {
  return head_size <= 256 && (has_one_query ? head_size % 8 == 0 && heads >= 4 : bits == 16 && head_size > 8);
}

inline constexpr Limit kRotaryTablesFitInput{"10.15+", kSeenOnRtx14, "but must have the same"};

// ONNX Runtime's ops, where TensorRT-RTX has importers for them.
inline constexpr Limit kMultiHeadIsPlain{"rtx-1.6+", kSeenOnRtx14To17, "MultiHeadAttention"};
inline constexpr Limit kMultiHeadSizesAlike{"rtx-1.6+", kSeenOnRtx14To17, "must have the same head dimension"};
inline constexpr Limit kRotaryHeadsAreStated{"rtx-1.5+", kSeenOnRtx14To17, "num_heads attribute is required"};
inline constexpr Limit kRotaryPositionsAreListed{"rtx-1.5+", kSeenOnRtx14To17,
                                                 "positionIds has rank 1 but must have rank 2"};
inline constexpr Limit kSkipHasFullRank{"rtx", kSeenOnRtx14To17, "x.nbDims == y.nbDims failed"};
inline constexpr Limit kSkipNormHasNoStatistics{"rtx", kSeenOnRtx14To17,
                                                "only support output and input_skip_bias_sum"};

// Caches.
inline constexpr Limit kCacheRank{"10.15+", kSeenOnRtx14, "The past_cache tensor is required to be 4D"};
inline constexpr Limit kCacheAxis{"10.15+", source("the TensorScatter importer"),
                                  "Sequence dimension must be -2"};
inline constexpr Limit kCacheIsLinear{"10.15+", kSeenOnRtx14, "Only linear mode is supported"};
inline constexpr Limit kCacheIsStatic{"10.15+", kSeenOnRtx14, "must have a static sequence length dimension"};
inline constexpr Limit kCacheIsFloat{"10.15+", kSeenOnRtx14, "but must have type Float, Half, or BFloat16"};
inline constexpr Limit kCacheUpdateVaries{"rtx-1.5+", observed("TensorRT-RTX 1.5 to 1.7"),
                                          "CHECK(is_tensor()) failed"};
inline constexpr Limit kCacheIsInput{"10.15+", kSeenOnRtx14, "The cache tensor must be a network input"};
inline constexpr Limit kCacheIsOutput{"10.15+", kSeenOnRtx14, "The output tensor must be a network output"};

}  // namespace trtmend::target
