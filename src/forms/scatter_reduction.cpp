// Scatters that combine the updates of a place. Small ones compare every update with every place; others sort.

#include <algorithm>
#include <cmath>

#include "forms/core/formulas.h"
#include "forms/core/scattering.h"
#include "forms/core/shortcut.h"
#include "forms/core/sorting.h"
#include "support/text.h"

namespace trtmend::forms {
namespace {

struct Reduction {
  std::string_view name;
  Op of_two, of_many;
};

constexpr Reduction kReductions[] = {{"add", Op::Add, Op::ReduceSum},
                                     {"mul", Op::Mul, Op::ReduceProd},
                                     {"max", Op::Max, Op::ReduceMax},
                                     {"min", Op::Min, Op::ReduceMin}};

const Reduction& reduction_of(const Builder& b) {
  const std::string_view name = b.anchor().text("reduction", "none");
  const auto* found = std::ranges::find(kReductions, name, &Reduction::name);
  only_if(name != "none");
  if (found == std::end(kReductions)) decline("its reduction is {}", code(name));
  return *found;
}

/// The data counts as one of the values, and integers round down.
void divide_sum_by_count(Builder& b) {
  only_if(b.anchor().text("reduction", "") == "mean");
  const Val x = b.input(0), updates = b.input(2);
  const auto added = [&](Val data, Val values) {
    return b.again({data, b.input(1), values}, {{"reduction", "add"}})[0];
  };
  const Val sum = added(widened(x), widened(updates));
  const Val count = added(b.full(sum.type(), x.shape(), 1), b.full(sum.type(), updates.shape(), 1));
  b.replace(b.cast((ir::is_float(x.type()) ? sum : where(sum < 0, sum - count + 1, sum)) / count, x.type()));
}

void multiply_by_hits(Builder& b) {
  only_if(reduction_of(b).of_two == Op::Add && ir::is_float(b.input(0).type()));
  const Scattering scatter(b);
  const Expr count = scatter.data.dim(0);
  only_if(scatter.moves_rows() && stays_within(b, count * scatter.updates.dim(0), kMostHits));
  const Val updates = scatter.updates;
  const Val matrix = b.cast(b.squeeze(hits(scatter.places, count), {2}), updates.type());
  // Zero times infinity would spoil every place, so infinities are only counted. A NaN counts as both.
  const Val is_below = updates<INFINITY, is_above = updates> - INFINITY;
  const auto infinities = [&](Val is_not, double sign) {
    const Val found = matmul(matrix, b.cast(negate(is_not), updates.type())) > 0;
    return where(found, b.scalar(updates.type(), sign * INFINITY), 0);
  };
  const Val sum = matmul(matrix, where(is_below & is_above, updates, 0)) + infinities(is_below, 1) +
                  infinities(is_above, -1);
  b.note("its cost grows with the number of updates times the number of places");
  b.replace(scatter.restored(scatter.data + sum));
}

void reduce_hits(Builder& b, bool only_few) {
  const Reduction& reduction = reduction_of(b);
  const Scattering scatter(b);
  const Expr count = scatter.data.dim(0);
  const Expr pairs = count * sym::product(scatter.updates.shape());
  only_if(!only_few || stays_within(b, pairs, kMostHits));
  check_room_for(b, pairs);
  // A place's own value changes no maximum or minimum, whatever the type.
  const Val idle = reduction.of_two == Op::Add   ? b.scalar(scatter.data.type(), 0)
                   : reduction.of_two == Op::Mul ? b.scalar(scatter.data.type(), 1)
                                                 : b.unsqueeze(scatter.data, {1});
  const Val combined =
      b.reduce(reduction.of_many, where(hits(scatter.places, count), scatter.updates, idle), {1}, false);
  b.note("its cost grows with the number of updates times the number of places");
  b.replace(scatter.restored(b.op(reduction.of_two, {scatter.data, combined})));
}

void reduce_few_hits(Builder& b) { reduce_hits(b, true); }
/// For where no Loop will do, as with sizes that depend on data.
void reduce_many_hits(Builder& b) { reduce_hits(b, false); }

void sort_and_accumulate(Builder& b) {
  const Op combine = reduction_of(b).of_two;
  const Scattering scatter(b);
  const Expr count = scatter.data.dim(0);
  const auto [places, order] = sorted(scatter.places);
  const Val totals = accumulated_by_key(combine, places, rows_at(scatter.updates, order));
  // The last update of a place has the whole total. The others go to a spare row.
  const Val spare = as_index(b, count);
  const Val next =
      b.gather(b.concat({places, b.expand(spare, {1, places.dim(1)})}, 0), indices_to(b, places.dim(0)) + 1);
  const Val roomy = b.concat({scatter.data, b.full(scatter.data.type(), {1, scatter.data.dim(1)}, 0)}, 0);
  const Val result = written(roomy, where(equal(next, places), spare, places),
                             b.op(combine, {rows_at(scatter.data, places), totals}));
  b.note(
      "it sorts the updates in a Loop, which is much slower than a scatter; with small --maxShapes there is a "
      "quicker form");
  b.replace(scatter.restored(b.slice(result, 0, 0, count)));
}

constexpr std::string_view kDivides = "divides a scattered sum by a scattered count";
constexpr std::string_view kMultiplies = "adds up each place's updates with MatMul";
constexpr std::string_view kReduces = "reduces each place's updates under a mask";
constexpr std::string_view kReducesMany = "reduces each place's updates under a large mask";
constexpr std::string_view kSorts = "sorts the updates by place, combines neighbours and scatters the totals";

}  // namespace

extern const Family scatter_reduction{
    {Op::ScatterND, kDivides, divide_sum_by_count},
    {Op::ScatterElements, kDivides, divide_sum_by_count},
    {Op::ScatterND, kMultiplies, multiply_by_hits, Cost::More},
    {Op::ScatterElements, kMultiplies, multiply_by_hits, Cost::More},
    {Op::ScatterND, kReduces, reduce_few_hits, Cost::More},
    {Op::ScatterElements, kReduces, reduce_few_hits, Cost::More},
    {Op::ScatterND, kSorts, sort_and_accumulate, Cost::More},
    {Op::ScatterElements, kSorts, sort_and_accumulate, Cost::More},
    {Op::ScatterND, kReducesMany, reduce_many_hits, Cost::More},
    {Op::ScatterElements, kReducesMany, reduce_many_hits, Cost::More},
};

}  // namespace trtmend::forms
