#include "forms/core/sorting.h"

namespace trtmend::forms {
namespace {

/// Each Loop ends by its condition. Its trip count is what the longest list would need.
constexpr int kIndexBits = 31;

}  // namespace

Val rows_at(Val matrix, Val index) {
  Builder& b = matrix.builder();
  return index.dim(1) == 1 ? b.gather(matrix, b.squeeze(index, {1}))
                           : b.op(Op::GatherElements, {matrix, index});
}

// A bitonic network in which every comparison points the same way, so that a row whose partner lies past the
// end can simply stay, and the length need not be a power of two.
Sorted sorted(Val keys, bool descending) {
  Builder& b = keys.builder();
  const Val count = as_index(b, keys.dim(0));
  const Val row = indices_to(b, keys.dim(0));
  const Val one = as_index(b, 1);
  constexpr int kMostSteps = kIndexBits * (kIndexBits + 1) / 2;
  const Vals initial{keys, b.expand(b.unsqueeze(row, {1}), keys.shape()), one, one};
  const Vals last = b.loop(b.emit_scalar(kMostSteps), initial, [&](Val, const Vals& carried) {
    const Val key = carried[0], order = carried[1];
    const Val run = carried[2], gap = carried[3];  // The length of the sorted runs that are being merged.
    const Val offset = remainder(row, gap * 2);
    const Val is_upper = offset < gap;
    const Val opposite =
        where(equal(gap, run), row + (gap - offset) * 2 - 1, where(is_upper, row + gap, row - gap));
    const Val partner = where(opposite < count, opposite, row);
    const Val other_key = b.gather(key, partner), other_order = b.gather(order, partner);
    const Val other_is_first =
        (descending ? other_key > key : other_key < key) | (equal(other_key, key) & (other_order < order));
    const Val wants_first = b.unsqueeze(is_upper, {1});
    const Val swaps = (wants_first & other_is_first) | negate(wants_first | other_is_first);
    const Val is_merged = equal(gap, 1);
    const Val next_run = where(is_merged, run * 2, run);
    return Builder::Iteration{.carried = {where(swaps, other_key, key), where(swaps, other_order, order),
                                          next_run, where(is_merged, next_run, gap / 2)},
                              .go_on = next_run < count};
  });
  // A builder may fail where another Loop's body reads this one's output directly.
  return {b.op(Op::Identity, {last[0]}), last[1]};
}

Val last_row_up_to(Val keys, Val wanted) {
  Builder& b = keys.builder();
  const Vals initial{b.full(Type::Int32, {wanted.dim(0), keys.dim(1)}, 0), as_index(b, keys.dim(0))};
  return b.loop(b.emit_scalar(kIndexBits), initial, [&](Val, const Vals& carried) {
    const Val first = carried[0], half = carried[1] / 2;
    const Val middle = first + half, left = carried[1] - half;
    return Builder::Iteration{.carried = {where(rows_at(keys, middle) > wanted, first, middle), left},
                              .go_on = left > 1};
  })[0];
}

// Each step doubles how far back a row has looked, until that passes the longest run of equal keys.
Val accumulated_by_key(Op combine, Val keys, Val values) {
  Builder& b = keys.builder();
  const Val row = indices_to(b, keys.dim(0));
  return b.loop(b.emit_scalar(kIndexBits), {values, as_index(b, 1)}, [&](Val, const Vals& carried) {
    const Val total = carried[0], gap = carried[1];
    const Val earlier = max(row - gap, 0);
    const Val joins = equal(b.gather(keys, earlier), keys) & b.unsqueeze(row - gap > -1, {1});
    return Builder::Iteration{
        .carried = {where(joins, b.op(combine, {b.gather(total, earlier), total}), total), gap * 2},
        .go_on = b.reduce(Op::ReduceSum, b.cast(joins, Type::Float), {0, 1}, false) > 0};
  })[0];
}

}  // namespace trtmend::forms
