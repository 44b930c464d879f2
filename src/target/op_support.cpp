#include "target/op_support.h"

#include <algorithm>
#include <vector>

#include "target/plugins.h"

namespace trtmend::target {
namespace {

using enum ir::Op;

struct Importers {
  Releases releases;
  std::vector<ir::Op> ops;
};

// To 11.0 from the parser's registrations; later from the release notes; TensorRT-RTX as observed on 1.4
// and 1.7.
// clang-format off
const Importers kImporters[] = {
    {"8.0+", {Abs, Acos, Acosh, Add, And, ArgMax, ArgMin, Asin, Asinh, Atan, Atanh, AveragePool, BatchNormalization, Cast, Ceil, Celu, Clip, Concat, Constant, ConstantOfShape, Conv, ConvTranspose, Cos, Cosh, CumSum, DepthToSpace, DequantizeLinear, Div, Dropout, Elu, Equal, Erf, Exp, Expand, EyeLike, Flatten, Floor, GRU, Gather, GatherElements, Gemm, GlobalAveragePool, GlobalLpPool, GlobalMaxPool, Greater, GreaterOrEqual, HardSigmoid, Identity, If, ImageScaler, InstanceNormalization, LRN, LSTM, LeakyRelu, Less, LessOrEqual, Log, LogSoftmax, Loop, LpNormalization, LpPool, MatMul, Max, MaxPool, Mean, Min, Mul, Neg, Not, Or, PRelu, Pad, ParametricSoftplus, Pow, QuantizeLinear, RNN, RandomUniform, RandomUniformLike, Range, Reciprocal, ReduceL1, ReduceL2, ReduceLogSum, ReduceLogSumExp, ReduceMax, ReduceMean, ReduceMin, ReduceProd, ReduceSum, ReduceSumSquare, Relu, Reshape, Resize, ReverseSequence, ScaledTanh, Scan, Selu, Shape, Sigmoid, Sin, Sinh, Size, Slice, Softmax, Softplus, Softsign, SpaceToDepth, Split, Sqrt, Squeeze, Sub, Sum, Tan, Tanh, ThresholdedRelu, Tile, TopK, Transpose, Unsqueeze, Upsample, Where}},
    {"8.2+", {Einsum, GatherND, IsNaN, Round, Scatter, ScatterElements, ScatterND, Sign}},
    {"8.4+", {HardSwish, Shrink, Xor}},
    {"8.5+", {GridSample, MeanVarianceNormalization, Mod, OneHot, RandomNormal, RandomNormalLike, Trilu}},
    {"8.6+", {GroupNormalization, IsInf, LayerNormalization}},
    {"9.1+", {CastLike}},
    {"9.2+", {Hardmax}},
    {"10.0+", {Gelu, Mish}},
    {"10.4+", {BlackmanWindow, HammingWindow, HannWindow}},
    {"10.5+", {STFT}},
    {"10.14+", {Attention}},
    {"10.15+", {RMSNormalization, RotaryEmbedding, TensorScatter}},
    {"11.0+", {Swish}},
    {"all !rtx", {NonMaxSuppression}},
    {"8.5+ !rtx", {NonZero}},
    {"8.5+ !rtx-1.4", {RoiAlign}},
    {"10.1+ !rtx", {DeformConv}},
    {"11.2+ !rtx", {DFT}},
    {"rtx", {SimplifiedLayerNormalization, MsSkipSimplifiedLayerNormalization}},
    {"rtx-1.5+", {MsRotaryEmbedding}},
    {"rtx-1.6+", {MsMultiHeadAttention}},
};

// Ops with a checker that always fails, until they get an importer. Later ops have none.
constexpr ir::Op kFailingCheckers[] = {AffineGrid, Bernoulli, BitShift, BitwiseAnd, BitwiseNot, BitwiseOr, BitwiseXor, BlackmanWindow, CenterCropPad, Col2Im, Compress, ConcatFromSequence, ConvInteger, DFT, DeformConv, Det, DynamicQuantizeLinear, Gelu, HammingWindow, HannWindow, Hardmax, ImageDecoder, MatMulInteger, MaxRoiPool, MaxUnpool, MelWeightMatrix, Mish, Multinomial, NegativeLogLikelihoodLoss, Optional, OptionalGetElement, OptionalHasElement, QLinearConv, QLinearMatMul, RegexFullMatch, STFT, SequenceAt, SequenceConstruct, SequenceEmpty, SequenceErase, SequenceInsert, SequenceLength, SequenceMap, SoftmaxCrossEntropyLoss, SplitToSequence, StringConcat, StringNormalizer, StringSplit, TfIdfVectorizer, Unique};
// clang-format on

constexpr Evidence kRegistrations = source("the parser's list of importers");
constexpr Limit kNoPlugin{"all", kRegistrations,
                          "Plugin not found, are the plugin name, version, and namespace correct?"};
constexpr Limit kFailingChecker{"9.1+", kRegistrations, "UNSUPPORTED_NODE: false"};
constexpr Limit kNoRunner{"rtx", kSeenOnRtx14, "has no runners that implement it"};
constexpr Limit kNoNonZeroPlugin{"rtx-1.7+", observed("TensorRT-RTX 1.7's Python package"),
                                 "NonZero plugin creator version 1 was not found"};
/// Where DFT is a plugin.
constexpr Releases kDftHasNoChecker = "11.2+";

bool has_failing_checker(const Target& target, ir::Op op) {
  if (op == DFT && target.is_in(kDftHasNoChecker)) return false;
  return target.has(kFailingChecker) && std::ranges::count(kFailingCheckers, op) != 0;
}

}  // namespace

bool supports(const Target& target, ir::Op op) {
  static const auto table = [] {
    std::array<const Releases*, ir::kOpCount> by_op{};
    for (const Importers& row : kImporters) {
      for (const ir::Op each : row.ops) by_op[static_cast<size_t>(each)] = &row.releases;
    }
    return by_op;
  }();
  const Releases* releases = table[static_cast<size_t>(op)];
  return releases != nullptr && target.is_in(*releases);
}

Route route_of(const Target& target, const ir::Node& node, bool has_users_plugin) {
  const auto has_plugin = [&] {
    return !target.has(kTakesNoPlugins) &&
           (has_users_plugin || has_stock_plugin(target, node.op_type, node.text("plugin_version", "1")));
  };
  if (target.has(kNamespaceChoosesPlugin) && node.has("plugin_namespace") && has_plugin()) return Route::Plugin;
  if (supports(target, node.op)) return Route::Importer;
  const ir::Op standard = node.domain.empty() ? node.op : ir::find_op("", node.op_type);
  if (supports(target, standard)) return Route::Namesake;
  if (has_failing_checker(target, standard)) return Route::Barred;
  const Presence extension = has_extension(target, node.op_type);
  if (extension == Presence::Yes) return Route::Importer;
  if (has_plugin()) return Route::Plugin;
  return extension == Presence::Perhaps ? Route::Unknown : Route::NotFound;
}

const Limit& refusal_of(const Target& target, ir::Op op) {
  if (target.has(kNoNonZeroPlugin) && op == NonZero) return kNoNonZeroPlugin;
  if (target.has(kNoRunner) && (op == NonZero || op == NonMaxSuppression)) return kNoRunner;
  if (has_failing_checker(target, op)) return kFailingChecker;
  return target.has(kTakesNoPlugins) ? kTakesNoPlugins : kNoPlugin;
}

}  // namespace trtmend::target
