#include "forms/core/compaction.h"

#include <algorithm>
#include <numeric>

namespace trtmend::forms {
namespace {

/// For a matrix of rows: int32 [i, j] that is negative, zero or positive as row j comes before, with or after
/// row i in dictionary order.
Val compare_rows(Val rows) {
  Builder& b = rows.builder();
  const Val own = b.unsqueeze(rows, {1});
  const Val other = b.unsqueeze(rows, {0});
  const Val sign = b.cast(other > own, Type::Int32) - b.cast(other < own, Type::Int32);
  if (rows.dim(1) == 1) return b.squeeze(sign, {2});
  // The first column that differs has the greatest weight.
  const Val weighted = sign * (b.emit_scalar(rows.dim(1), Type::Int32) - b.iota(rows.dim(1), Type::Int32));
  const auto extreme = [&](Op kind, Val x) { return b.reduce(kind, x, {2}, false); };
  return extreme(Op::ReduceMax, max(weighted, 0)) + extreme(Op::ReduceMin, min(weighted, 0));
}

/// Before 10.8 a CumSum is a loop with an iteration for each element, so a long one is taken in blocks.
Val running_sums(Val counts, int levels) {
  constexpr int64_t kBlock = 32;
  Builder& b = counts.builder();
  const Expr length = counts.dim(0);
  if (levels == 0 || counts.fact().shape_depends_on_data() ||
      b.facts().bounds_in_profile(length).hi <= 8 * kBlock)
    return b.op(Op::CumSum, {counts, b.scalar(Type::Int64, 0)});
  const Expr blocks = sym::ceil_div(length, kBlock);
  const Val filled = b.slice(b.concat({counts, b.full(Type::Int32, {kBlock}, 0)}, 0), 0, 0, blocks * kBlock);
  const Val within = b.op(Op::CumSum, {b.reshape(filled, {blocks, kBlock}), b.scalar(Type::Int64, 1)});
  const Val totals = b.pick(within, 1, kBlock - 1);
  return b.slice(flat(within + b.unsqueeze(running_sums(totals, levels - 1) - totals, {1})), 0, 0, length);
}

}  // namespace

Val from_device(Val x) {
  Builder& b = x.builder();
  // Along an axis of one element it adds nothing.
  const auto unit = std::ranges::find(x.shape(), Expr(1));
  if (unit == x.shape().end()) return b.squeeze(from_device(b.unsqueeze(x, {0})), {0});
  return b.op(Op::CumSum, {x, b.scalar(Type::Int64, static_cast<double>(unit - x.shape().begin()))});
}

Val at_most(Val x, Val end, int axis) {
  Builder& b = x.builder();
  if ((x.dim(axis).tags() & analysis::tag::kData) == 0)
    return b.op(Op::Slice, {x, b.ints({0}), end, b.ints({axis})});
  // TensorRT-RTX asserts on a Slice of such a size by an end that comes of the same data.
  const Val count = min(b.reshape(end, {}), b.pick(b.op(Op::Shape, {x}), 0, axis));
  return b.gather(x, b.op(Op::Range, {b.emit_scalar(0), count, b.emit_scalar(1)}), axis);
}

Val first(Val x, Val count, int axis) {
  // The Max shows every analysis that the end is not counted from the back.
  return at_most(x, max(x.builder().cast(from_device(count), Type::Int64), 0), axis);
}

Val flat(Val x) { return x.builder().reshape(x, {sym::product(x.shape())}); }

Tally tally(Val counts) {
  Builder& b = counts.builder();
  // The leading zero leaves a total even where there is nothing to count.
  const Val sums = running_sums(b.concat({b.full(Type::Int32, {1}, 0), counts}, 0), 2);
  return {b.slice(sums, 0, 0, -1), b.gather(sums, b.emit(counts.shape()))};
}

Prefix places_of(Val mask, Val ranks) {
  Builder& b = mask.builder();
  const auto [before, total] = tally(b.cast(mask, Type::Int32));
  const Val places = b.iota(mask.dim(0), Type::Int32);
  // The others go behind the hits, so no two elements meet.
  const Val goals = where(mask, ranks ? ranks : before, total + places - before);
  return {b.op(Op::ScatterElements, {places, goals, places}), total};
}

Vals unravel(Val places, const Shape& shape) {
  Vals coordinates(shape.size());
  for (size_t axis = shape.size() - 1; axis > 0; --axis) {
    const Val size = places.builder().emit_scalar(sym::max(shape[axis], 1), places.type());
    const Val quotient = places / size;
    coordinates[axis] = places - quotient * size;
    places = quotient;
  }
  coordinates[0] = places;
  return coordinates;
}

Prefix coordinates_of(Val mask) {
  Builder& b = mask.builder();
  const auto [places, count] = places_of(flat(mask));
  const Vals rows = unravel(b.unsqueeze(places, {0}), mask.rank() == 0 ? Shape{1} : mask.shape());
  return {b.cast(b.concat(rows, 0), Type::Int64), count};
}

Distinct distinct_slices(Val x, int axis, Val real) {
  Builder& b = x.builder();
  Ints order(x.rank());
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin(), order.begin() + axis, order.begin() + axis + 1);
  Val rows = b.op(Op::Flatten, {b.transpose(x, order)}, {{"axis", 1}});
  if (rows.type() == Type::Bool) rows = b.cast(rows, Type::Int32);
  constexpr int64_t kMostPairs = int64_t{1} << 28;
  const sym::Interval pairs = b.facts().bounds_in_profile(x.dim(axis) * x.dim(axis) * rows.dim(1));
  if (pairs.has_upper() && pairs.hi > kMostPairs)
    decline("its other form would compare {} pairs of elements", pairs.hi);
  b.note("it compares every element with every other, so work and memory grow with the square of the input");

  const auto count_in_rows = [&](Val mask) {
    return b.reduce(Op::ReduceSum, b.cast(mask, Type::Int32), {1}, false);
  };
  const auto if_real = [&](Val mask) { return real ? mask & real : mask; };
  const Val comparison = compare_rows(rows);
  const Val same = if_real(equal(comparison, 0));
  const Val places = b.iota(x.dim(axis), Type::Int32);
  const Val origin = b.reduce(Op::ReduceMin, where(same, places, b.unsqueeze(places, {1})), {1}, false);
  const Val is_first = if_real(equal(origin, places));
  const bool sorts = b.anchor().integer("sorted", 1) != 0;
  const Val ranks = count_in_rows(is_first & (sorts ? comparison < 0 : places < b.unsqueeze(origin, {1})));
  const auto [firsts, count] = places_of(is_first, ranks);
  return {{b.gather(x, firsts, axis), b.cast(firsts, Type::Int64), b.cast(ranks, Type::Int64),
           b.cast(b.gather(count_in_rows(same), firsts), Type::Int64)},
          count};
}

}  // namespace trtmend::forms
