// Scatters without a reduction, and ways to do without any scatter.

#include <algorithm>

#include "forms/core/formulas.h"
#include "forms/core/scattering.h"
#include "forms/core/shortcut.h"
#include "forms/core/sorting.h"

namespace trtmend::forms {
namespace {

void require_plain(const Builder& b) { only_if(b.anchor().text("reduction", "none") == "none"); }

void drop_reduction(Builder& b) {
  require_plain(b);
  only_if(b.anchor().has("reduction"));
  b.replace(b.again(b.inputs(), {}, {"reduction"}));
}

void scatter_tuples(Builder& b) {
  require_plain(b);
  const Scattering scatter(b);
  b.replace(scatter.restored(written(scatter.data, scatter.places, scatter.updates)));
}

/// [place, column]: the last update that goes there, or -1.
Val last_updates(Val places, Expr place_count) {
  Builder& b = places.builder();
  const Val update = b.unsqueeze(indices_to(b, places.dim(0)), {1});
  if (places.fact().level <= analysis::Level::Constant && place_count.is_constant()) {
    return b.fold(written(b.full(Type::Int32, {place_count, places.dim(1)}, -1), places,
                          b.expand(update, places.shape())));
  }
  if (stays_within(b, place_count * sym::product(places.shape()), kMostHits))
    return max(b.reduce(Op::ReduceMax, where(hits(places, place_count), update, -1), {1}, false), -1);
  b.note("it sorts the indices and searches them, in Loops, which is much slower than a scatter");
  const Sorted by_place = sorted(places);
  const Val none = b.full(Type::Int32, {1, places.dim(1)}, -1);
  const Val keys = b.concat({none, by_place.keys}, 0);
  const Val place = b.unsqueeze(indices_to(b, place_count), {1});
  const Val row = last_row_up_to(keys, place);
  return where(equal(rows_at(keys, row), place), rows_at(b.concat({none, by_place.order}, 0), row), -1);
}

void gather_last_updates(Builder& b) {
  require_plain(b);
  const Scattering scatter(b);
  const Expr count = scatter.data.dim(0);
  const Val update = last_updates(scatter.places, count);
  const Val row = where(update < 0, b.unsqueeze(indices_to(b, count), {1}), stepped(update, 1, count));
  b.replace(scatter.restored(rows_at(b.concat({scatter.data, scatter.updates}, 0), row)));
}

/// Whether it is 0, 1, ... size - 1.
bool counts_to(Val list, Expr size) {
  if (sym::product(list.shape()) != size) return false;
  list = before_reshaping(list);
  const ir::Node* range = list.value()->producer;
  if (range != nullptr && range->op == Op::Range)
    return list.builder()(range->input(0)).fact().scalar() == 0 &&
           list.builder()(range->input(2)).fact().scalar() == 1;
  return size.is_constant() && (list.fact().ints() || list.value()->constant() != nullptr) &&
         list.ints() == axes_between(0, static_cast<int>(size.offset()));
}

/// The lists of which a ScatterND's indices are every combination, as exporters write `x[:, a:b, i] = y`.
Vals crossed_lists(Val indices) {
  Builder& b = indices.builder();
  static constexpr char kNoGrid[] = "its indices are not one list for each axis";
  const ir::Node* concat = indices.value()->producer;
  if (concat == nullptr || concat->op != Op::Concat || indices.dim(-1) != std::ssize(concat->inputs))
    decline(kNoGrid);
  const Shape grid(indices.shape().begin(), indices.shape().end() - 1);
  Vals lists;
  Expr combinations = 1;
  int last_depth = indices.rank();  // Of a list's axis in the grid, from the end.
  for (ir::Value* column : concat->inputs) {
    const ir::Node* expand = before_reshaping(b(column)).value()->producer;
    if (expand == nullptr || expand->op != Op::Expand || b(expand->output()).shape() != grid) decline(kNoGrid);
    const Val list = lists.emplace_back(b(expand->input(0)));
    const Expr length = sym::product(list.shape());
    if (length == 1) continue;
    const int depth = static_cast<int>(list.shape().end() - std::ranges::find(list.shape(), length));
    if (depth == 0 || depth >= last_depth) decline(kNoGrid);
    last_depth = depth;
    combinations = combinations * length;
  }
  if (combinations != sym::product(grid)) decline(kNoGrid);
  return lists;
}

void select_along_each_axis(Builder& b) {
  require_plain(b);
  const Val x = b.input(0);
  const Vals lists = crossed_lists(b.input(1));
  if (std::ssize(lists) > x.rank()) decline("its indices do not fit its data");
  Shape shape = x.shape();
  for (size_t axis = 0; axis < lists.size(); ++axis) shape[axis] = sym::product(lists[axis].shape());
  Val updates = b.reshape(b.input(2), shape);
  Val is_written;
  for (int axis = 0; axis < std::ssize(lists); ++axis) {
    if (counts_to(lists[axis], x.dim(axis))) continue;
    const Val places = from_front(b.reshape(lists[axis], {shape[axis], 1}), x.dim(axis));
    const Val update = b.squeeze(last_updates(places, x.dim(axis)), {1});
    // An empty list must still leave something to gather.
    if (shape[axis] != 1) updates = b.gather(padded_to(updates, axis, 1, 0), max(update, 0), axis);
    const Val is_hit = laid_along(update > -1, axis, x.rank());
    is_written = is_written ? is_written & is_hit : is_hit;
  }
  b.replace(is_written ? where(is_written, updates, x) : updates);
}

constexpr std::string_view kGathers = "finds the last update of each place and gathers it, with no scatter";

}  // namespace

extern const Family scatter{
    {Op::ScatterND, "leaves out `reduction`, which is the default", drop_reduction},
    {Op::ScatterND, "chooses between the updates and the data with Where", select_along_each_axis},
    {Op::ScatterElements, "writes it as ScatterND", scatter_tuples},
    {Op::ScatterND, kGathers, gather_last_updates, Cost::More},
    {Op::ScatterElements, kGathers, gather_last_updates, Cost::More},
};

}  // namespace trtmend::forms
