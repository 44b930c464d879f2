#include "forms/core/heads.h"

#include <cmath>

#include "forms/core/formulas.h"

namespace trtmend::forms {
namespace {

const Ints kSwapLengthAndHeads{0, 2, 1, 3};

/// Keeps the first two axes, by a shape that is a constant even where they are dynamic.
Val reshaped_tail(Val x, const Shape& tail) {
  Ints shape{0, 0};
  for (const Expr size : tail) shape.push_back(size.constant().value_or(-1));
  return x.builder().op(Op::Reshape, {x, x.builder().ints(shape)});
}

}  // namespace

Val split_heads(Val x, int64_t heads) {
  if (x.rank() == 4) return x;
  if (x.rank() != 3 || heads < 1) decline("its heads do not fit its input");
  return x.builder().transpose(reshaped_tail(x, {heads, sym::floor_div(x.dim(2), heads)}), kSwapLengthAndHeads);
}

Val merge_heads(Val x) {
  return reshaped_tail(x.builder().transpose(x, kSwapLengthAndHeads), {x.dim(1) * x.dim(3)});
}

Val heads_repeated_for(Val queries, Val x) {
  Builder& b = x.builder();
  if (x.dim(1) == queries.dim(1)) return x;
  const Expr copies = sym::floor_div(queries.dim(1), x.dim(1));
  const Val repeated = b.op(Op::Expand, {b.unsqueeze(x, {2}), b.emit({1, 1, copies, 1, 1})});
  return b.reshape(repeated, {x.dim(0), queries.dim(1), x.dim(2), x.dim(3)});
}

Val after_past(Val past, Val x) { return past ? x.builder().concat({past, x}, 2) : x; }

Val scaled_scores(Val queries, Val keys, std::optional<double> scale) {
  Builder& b = queries.builder();
  const Expr size = queries.dim(3);
  if (!scale && size.is_constant()) scale = 1 / std::sqrt(static_cast<double>(size.offset()));
  // Scaling comes first, lest 16-bit products overflow.
  const Val small = scale ? scaled(queries, *scale)
                          : queries / b.cast(unary(Op::Sqrt, b.emit_scalar(size, Type::Float)), queries.type());
  return matmul(small, with_last_axes_swapped(heads_repeated_for(queries, keys)));
}

Val soft_capped(Val scores, double cap) { return cap > 0 ? unary(Op::Tanh, scores / cap) * cap : scores; }

Val over_keys(Val scores) { return scores.builder().op(Op::Softmax, {scores}, {{"axis", scores.rank() - 1}}); }

Val per_batch_item(Val vector) {
  Builder& b = vector.builder();
  return b.op(Op::Reshape, {b.cast(vector, Type::Int64), b.ints({-1, 1, 1, 1})});
}

Val query_places(Val queries, Val first) {
  Builder& b = queries.builder();
  return biased(b.unsqueeze(b.iota(queries.dim(2)), {1}), first);
}

Val rotated(Val x, Val cos, Val sin, bool is_interleaved) {
  Builder& b = x.builder();
  const Expr pairs = cos.dim(-1);
  const Expr end = 2 * pairs;
  cos = b.unsqueeze(cos, {1});
  sin = b.unsqueeze(sin, {1});
  const Val first = is_interleaved ? b.slice(x, 3, 0, end, 2) : b.slice(x, 3, 0, pairs);
  const Val second = is_interleaved ? b.slice(x, 3, 1, end, 2) : b.slice(x, 3, pairs, end);
  Vals parts{first * cos - second * sin, first * sin + second * cos};
  if (is_interleaved) {
    const Val paired = b.concat({b.unsqueeze(parts[0], {4}), b.unsqueeze(parts[1], {4})}, 4);
    parts = {b.op(Op::Reshape, {paired, b.ints({0, 0, 0, end.constant().value_or(-1)})})};
  }
  if (end != x.dim(3)) parts.push_back(b.slice(x, 3, end, x.dim(3)));
  return b.concat(parts, 3);
}

Val written_into(Val cache, Val update, Val places, int axis) {
  Builder& b = cache.builder();
  if (axis < 1 || axis >= update.rank()) decline("it writes along the batch");
  Shape column(update.shape().begin(), update.shape().begin() + axis + 1);
  column.emplace_back(1);
  Vals coordinates;
  for (int outer = 0; outer < axis; ++outer)
    coordinates.push_back(b.expand(laid_along(b.iota(update.dim(outer)), outer, axis + 2), column));
  Ints new_axes = axes_between(1, axis);
  new_axes.push_back(axis + 1);
  coordinates.push_back(b.expand(b.unsqueeze(places, new_axes), column));
  return b.op(Op::ScatterND, {cache, b.concat(coordinates, axis + 1), update});
}

}  // namespace trtmend::forms
