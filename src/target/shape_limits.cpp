#include "target/shape_limits.h"

#include <algorithm>
#include <vector>

namespace trtmend::target {
namespace {

using enum ir::Op;

struct Barred {
  std::vector<ir::Op> ops;
  Limit limit;
};

// From 8.4 the builder copies some results back from the device instead of refusing. Which, in which release,
// is not documented, so past 8.2 a row reaches only as far as there are reports.
constexpr Evidence kOldTable = source("supportsShapeTensor");
const Barred kBarred[] = {
    {{OneHot},
     {"8.5-10.3", report("8.6.1 and 10.3"), "an IIOneHotLayer cannot be used to compute a shape tensor"}},
    {{Floor, Ceil, Round, Sqrt, Neg, Not, Abs, Sign, Exp, Log, Reciprocal},
     {"8.0-8.5", report("8.2 and 8.5.1"), "an IUnaryLayer cannot be used to compute a shape tensor"}},
    {{Relu, Sigmoid, Tanh},
     {"8.0-8.2", kOldTable, "an IActivationLayer cannot be used to compute a shape tensor"}},
    {{TopK, ArgMax, ArgMin},
     {"8.0-8.4", report("8.2"), "an ITopKLayer cannot be used to compute a shape tensor"}},
    {{Scatter, ScatterElements, ScatterND},
     {"8.4-8.6", report("release not stated"), "an IScatterLayer cannot be used to compute a shape tensor"}},
    {{Pow, ReduceMean, CumSum, Loop, Scan, MatMul, Gemm, Einsum, Conv, MaxPool, AveragePool, Resize, Softmax},
     {"8.0-8.2", kOldTable, "cannot be used to compute a shape tensor"}},
};

// As observed on TensorRT-RTX 1.4, and the ops that its parser makes of the same layers.
// clang-format off
constexpr ir::Op kHostOps[] = {Abs, Add, And, Cast, CastLike, Ceil, Celu, Clip, Concat, Cos, Div, Dropout, Equal, Erf, Exp, Expand, Flatten, Floor, Gather, GatherElements, GatherND, Gemm, GlobalAveragePool, GlobalMaxPool, Greater, GreaterOrEqual, HardSigmoid, HardSwish, Identity, If, IsInf, IsNaN, LeakyRelu, Less, LessOrEqual, Log, MatMul, Max, Mean, Min, Mod, Mul, Neg, Not, OneHot, Or, Pad, Pow, Range, Reciprocal, ReduceL1, ReduceL2, ReduceMax, ReduceMean, ReduceMin, ReduceProd, ReduceSum, ReduceSumSquare, Relu, Reshape, Round, Sigmoid, Sign, Sin, Slice, Softplus, Softsign, Split, Sqrt, Squeeze, Sub, Sum, Tanh, Tile, Transpose, Trilu, Unsqueeze, Where, Xor};
// clang-format on

}  // namespace

bool host_computes(ir::Op op) { return std::ranges::count(kHostOps, op) != 0; }

const Limit* bars_shape_tensor(const Target& target, ir::Op op) {
  for (const Barred& row : kBarred) {
    if (target.has(row.limit) && std::ranges::count(row.ops, op) != 0) return &row.limit;
  }
  return nullptr;
}

}  // namespace trtmend::target
