#include "forms/core/scattering.h"

#include <algorithm>

#include "forms/core/formulas.h"

namespace trtmend::forms {
namespace {

/// The node that yields `x`. PyTorch guards a scatter against scalars with an If, which is looked into.
const ir::Node* producer_of(Val x) {
  const ir::Node* node = x.value()->producer;
  const ir::Graph* branch =
      node != nullptr && node->op == Op::If ? x.builder().facts().decided_branch(*node) : nullptr;
  if (branch == nullptr) return node;
  const ir::Node* last =
      branch->outputs.at(std::ranges::find(node->outputs, x.value()) - node->outputs.begin()).value->producer;
  return last != nullptr && last->op == Op::Identity && last->input(0)->graph != branch ? last : nullptr;
}

Val before_expanding(Val x) {
  for (const ir::Node* node = producer_of(x);
       node != nullptr && (node->op == Op::Expand || node->op == Op::Identity); node = producer_of(x))
    x = x.builder()(node->input(0));
  return x;
}

}  // namespace

Scattering::Scattering(Builder& b) : shape_(b.input(0).shape()) {
  if (b.anchor().op != Op::ScatterND) {
    view_elements(b);
    return;
  }
  const Vals coordinates = coordinates_of_tuples(b.input(1), shape_);
  const Val place = flat_index(coordinates, shape_);
  data = as_matrix(b.input(0), static_cast<int>(coordinates.size()));
  places = as_matrix(place, place.rank());
  updates = b.reshape(b.input(2), {places.dim(0), data.dim(1)});
}

void Scattering::view_elements(Builder& b) {
  const Val x = b.input(0);
  Val indices = b.input(1);
  const int rank = x.rank();
  const int axis = x.axis(b.anchor().integer("axis", 0));
  Shape covering = shape_;
  covering[axis] = indices.dim(axis);
  if (indices.shape() != covering && b.input(2).shape() != covering) {
    data = as_matrix(x, rank);
    places = as_matrix(flat_index(coordinates_of_elements(indices, shape_, axis), shape_), rank);
    updates = as_matrix(b.input(2), rank);
    return;
  }
  const Ints axis_first = moving_axis(rank, axis, 0);
  const Val moved = b.transpose(x, axis_first);
  shape_ = moved.shape();
  transposition_ = moving_axis(rank, 0, axis);
  data = as_matrix(moved, 1);
  updates = b.reshape(b.transpose(b.input(2), axis_first), {covering[axis], data.dim(1)});

  const Val list = before_expanding(indices);
  const int list_axis = axis - (rank - list.fact().rank());
  const bool is_list = list.fact().shape && list_axis >= 0 && list.dim(list_axis) == sym::product(list.shape());
  indices = is_list ? b.expand(b.reshape(list, {list.dim(list_axis), 1}), {covering[axis], 1})
                    : b.reshape(b.transpose(indices, axis_first), updates.shape());
  places = from_front(indices, data.dim(0));
}

Val Scattering::restored(Val matrix) const {
  Builder& b = matrix.builder();
  return b.transpose(b.reshape(matrix, shape_), transposition_);
}

Val written(Val matrix, Val places, Val values) {
  Builder& b = matrix.builder();
  if (places.dim(1) == 1) return b.op(Op::ScatterND, {matrix, b.cast(places, Type::Int64), values});
  const Val flat = flat_index({places, indices_to(b, matrix.dim(1))}, matrix.shape());
  return b.reshape(written(as_matrix(matrix, 2), as_matrix(flat, 2), as_matrix(values, 2)), matrix.shape());
}

Val hits(Val places, Expr place_count) {
  return equal(laid_along(indices_to(places.builder(), place_count), 0, 3), places);
}

}  // namespace trtmend::forms
