// MatMulInteger and ConvInteger, which give sums of products of codes and leave the scaling to later nodes.

#include "forms/core/formulas.h"
#include "forms/core/grid.h"

namespace trtmend::forms {
namespace {

bool is_convolution(Builder& b) { return b.anchor().op == Op::ConvInteger; }

Val layer(Builder& b, Val x, Val weights) {
  const std::vector<ir::Attribute>& attributes = b.anchor().attributes;
  return is_convolution(b) ? b.op(Op::Conv, {x, weights}, Attrs(attributes.begin(), attributes.end()))
                           : matmul(x, weights);
}

ir::Node* only_user(const ir::Value* value, Op op) {
  const bool has_one = value != nullptr && !value->is_output && value->uses.size() == 1;
  ir::Node* user = has_one ? value->uses.front().node : nullptr;
  return user != nullptr && user->op == op && user->output() != nullptr && user->graph == value->graph
             ? user
             : nullptr;
}

/// A quantizer follows the layer with a Cast, and a Mul by the product of the two scales. Scaling the operands
/// instead keeps every value within float16's range, and lets the weights stay in 8 bits.
void scale_operands(Builder& b) {
  const ir::Node* cast = only_user(b.anchor().output(), Op::Cast);
  const ir::Node* scaling = cast != nullptr ? only_user(cast->output(), Op::Mul) : nullptr;
  const ir::Value* factor =
      scaling != nullptr ? scaling->input(scaling->input(0) == cast->output() ? 1 : 0) : nullptr;
  if (factor == nullptr || factor->producer == nullptr || factor->producer->op != Op::Mul ||
      b.facts()[*factor].type != Type::Float)
    decline("its result is not multiplied by two scales");
  Val scale = b(factor->producer->input(0));
  Val weight_scale = b(factor->producer->input(1));
  if (scale.fact().level < weight_scale.fact().level || scale.fact().static_size() != 1)
    std::swap(scale, weight_scale);

  const Val weights = b.input(1);
  const auto is_one = [](Val x) { return !x || (x.fact().static_size() == 1 && x.rank() <= 1); };
  const auto is_by_column = [&](Val x) { return !x || x.shape() == Shape{weights.dim(-1)}; };
  const bool fits =
      (is_one(weight_scale) && is_one(b.input(3))) ||
      (!is_convolution(b) && weights.rank() > 1 && is_by_column(weight_scale) && is_by_column(b.input(3)));
  if (!fits || !is_one(scale) || !is_one(b.input(2))) decline("its scales are not those of its operands");
  const Val x = Grid(b.input(0).type(), scale, b.input(2)).dequantize(b.input(0));
  const Val real = Grid(weights.type(), weight_scale, b.input(3), weights.rank() - 1).dequantize(weights);
  b.replace(scaling->output(), layer(b, x, real));
}

/// A list of zero points runs along `axis`.
Val steps_of(Builder& b, size_t index, int64_t axis) {
  const Val codes = b.cast(b.input(index), Type::Float);
  if (zero_point_is(b.anchor().input(index + 2), 0)) return stored_if_constant(codes);
  const Val zero_point = as_float(b.input(index + 2));
  const bool is_list = zero_point.rank() == 1 && zero_point.fact().static_size() != 1;
  return stored_if_constant(codes -
                            (is_list ? laid_along(zero_point, codes.axis(axis), codes.rank()) : zero_point));
}

/// Float32 holds a sum of 256 products of steps exactly, so longer sums are made in parts and added as
/// integers.
void sum_in_float(Builder& b) {
  constexpr int64_t kExactTerms = 256;
  constexpr int64_t kMostParts = 64;
  const Val x = steps_of(b, 0, -2);
  const Val weights = steps_of(b, 1, is_convolution(b) ? 0 : -1);
  b.note("it now runs in float32; its sums would overflow in float16");
  if (const ir::Node* cast = only_user(b.anchor().output(), Op::Cast);
      cast != nullptr && b(cast->output()).type() == Type::Float)
    return b.replace(cast->output(), layer(b, x, weights));

  const auto as_integers = [&](Val sums) { return b.cast(unary(Op::Round, sums), Type::Int32); };
  const int x_axis = is_convolution(b) ? 1 : -1;
  const int weight_axis = is_convolution(b) ? 1 : std::max(weights.rank() - 2, 0);
  int64_t window = 1;
  for (int axis = 2; is_convolution(b) && axis < weights.rank(); ++axis) window *= weights.static_dim(axis);
  const int64_t part = kExactTerms / std::max<int64_t>(window, 1);
  const Expr length = weights.dim(weight_axis).is_constant() ? weights.dim(weight_axis) : x.dim(x_axis);
  if (length.is_constant() && length.offset() <= part) return b.replace(as_integers(layer(b, x, weights)));
  if (!length.is_constant() || length.offset() > part * kMostParts || b.anchor().integer("group", 1) != 1) {
    b.needs(ir::Liberty::Precision);
    b.note("sums beyond 2^24 are rounded");
    return b.replace(as_integers(layer(b, x, weights)));
  }
  Val total;
  for (int64_t start = 0; start < length.offset(); start += part) {
    const Val some = stored_if_constant(b.slice(weights, weight_axis, start, start + part));
    total = biased(as_integers(layer(b, b.slice(x, x_axis, start, start + part), some)), total);
  }
  b.replace(total);
}

constexpr std::string_view kScaled = "dequantizes its operands, and runs it in float";
constexpr std::string_view kSummed = "sums its products in float";

}  // namespace

extern const Family integer_layers{
    {Op::MatMulInteger, kScaled, scale_operands},
    {Op::MatMulInteger, kSummed, sum_in_float},
    {Op::ConvInteger, kScaled, scale_operands},
    {Op::ConvInteger, kSummed, sum_in_float},
};

}  // namespace trtmend::forms
