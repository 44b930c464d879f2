// TopK, ArgMax and ArgMin.

#include <cfloat>
#include <cmath>

#include "forms/core/formulas.h"
#include "forms/core/shortcut.h"
#include "forms/core/sorting.h"
#include "target/indexing_limits.h"

namespace trtmend::forms {
namespace {

int axis_of(Builder& b) {
  return b.input(0).axis(b.anchor().integer("axis", b.anchor().op == Op::TopK ? -1 : 0));
}
bool wants_largest(const Builder& b) { return b.anchor().integer("largest", 1) != 0; }
Expr k_of(Builder& b) { return b(b.anchor().output(b.anchor().output() != nullptr ? 0 : 1)).dim(axis_of(b)); }

/// Turns the order round, and overflows at no integer.
Val reversed(Val x) {
  if (!ir::is_float(x.type()) && !ir::is_signed(x.type())) decline("its values have no sign");
  return ir::is_float(x.type()) ? unary(Op::Neg, x) : -1 - x;
}

/// A value that every other is above, or for the smallest, below.
Val last_of_all(Builder& b, Type type, bool largest) {
  if (ir::is_float(type)) return b.scalar(type, largest ? -INFINITY : INFINITY);
  return b.constant(type, {}, std::array{largest ? ir::range(type).lowest : ir::range(type).highest});
}

/// The most that K can be. The profile is asked only if the graph does not say.
int64_t largest_k(Builder& b, int64_t most) {
  const Expr k = k_of(b);
  if (sym::bounds(k).hi <= most) return sym::bounds(k).hi;
  if (!stays_within(b, k, most)) decline("K is not known to stay under {}", most + 1);
  b.needs(ir::Liberty::Profile);
  return b.facts().bounds_in_profile(k).hi;
}

Val first_k(Val x) {
  Builder& b = x.builder();
  const int axis = axis_of(b);
  if (x.dim(axis) == k_of(b)) return x;
  return b.op(Op::Slice, {x, b.ints({0}), b.reshape(b.input(1), {1}), b.ints({axis})});
}

void take_in_rounds(Builder& b) {
  constexpr int64_t kMostRounds = 16;
  const int64_t total = largest_k(b, kMostRounds * target::kLargestK);
  only_if(total > target::kLargestK);
  const Val x = b.input(0);
  if (!ir::is_float(x.type())) decline("no integer is free to mark those that are taken");
  const int axis = axis_of(b);
  Val keys = widened(wants_largest(b) ? x : reversed(x));
  // -inf is to mark what is taken, so the two lowest values move up by one float each.
  keys = where(keys < -FLT_MAX, -FLT_MAX, max(keys, std::nextafter(-FLT_MAX, 0.0F)));
  Vals parts;
  for (int64_t taken = 0; taken < total; taken += target::kLargestK) {
    if (!parts.empty()) {
      const Val marks = b.full(keys.type(), parts.back().shape(), -INFINITY);
      keys = b.op(Op::ScatterElements, {keys, parts.back(), marks}, {{"axis", axis}});
    }
    const int64_t most = std::min(total - taken, target::kLargestK);
    const Val count = k_of(b).is_constant() ? b.ints({most}) : min(b.input(1), static_cast<double>(most));
    parts.push_back(b.multi(Op::TopK, 2, {keys, count}, {{"axis", axis}})[1]);
  }
  const Val indices = first_k(b.concat(parts, axis));
  b.note(fmt::format("it goes over the input {} times", parts.size()));
  b.replace({b.op(Op::GatherElements, {x, indices}, {{"axis", axis}}), indices});
}

void take_largest_of_reversed(Builder& b) {
  only_if(!wants_largest(b));
  const Vals top = b.again({reversed(b.input(0)), b.input(1)}, {}, {"largest"});
  b.replace({top[0] ? reversed(top[0]) : Val{}, top.at(1)});
}

void take_fixed_number(Builder& b) {
  only_if(!k_of(b).is_constant());
  const int64_t count = largest_k(b, target::kLargestK);
  const Val x = b.input(0);
  Shape shape = x.shape();
  Expr& length = shape[axis_of(b)];
  length = sym::max(length, count);
  // Of equal values the earlier wins, so the filling is never among the first K.
  const Val filled = framed(x, Shape(shape.size(), 0), shape, last_of_all(b, x.type(), wants_largest(b)));
  Vals outputs = b.again({filled, b.ints({count})}, b.anchor().has("sorted") ? Attrs{{"sorted", 1}} : Attrs{});
  for (Val& output : outputs) output = output ? first_k(output) : output;
  b.replace(outputs);
}

void sort_whole_axis(Builder& b) {
  const int rank = b.input(0).rank();
  const Val x = b.transpose(b.input(0), moving_axis(rank, axis_of(b), 0));
  const Sorted all = sorted(as_matrix(x, 1), wants_largest(b));
  const auto restored = [&](Val matrix) {
    return first_k(b.transpose(b.reshape(matrix, x.shape()), moving_axis(rank, 0, axis_of(b))));
  };
  b.note("it sorts the whole axis in a Loop, which is much slower than a TopK");
  b.replace({restored(all.keys), b.cast(restored(all.order), Type::Int64)});
}

/// Over the middle axis of three.
void search_in_three_axes(Builder& b) {
  const std::span<const Expr> shape = b.input(0).shape();
  const int axis = axis_of(b);
  const bool is_vector = shape.size() == 1 && b.anchor().op != Op::TopK;
  only_if(is_vector || shape.size() - axis > 2);
  only_if(shape.size() != 3 || axis != 0);
  Vals inputs = b.inputs();
  inputs[0] = b.reshape(inputs[0],
                        {sym::product(shape.first(axis)), shape[axis], sym::product(shape.subspan(axis + 1))});
  Vals outputs = b.again(inputs, {{"axis", 1}});
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i]) outputs[i] = b.reshape(outputs[i], b(b.anchor().output(i)).shape());
  }
  b.replace(outputs);
}

constexpr std::string_view kThreeAxes = "reshapes its input to three axes";

}  // namespace

extern const Family top_k{
    {Op::TopK, "takes the top values in rounds, leaving out those that it has", take_in_rounds},
    {Op::TopK, "takes the largest of the negated values", take_largest_of_reversed},
    {Op::TopK, kThreeAxes, search_in_three_axes},
    {Op::ArgMax, kThreeAxes, search_in_three_axes},
    {Op::ArgMin, kThreeAxes, search_in_three_axes},
    {Op::TopK, "takes as many as K can ever be, and cuts off the rest", take_fixed_number},
    {Op::TopK, "sorts the whole axis and cuts it at K", sort_whole_axis, Cost::More},
};

}  // namespace trtmend::forms
