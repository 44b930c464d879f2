// Products, triangles and determinants, and the products that ONNX Runtime fuses with an activation.

#include "forms/core/formulas.h"
#include "support/text.h"

namespace trtmend::forms {
namespace {

Val flipped_if(Builder& b, std::string_view attribute, Val x) {
  return b.anchor().integer(attribute, 0) != 0 ? with_last_axes_swapped(x) : x;
}

void gemm_as_matmul(Builder& b) {
  const double alpha = b.anchor().real("alpha", 1);
  const double beta = b.anchor().real("beta", 1);
  if (!ir::is_float(b.input(0).type()) && (alpha != 1 || beta != 1)) decline("it scales integers by a float");
  const Val y = scaled(matmul(flipped_if(b, "transA", b.input(0)), flipped_if(b, "transB", b.input(1))), alpha);
  b.replace(b.input(2) && beta != 0 ? y + scaled(b.input(2), beta) : y);
}

void vector_as_row(Builder& b) {
  if (b.input(0).rank() != 1 || b.input(1).rank() < 3) decline("trtmend knows no other form of it");
  b.replace(b.squeeze(matmul(b.unsqueeze(b.input(0), {0}), b.input(1)), {b.input(1).rank() - 2}));
}

void fused_matmul(Builder& b) {
  const auto operand = [&](size_t index, std::string_view flip, std::string_view flip_batch) {
    Val x = b.input(index);
    if (b.anchor().integer(flip_batch, 0) != 0 && x.rank() > 2)
      x = b.transpose(x, moving_axis(x.rank(), 0, x.rank() - 2));
    return flipped_if(b, flip, x);
  };
  const Val left = operand(0, "transA", "transBatchA");
  b.replace(scaled(matmul(left, operand(1, "transB", "transBatchB")), b.anchor().real("alpha", 1)));
}

/// The anchor's attributes, less those of its activation.
Attrs product_attributes(Builder& b) {
  Attrs kept;
  for (const ir::Attribute& attribute : b.anchor().attributes) {
    if (!attribute.name.starts_with("activation")) kept.emplace_back(attribute);
  }
  return kept;
}

Val activated(Builder& b, Val x, const Attrs& parameters) {
  const std::string_view name = b.anchor().text("activation", "");
  if (name.empty()) return x;
  const Op kind = ir::find_op("", name);
  if (kind == Op::Other) decline("its activation {} is unknown", code(name));
  return b.op(kind, {x}, parameters);
}

void fused_gemm(Builder& b) {
  constexpr std::string_view kPrefix = "activation_";
  Attrs parameters;
  for (const ir::Attribute& attribute : b.anchor().attributes) {
    if (attribute.name.starts_with(kPrefix))
      parameters.emplace_back(attribute.name.substr(kPrefix.size()), attribute.value);
  }
  b.replace(activated(b, b.op(Op::Gemm, b.inputs(), product_attributes(b)), parameters));
}

void fused_conv(Builder& b) {
  const Val y = biased(b.op(Op::Conv, {b.input(0), b.input(1), b.input(2)}, product_attributes(b)), b.input(3));
  const std::vector<float> given = b.anchor().reals("activation_params");
  if (b.anchor().text("activation", "") == "Clip" && given.size() == 2)
    return b.replace(b.op(Op::Clip, {y, b.scalar(y.type(), given[0]), b.scalar(y.type(), given[1])}));
  Attrs parameters;
  if (!given.empty()) parameters.emplace_back("alpha", given[0]);
  if (given.size() > 1) parameters.emplace_back("beta", given[1]);
  b.replace(activated(b, y, parameters));
}

void triangle_by_mask(Builder& b) {
  const Val x = b.input(0);
  const Val column = b.iota(x.dim(-1));
  const Val diagonal = biased(b.unsqueeze(b.iota(x.dim(-2)), {1}), b.input(1));
  const Val is_outside = b.anchor().integer("upper", 1) != 0 ? column < diagonal : column > diagonal;
  b.replace(x.type() == Type::Bool ? x & negate(is_outside) : where(is_outside, 0, x));
}

void identity_matrix(Builder& b) {
  const Val x = b.input(0);
  const Val diagonal = b.unsqueeze(b.iota(x.dim(0)), {1}) + b.emit_scalar(b.anchor().integer("k", 0));
  b.replace(b.cast(equal(b.iota(x.dim(1)), diagonal), b(b.anchor().output()).type()));
}

/// Gaussian elimination with partial pivoting, unrolled. Each step leaves a matrix smaller by one.
void determinant(Builder& b) {
  constexpr int64_t kLargest = 16;
  Val matrix = widened(b.input(0));
  const int64_t order = matrix.static_dim(-1);
  if (order < 1 || order > kLargest)
    decline("its matrices have {} rows, and at most {} are unrolled", order, kLargest);
  const int rows = matrix.axis(-2);
  Val product;
  for (int64_t size = order; size > 1; --size) {
    const Val magnitudes = unary(Op::Abs, b.slice(matrix, -1, 0, 1));
    const Val pivot_at = b.op(Op::ArgMax, {magnitudes}, {{"axis", rows}, {"keepdims", 1}});
    const Val is_pivot = equal(b.unsqueeze(b.iota(size), {1}), pivot_at);
    const Val pivot_row = b.reduce(Op::ReduceSum, where(is_pivot, matrix, 0), {rows});
    const Val others = b.slice(where(is_pivot, b.slice(matrix, rows, 0, 1), matrix), rows, 1, size);
    const Val pivot = b.slice(pivot_row, -1, 0, 1);
    const Val factors = b.slice(others, -1, 0, 1) / where(equal(pivot, 0), 1, pivot);
    matrix = b.slice(others - factors * pivot_row, -1, 1, size);
    const Val signed_pivot = where(pivot_at > 0, unary(Op::Neg, pivot), pivot);
    product = product ? product * signed_pivot : signed_pivot;
  }
  b.replace(b.cast(b.squeeze(product ? product * matrix : matrix, {rows, rows + 1}), b.input(0).type()));
}

}  // namespace

extern const Family matrices{
    {Op::Gemm, "writes it with MatMul", gemm_as_matmul},
    {Op::MatMul, "makes the vector a matrix of one row", vector_as_row},
    {Op::MsFusedMatMul, "writes it with Transpose and MatMul", fused_matmul},
    {Op::MsFusedGemm, "writes it as Gemm and its activation", fused_gemm},
    {Op::MsFusedConv, "writes it as Conv and its activation", fused_conv},
    {Op::Trilu, "writes it with a mask and Where", triangle_by_mask},
    {Op::EyeLike, "compares rows with columns", identity_matrix},
    {Op::Det, "writes out Gaussian elimination", determinant},
};

}  // namespace trtmend::forms
