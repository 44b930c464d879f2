// Reductions, running products and losses. ONNX defines the other reductions by ReduceSum, and those
// definitions serve as they are.

#include "forms/core/formulas.h"
#include "forms/core/reduced_axes.h"

namespace trtmend::forms {
namespace {

/// Of one element, a reduction leaves only what it does before and after combining.
void of_each_element(Builder& b) {
  const Val x = b.input(0);
  if (!reduces_no_axes(b.anchor(), b.facts()) && x.rank() != 0) decline("trtmend knows no other form of it");
  switch (b.anchor().op) {
    case Op::ReduceL1:
    case Op::ReduceL2: return b.replace(unary(Op::Abs, x));
    case Op::ReduceLogSum: return b.replace(unary(Op::Log, x));
    case Op::ReduceSumSquare: return b.replace(x * x);
    default: return b.replace(x);
  }
}

/// An older opset wants the axes as an attribute.
void with_stored_axes(Builder& b) {
  const Val axes = b.input(1);
  if (!axes || axes.value()->constant() != nullptr) decline("trtmend knows no other form of it");
  b.replace(b.again({b.input(0), b.fold(axes)}));
}

void mean_as_sum(Builder& b) {
  const Val x = widened(b.input(0));
  Ints axes = b.input(1) ? b.input(1).ints() : Ints{};
  if (axes.empty() && !reduces_no_axes(b.anchor(), b.facts())) axes = axes_between(0, x.rank());
  Expr count = 1;
  for (const int64_t axis : axes) count = count * x.dim(axis);
  const Val sum = b.reduce(Op::ReduceSum, x, axes, b.anchor().integer("keepdims", 1) != 0);
  b.replace(b.cast(sum / b.emit_scalar(count, x.type()), b.input(0).type()));
}

/// `x` moved along `axis` by `distance`, against it if `is_reversed`, with ones in the gap.
Val shifted(Val x, int axis, Expr distance, bool is_reversed) {
  Builder& b = x.builder();
  Shape gap = x.shape();
  gap[axis] = distance;
  const Val ones = b.full(x.type(), gap, 1);
  const Val both = is_reversed ? b.concat({x, ones}, axis) : b.concat({ones, x}, axis);
  return is_reversed ? b.slice(both, axis, distance, both.dim(axis)) : b.slice(both, axis, 0, x.dim(axis));
}

/// Hillis and Steele's scan: after each step an element is the product of twice as many.
void running_product(Builder& b) {
  Val x = widened(b.input(0));
  const int axis = x.axis(size_in(b.input(1)).constant().value_or(x.rank()));
  const bool is_reversed = b.anchor().integer("reverse", 0) != 0;
  if (b.anchor().integer("exclusive", 0) != 0) x = shifted(x, axis, 1, is_reversed);
  const Expr length = x.dim(axis);
  if (length.is_constant()) {
    for (int64_t distance = 1; distance < length.offset(); distance *= 2)
      x = x * shifted(x, axis, distance, is_reversed);
  } else {
    const Val places = b.iota(length);
    const Val end = b.emit_scalar(length);
    x = b.loop(end, {x, b.scalar(Type::Int64, 1)}, [&](Val, const Vals& carried) {
      const Val from = is_reversed ? places + carried[1] : places - carried[1];
      const Val inside = min(max(from, 0), end - 1);
      const Val factor =
          where(laid_along(equal(from, inside), axis, x.rank()), b.gather(carried[0], inside, axis), 1);
      const Val further = carried[1] * 2;
      return Builder::Iteration{.carried = {carried[0] * factor, further}, .go_on = further < end};
    })[0];
  }
  b.replace(b.cast(x, b.input(0).type()));
}

/// ONNX's definition takes the log of a sum near 1, and so loses a small loss.
void cross_entropy(Builder& b) {
  const Val x = widened(b.input(0));
  const Val below_top = x - b.reduce(Op::ReduceMax, x, {1});
  const Val is_lower = below_top < 0;
  const Val ties = b.reduce(Op::ReduceSum, b.cast(negate(is_lower), x.type()), {1}) - 1;
  const Val rest = b.reduce(Op::ReduceSum, where(is_lower, unary(Op::Exp, below_top), 0), {1}) + ties;
  const Val log_probabilities = below_top - log_of_one_plus(rest);
  const Val loss = b.op(Op::NegativeLogLikelihoodLoss,
                        {log_probabilities, b.input(1), b.input(2) ? widened(b.input(2)) : Val{}},
                        Attrs(b.anchor().attributes.begin(), b.anchor().attributes.end()));
  b.replace({b.cast(loss, b.input(0).type()), b.cast(log_probabilities, b.input(0).type())});
}

Family all_forms() {
  Family family{
      {Op::ReduceMean, "writes it with ReduceSum", mean_as_sum, Cost::More},
      {Op::CumProd, "multiplies by shifted copies, twice as far each time", running_product, Cost::More},
      {Op::SoftmaxCrossEntropyLoss, "writes it with Exp, Log and GatherElements", cross_entropy}};
  for (size_t i = 0; i < ir::kOpCount; ++i) {
    const auto op = static_cast<Op>(i);
    if (!ir::is_reduction(op)) continue;
    family.push_back({op, "stores `axes` as an initializer", with_stored_axes, Cost::Less});
    family.push_back({op, "applies it to each element, since it combines none", of_each_element, Cost::Less});
  }
  return family;
}

}  // namespace

extern const Family reductions = all_forms();

}  // namespace trtmend::forms
