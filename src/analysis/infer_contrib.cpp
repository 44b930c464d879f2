// ONNX Runtime's own ops and the classical ML ops. ONNX's inference has nothing for the first, and loses the
// batch size in the second.

#include <algorithm>

#include "analysis/inference.h"

namespace trtmend::analysis {
namespace {

using ir::Op;
using ir::Type;

void with_last_dim(Inference& c, Expr size) {
  c.copy_type_and_shape(0);
  if (c.rank(0) > 0) c.out().shape->back() = size;
}

void infer_fused_matmul(Inference& c) {
  c.out().type = c.in(0).type;
  const auto operand = [&](size_t input, std::string_view flip, std::string_view flip_batch) {
    Shape shape = c.shape(input);
    if (shape.size() > 2 && c.node.integer(flip_batch, 0) != 0)
      std::rotate(shape.begin(), shape.begin() + 1, shape.end() - 1);
    if (shape.size() > 1 && c.node.integer(flip, 0) != 0) std::swap(shape.back(), shape[shape.size() - 2]);
    return shape;
  };
  c.out().shape = matmul_shape(c, operand(0, "transA", "transBatchA"), operand(1, "transB", "transBatchB"));
}

void infer_packed_attention(Inference& c) {
  const std::vector<int64_t> sizes = c.node.integers("qkv_hidden_sizes");
  c.out().type = c.out(1).type = c.in(c.node.op == Op::MsQAttention ? 2 : 0).type;
  Shape shape = c.shape(0);
  if (!shape.empty()) shape.back() = sizes.size() == 3 ? sizes[2] : sym::floor_div(c.dim(1, 1), 3);
  c.out().shape = std::move(shape);
}

void infer_separate_attention(Inference& c) {
  c.out(0).type = c.out(1).type = c.out(2).type = c.in(0).type;
  const int64_t heads = c.node.integer("num_heads");
  const bool is_grouped = c.node.op == Op::MsGroupQueryAttention;
  const int64_t kv_heads = is_grouped ? c.node.integer("kv_num_heads") : heads;
  Expr head_size = c.rank(0) == 5
                       ? c.dim(0, 4)
                       : sym::floor_div(c.dim(0, 2), c.has(1) ? heads : Expr(heads) + 2 * Expr(kv_heads));
  if (!is_grouped && c.has(2)) head_size = c.rank(2) == 3 ? sym::floor_div(c.dim(2, 2), heads) : c.dim(2, 3);
  c.out().shape = Shape{c.dim(0, 0), c.dim(0, 1), head_size * heads};
  for (const int output : {1, 2})
    c.out(output).shape =
        Shape{c.dim(0, 0), kv_heads, c.unknown(), output == 1 && !is_grouped ? c.unknown() : head_size};
}

void infer_embedding(Inference& c) {
  const Shape shape{c.dim(0, 0), c.dim(0, 1), c.dim(2, 1)};
  const Type type = c.node.op == Op::MsQEmbedLayerNormalization ? Type::Float : c.in(2).type;
  c.set(type, shape, 0);
  c.set(Type::Int32, {shape[0]}, 1);
  c.set(type, shape, 2);
}

void infer_linear_model(Inference& c) {
  const Expr rows = c.rank(0) == 2 ? c.dim(0, 0) : 1;
  if (c.node.op == Op::MlLinearRegressor) return c.set(Type::Float, {rows, c.node.integer("targets", 1)});
  const auto* strings = c.node.get<std::vector<std::string_view>>("classlabels_strings");
  const auto labels =
      strings != nullptr ? std::ssize(*strings) : std::ssize(c.node.integers("classlabels_ints"));
  const auto intercepts = std::ssize(c.node.reals("intercepts"));
  c.set(strings != nullptr ? Type::String : Type::Int64, {rows}, 0);
  c.set(Type::Float, {rows, intercepts == 1 && labels == 2 ? 2 : intercepts}, 1);
}

}  // namespace

bool infer_contrib(Inference& c) {
  // clang-format off
  switch (c.node.op) {
    case Op::MsBiasAdd: case Op::MsBiasGelu: case Op::MsFastGelu: case Op::MsGelu: case Op::MsQuickGelu:
    case Op::MsGroupNorm: case Op::MsRotaryEmbedding: case Op::MsQLinearLeakyRelu: case Op::MsQLinearSigmoid:
    case Op::MsQLinearSoftmax: case Op::MlBinarizer: case Op::MlImputer:
      c.copy_type_and_shape(0);
      break;
    case Op::MlNormalizer: case Op::MlScaler:
      c.copy_type_and_shape(0);
      c.out().type = Type::Float;
      break;
    case Op::MsSkipLayerNormalization: case Op::MsSkipSimplifiedLayerNormalization:
      c.copy_type_and_shape(0, 0);
      c.copy_type_and_shape(0, 3);
      c.out(1).type = c.out(2).type = Type::Float;
      break;
    case Op::MsQLinearAdd: case Op::MsQLinearMul:
      c.out().type = c.in(0).type;
      c.out().shape = c.broadcast(c.shape(0), c.shape(3));
      break;
    case Op::MsQLinearAveragePool: case Op::MsQLinearGlobalAveragePool:
      c.out().type = c.in(0).type;
      if (c.node.integer("channels_last", 0) == 0) infer_pool(c);
      break;
    case Op::MsQLinearConcat: {
      c.out().type = c.in(2).type;
      Shape shape = c.shape(2);
      const int axis = Inference::axis_in(c.rank(2), c.node.integer("axis"));
      for (size_t i = 5; i < c.node.inputs.size(); i += 3) shape[axis] = shape[axis] + c.dim(i, axis);
      c.out().shape = std::move(shape);
      break;
    }
    case Op::MsQGemm:
      c.out().type = c.has(8) ? c.in(8).type : Type::Float;
      c.out().shape = Shape{c.dim(0, c.node.integer("transA", 0)), c.dim(3, 1 - c.node.integer("transB", 0))};
      break;
    case Op::MsDynamicQuantizeMatMul: case Op::MsMatMulIntegerToFloat:
      c.out().type = c.in(2).type;
      c.out().shape = matmul_shape(c, c.shape(0), c.shape(1));
      break;
    case Op::MsBiasSplitGelu: with_last_dim(c, sym::floor_div(c.dim(0, -1), 2)); break;
    case Op::MsMatMulNBits: with_last_dim(c, c.node.integer("N")); break;
    case Op::MsFusedMatMul: infer_fused_matmul(c); break;
    case Op::MsAttention: case Op::MsQAttention: infer_packed_attention(c); break;
    case Op::MsMultiHeadAttention: case Op::MsGroupQueryAttention: infer_separate_attention(c); break;
    case Op::MsEmbedLayerNormalization: case Op::MsQEmbedLayerNormalization: infer_embedding(c); break;
    case Op::MlLinearClassifier: case Op::MlLinearRegressor: infer_linear_model(c); break;
    default: return false;
  }
  // clang-format on
  return true;
}

}  // namespace trtmend::analysis
