#pragma once

// Index arithmetic. Indices are int32, which every release has and which can address any tensor that it takes.

#include "forms/core/form.h"

namespace trtmend::forms {

inline Val as_index(Builder& b, Expr size) { return b.emit_scalar(size, Type::Int32); }
/// 0, 1, ... count - 1.
inline Val indices_to(Builder& b, Expr count) { return b.iota(count, Type::Int32); }
/// Each element's place along `axis`, shaped to broadcast against `shape`.
Val coordinate(Builder& b, const Shape& shape, int axis);
/// `x * factor + offset`, less the steps that would do nothing.
Val stepped(Val x, Expr factor, Expr offset = 0);

/// ONNX's indices, of which the negative ones count from the end.
Val from_front(Val index, Expr size);
/// Has the dividend's sign.
inline Val remainder(Val dividend, Val divisor) { return dividend - dividend / divisor * divisor; }
Val is_inside(Val index, Expr size);

/// How `a b c` goes on past its ends.
enum class Border {
  Edge,       ///< `a a | a b c | c c`
  Wrap,       ///< `b c | a b c | a b`
  Reflect,    ///< `c b | a b c | b a`
  Symmetric,  ///< `b a | a b c | c b`
};
Val brought_inside(Val index, Expr size, Border border);

/// Row-major places in a tensor of `shape`, given the coordinates along its first axes. They broadcast.
Val flat_index(const Vals& coordinates, const Shape& shape);
/// The coordinates that GatherElements' or ScatterElements' indices stand for.
Vals coordinates_of_elements(Val indices, const Shape& shape, int axis);
/// The same for GatherND and ScatterND.
Vals coordinates_of_tuples(Val indices, const Shape& shape, int batch_axes = 0);

/// `x` as a matrix whose rows are its first `axes` axes.
Val as_matrix(Val x, int axes);
/// The part of `x` that begins at `starts` and has `shape`. What lies outside of `x` is `fill`, or zero.
Val framed(Val x, const Shape& starts, const Shape& shape, Val fill = {});
/// Reshape, Flatten, Squeeze, Unsqueeze or Identity.
bool only_reshapes(Op op);
/// `x` before any such op.
Val before_reshaping(Val x);

/// Whether `count` is at most `most` throughout the profile.
inline bool stays_within(const Builder& b, Expr count, int64_t most) {
  return b.facts().bounds_in_profile(count).hi <= most;
}
/// Declines if a form's largest tensor could outgrow a GPU, at the profile's largest shapes.
void check_room_for(const Builder& b, Expr elements);

}  // namespace trtmend::forms
