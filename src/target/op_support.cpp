#include "target/op_support.h"

#include <vector>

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
};

constexpr Evidence kRegistrations = source("the parser's list of importers");
constexpr Limit kNoPlugin{"all", kRegistrations, "Plugin not found, are the plugin name, version, and namespace correct?"};
constexpr Limit kFailingChecker{"9.1+", kRegistrations, "UNSUPPORTED_NODE: false"};
constexpr Limit kNoRunner{"rtx", observed("TensorRT-RTX 1.4"), "has no runners that implement it"};
constexpr Limit kNotInRtx{"rtx", observed("TensorRT-RTX 1.4"), "is not supported in TensorRT-RTX"};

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

const Limit& refusal_of(const Target& target, ir::Op op) {
  if (target.has(kNoRunner) && (op == NonZero || op == NonMaxSuppression)) return kNoRunner;
  if (op != Other && ir::domain(op).empty() && target.has(kFailingChecker)) return kFailingChecker;
  return target.has(kNotInRtx) ? kNotInRtx : kNoPlugin;
}

}  // namespace trtmend::target
