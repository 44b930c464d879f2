#include "forms/core/formulas.h"

#include <algorithm>
#include <numeric>

#include "forms/core/indices.h"
#include "support/text.h"

namespace trtmend::forms {

Val widened(Val x) {
  return ir::is_float(x.type()) && ir::bits(x.type()) < 32 ? x.builder().cast(x, Type::Float) : x;
}

Val stored_if_constant(Val x) { return x.fact().level <= analysis::Level::Constant ? x.builder().fold(x) : x; }

Val log_of_one_plus(Val x) {
  return where(unary(Op::Abs, x) < 0.5, unary(Op::Atanh, x / (x + 2)) * 2, unary(Op::Log, x + 1));
}

Expr size_in(Val x) {
  const auto elements = x.fact().exprs();
  if (!elements || elements->size() != 1)
    decline("the value of {} is not known from shapes", code(x.value()->name));
  return elements->front();
}

Val padded_to(Val x, int64_t axis, Expr length, double value) {
  Shape shape = x.shape();
  shape[x.axis(axis)] = sym::max(length, x.dim(axis));
  return framed(x, Shape(shape.size()), shape, value != 0 ? x.builder().scalar(x.type(), value) : Val{});
}

Ints axes_between(int first, int end) {
  Ints axes(std::max(end - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Val laid_along(Val vector, int axis, int rank) {
  return vector.builder().unsqueeze(vector, axes_between(1, rank - axis));
}

Ints moving_axis(int rank, int from, int to) {
  if (std::min(from, to) < 0 || std::max(from, to) >= rank) decline("a tensor has too few axes for this op");
  Ints order = axes_between(0, rank);
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return order;
}

Val with_last_axes_swapped(Val x) {
  return x.rank() < 2 ? x : x.builder().transpose(x, moving_axis(x.rank(), x.rank() - 1, x.rank() - 2));
}

}  // namespace trtmend::forms
