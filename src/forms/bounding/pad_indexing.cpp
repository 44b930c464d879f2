// Ops that pick, place and count elements. An index in the padding may be anything, so each is brought into
// range.

#include <algorithm>

#include "forms/bounding/step.h"
#include "forms/core/compaction.h"
#include "forms/core/formulas.h"
#include "forms/core/indices.h"
#include "forms/core/suppression.h"

namespace trtmend::forms {
namespace {

/// The same places along an axis of `x`, in range whatever they were.
Val safe(Val index, const Padded& x, int axis) {
  return brought_inside(from_front(index, x.size(axis)), x.data().dim(axis), Border::Edge);
}

/// Whether input 1 can index these axes of input 0 as it is.
bool is_safe(const Step& s, const Ints& axes) {
  const bool is_data = s.in[1].data().fact().level == analysis::Level::Data;
  return !s.in[1].is_padded() && !(s.padder.is_speculative && is_data) &&
         std::ranges::none_of(axes, [&](int64_t axis) { return s.in[0].varies(axis); });
}

/// Returns the axis that is indexed.
int prepare_indices(Step& s) {
  Padded& x = s.in[0];
  Padded& indices = s.in[1];
  const int axis = x.axis(s.node.integer("axis", 0));
  for (int other = 0; s.node.op != Op::Gather && other < x.rank(); ++other) {
    const Expr room = x.data().dim(other), needed = indices.data().dim(other);
    if (other != axis && indices.varies(other)) indices = indices.fitted(other, sym::min(room, needed));
    if (other != axis && x.varies(other) && !indices.varies(other)) x = x.fitted(other, sym::max(room, needed));
  }
  if (!is_safe(s, {axis})) indices = indices.with_data(safe(indices.data(), x, axis));
  return axis;
}

/// The columns of GatherND's or ScatterND's indices.
Vals safe_columns(Step& s, int first_axis) {
  Vals columns;
  if (s.in[1].varies(-1)) s.refuse();
  const Val indices = s.in[1].data();
  for (int i = 0; i < indices.static_dim(-1); ++i)
    columns.push_back(safe(s.b.slice(indices, indices.rank() - 1, i, i + 1), s.in[0], first_axis + i));
  if (columns.empty()) s.refuse();
  return columns;
}

void gather_tuples(Step& s) {
  const auto batch_axes = static_cast<int>(s.node.integer("batch_dims", 0));
  for (int axis = 0; axis < batch_axes; ++axis) unite({{&s.in[0], axis}, {&s.in[1], axis}});
  s.in[1] = s.in[1].with_data(s.b.cast(s.b.concat(safe_columns(s, batch_axes), -1), Type::Int64));
  s.again();
}

/// Scatters into input 0 with one more slice along `axis`, which takes what the padding writes.
void scatter_with_spare(Step& s, int axis, Val indices) {
  const Val x = s.in[0].data();
  s.focus();
  const Val roomy = s.b.concat({x, s.b.slice(x, axis, 0, 1)}, axis);
  s.give(s.in[0].with_data(s.b.slice(s.b.again({roomy, indices, s.in[2].data()})[0], axis, 0, -1)));
}

void scatter_elements(Step& s) {
  for (int axis = 0; axis < s.in[1].rank(); ++axis) unite({{&s.in[1], axis}, {&s.in[2], axis}});
  const int axis = prepare_indices(s);
  for (int each = 0; each < s.in[1].rank(); ++each) s.in[2] = s.in[2].fitted(each, s.in[1].data().dim(each));
  if (!s.in[1].is_padded()) return s.again();
  scatter_with_spare(s, axis, where(s.in[1].real(), s.in[1].data(), as_index(s.b, s.in[0].data().dim(axis))));
}

void scatter_tuples(Step& s) {
  const int leading = s.in[1].rank() - 1;
  const auto depth = static_cast<int>(s.in[1].data().static_dim(-1));
  if (s.in[2].rank() != leading + s.in[0].rank() - depth) s.refuse();
  for (int axis = 0; axis < leading; ++axis) unite({{&s.in[1], axis}, {&s.in[2], axis}});
  for (int axis = depth; axis < s.in[0].rank(); ++axis)
    unite({{&s.in[0], axis}, {&s.in[2], leading + axis - depth}});
  Vals columns = safe_columns(s, 0);
  if (const Val real = s.in[1].real())
    columns[0] = where(real, columns[0], as_index(s.b, s.in[0].data().dim(0)));
  s.in[1] = s.in[1].with_data(s.b.cast(s.b.concat(columns, -1), Type::Int64));
  if (!s.in[1].is_padded()) return s.again();
  scatter_with_spare(s, 0, s.in[1].data());
}

void top_k(Step& s) {
  Padded& x = s.in[0];
  const int axis = x.axis(s.node.integer("axis", -1));
  const Expr k = sym::max(s.expr(1), 0);
  Expr room = s.sizes.upper(k).value_or(x.data().dim(axis));
  // Old releases take only a constant, and a real K is no more than the size.
  if (const sym::Interval range = sym::bounds(room); x.varies(axis) && range.has_upper()) room = range.hi;
  if (x.varies(axis)) x = x.fitted(axis, sym::max(x.data().dim(axis), room));
  room = sym::min(room, x.data().dim(axis));
  // Of equals the earlier wins, so padding never displaces a real element.
  x = x.masked({axis}, extreme_of(s.b, x.type(), s.node.integer("largest", 1) != 0));
  s.focus();
  Shape size = x.size();
  size[axis] = s.sizes.plain(k, room);
  for (const Val result : s.b.again({x.data(), s.b.emit(Shape{room})}))
    s.out.push_back(result ? Padded(s.sizes, result, size) : Padded());
}

void arg_extreme(Step& s) {
  const int axis = s.in[0].axis(s.node.integer("axis", 0));
  if (s.in[0].varies(axis) && s.node.integer("select_last_index", 0) != 0) s.refuse();
  s.in[0] = s.in[0].masked({axis}, extreme_of(s.b, s.in[0].type(), s.node.op == Op::ArgMax));
  s.again();
}

Padded from_prefix(Sizes& sizes, const Prefix& prefix, int axis) {
  Shape size = prefix.data.shape();
  size[axis] = sizes.measured(prefix.count, size[axis]);
  return {sizes, prefix.data, size};
}

Val hits_of(const Padded& x) {
  const Val hits = x.type() == Type::Bool ? x.data() : negate(equal(x.data(), 0));
  return x.is_padded() ? hits & x.real() : hits;
}

void non_zero(Step& s) {
  const auto [known, is_new] = s.padder.coordinates.try_emplace(s.node.input(0));
  if (is_new) known->second = from_prefix(s.sizes, coordinates_of(hits_of(s.in[0])), 1);
  // The analysis knows the size where every element is a hit.
  const bool is_known = !s.b(s.node.output()).fact().shape_depends_on_data();
  s.give(is_known ? Padded(s.sizes, known->second.data(), s.b(s.node.output()).shape()) : known->second);
}

/// Compress and Unique flatten their input unless they have an axis.
int axis_to_select(Step& s) {
  if (!s.node.has("axis")) s.in[0] = reshaped(s.in[0], {sym::product(s.in[0].size())});
  return s.in[0].axis(s.node.integer("axis", 0));
}

void compress(Step& s) {
  const int axis = axis_to_select(s);
  const Val within = indices_to(s.b, s.in[1].data().dim(0)) < as_index(s.b, s.in[0].size(axis));
  const Padded places = from_prefix(s.sizes, places_of(hits_of(s.in[1]) & within), 0);
  Shape size = s.in[0].size();
  size[axis] = places.size(0);
  s.give({s.sizes, s.b.gather(s.in[0].data(), safe(places.data(), s.in[0], axis), axis), size});
}

void unique(Step& s) {
  const int axis = axis_to_select(s);
  s.demand_padding_within({axis});
  const Padded& x = s.in[0];
  const auto [all, count] = distinct_slices(x.data(), axis, x.is_padded() ? flat(x.real()) : Val{});
  const Padded distinct = from_prefix(s.sizes, {all[0], count}, axis);
  const Shape size{distinct.size(axis)};
  s.out = {distinct, {s.sizes, all[1], size}, {s.sizes, all[2], {x.size(axis)}}, {s.sizes, all[3], size}};
}

void suppression(Step& s) {
  unite({{&s.in[0], 0}, {&s.in[1], 0}});
  unite({{&s.in[0], 1}, {&s.in[1], 2}});
  s.focus();
  s.give(from_prefix(s.sizes, suppress(s.b, rows_needed(s.node, s.b.facts()), s.in[1].real()), 0));
}

}  // namespace

bool pad_indexing(Step& s) {
  switch (s.node.op) {
    case Op::Gather:
    case Op::GatherElements:
      prepare_indices(s);
      s.again();
      break;
    case Op::GatherND: gather_tuples(s); break;
    case Op::Scatter:
    case Op::ScatterElements: scatter_elements(s); break;
    case Op::ScatterND: scatter_tuples(s); break;
    case Op::TopK: top_k(s); break;
    case Op::ArgMax:
    case Op::ArgMin: arg_extreme(s); break;
    case Op::NonZero: non_zero(s); break;
    case Op::Compress: compress(s); break;
    case Op::Unique: unique(s); break;
    case Op::NonMaxSuppression: suppression(s); break;
    default: return false;
  }
  return true;
}

}  // namespace trtmend::forms
