#include "forms/core/indices.h"

#include <algorithm>

#include "forms/core/formulas.h"

namespace trtmend::forms {

Val coordinate(Builder& b, const Shape& shape, int axis) {
  return laid_along(indices_to(b, shape[axis]), axis, static_cast<int>(shape.size()));
}

Val stepped(Val x, Expr factor, Expr offset) {
  Builder& b = x.builder();
  if (factor != 1) x = x * b.emit_scalar(factor, x.type());
  return offset != 0 ? x + b.emit_scalar(offset, x.type()) : x;
}

Val from_front(Val index, Expr size) {
  index = index.builder().cast(index, Type::Int32);
  return where(index < 0, stepped(index, 1, size), index);
}

Val is_inside(Val index, Expr size) { return (index > -1) & (index < as_index(index.builder(), size)); }

Val brought_inside(Val index, Expr size, Border border) {
  Builder& b = index.builder();
  if (border == Border::Edge) return min(max(index, 0), as_index(b, size - 1));
  if (border == Border::Wrap) return from_front(remainder(index, as_index(b, size)), size);
  // The pattern is even about its first end, and repeats after a way there and back.
  const int repeated = border == Border::Symmetric ? 1 : 0;
  const Expr period = sym::max(2 * (size - 1 + repeated), 1);
  const Val phase = remainder(max(index, -repeated - index), as_index(b, period));
  return min(phase, as_index(b, period - repeated) - phase);
}

Val flat_index(const Vals& coordinates, const Shape& shape) {
  if (coordinates.empty()) decline("its indices are empty");
  Val index = coordinates[0];
  for (size_t axis = 1; axis < coordinates.size(); ++axis)
    index = stepped(index, shape[axis]) + coordinates[axis];
  return index;
}

Vals coordinates_of_elements(Val indices, const Shape& shape, int axis) {
  if (indices.rank() != std::ssize(shape)) decline("its indices and data differ in rank");
  Vals coordinates;
  for (int each = 0; each < indices.rank(); ++each) {
    coordinates.push_back(each == axis ? from_front(indices, shape[axis])
                                       : coordinate(indices.builder(), indices.shape(), each));
  }
  return coordinates;
}

Vals coordinates_of_tuples(Val indices, const Shape& shape, int batch_axes) {
  Builder& b = indices.builder();
  const int64_t depth = indices.static_dim(-1);
  if (batch_axes < 0 || batch_axes >= indices.rank() || depth > std::ssize(shape) - batch_axes)
    decline("its indices do not fit its data");
  const Shape tuples(indices.shape().begin(), indices.shape().end() - 1);
  Vals coordinates;
  for (int axis = 0; axis < batch_axes; ++axis) coordinates.push_back(coordinate(b, tuples, axis));
  for (int64_t i = 0; i < depth; ++i)
    coordinates.push_back(from_front(b.pick(indices, indices.rank() - 1, i), shape[batch_axes + i]));
  return coordinates;
}

Val as_matrix(Val x, int axes) {
  const std::span<const Expr> shape = x.shape();
  if (axes > x.rank()) decline("its inputs' ranks do not fit");
  return x.builder().reshape(x, {sym::product(shape.first(axes)), sym::product(shape.subspan(axes))});
}

Val framed(Val x, const Shape& starts, const Shape& shape, Val fill) {
  Builder& b = x.builder();
  const int rank = x.rank();
  if (std::ssize(shape) != rank) decline("its inputs' ranks do not fit");
  Shape pads(2 * shape.size());
  for (int axis = 0; axis < rank; ++axis) {
    pads[axis] = sym::max(-starts[axis], 0);
    pads[rank + axis] = sym::max(starts[axis] + shape[axis] - x.dim(axis), 0);
  }
  if (std::ranges::count(pads, 0) != std::ssize(pads)) x = b.op(Op::Pad, {x, b.emit(pads), fill});
  for (int axis = 0; axis < rank; ++axis) {
    const Expr first = sym::max(starts[axis], 0);
    if (first != 0 || x.dim(axis) != shape[axis]) x = b.slice(x, axis, first, first + shape[axis]);
  }
  return x;
}

bool only_reshapes(Op op) {
  return op == Op::Reshape || op == Op::Flatten || op == Op::Squeeze || op == Op::Unsqueeze ||
         op == Op::Identity;
}

Val before_reshaping(Val x) {
  while (x.value()->producer != nullptr && only_reshapes(x.value()->producer->op))
    x = x.builder()(x.value()->producer->input(0));
  return x;
}

void check_room_for(const Builder& b, Expr elements) {
  constexpr int64_t kMostElements = int64_t{1} << 30;
  const sym::Interval bounds = b.facts().bounds_in_profile(elements);
  const int64_t largest = bounds.has_upper() ? bounds.hi : bounds.lo;
  if (largest > kMostElements) decline("its other form would hold {} elements at once", largest);
}

}  // namespace trtmend::forms
