#pragma once

// Pieces that the formulas of many ops share.

#include "forms/core/form.h"

namespace trtmend::forms {

inline Val unary(Op kind, Val x) { return x.builder().op(kind, {x}); }
inline Val matmul(Val x, Val y) { return x.builder().op(Op::MatMul, {x, y}); }
/// `x + bias`, where the bias may be an omitted input.
inline Val biased(Val x, Val bias) { return bias ? x + bias : x; }
inline Val scaled(Val x, double factor) { return factor != 1 ? x * factor : x; }

/// `x`, as float32 if it is a narrower float.
Val widened(Val x);
/// An initializer if it is the same on every run, else itself.
Val stored_if_constant(Val x);

/// log(1 + x), with all of the digits of a small `x`.
Val log_of_one_plus(Val x);
/// The one element of an integer input that gives a size.
Expr size_in(Val x);
/// `x`, with `value` after it along `axis` until that is at least `length` long.
Val padded_to(Val x, int64_t axis, Expr length, double value);

/// first, first + 1, ... end - 1.
Ints axes_between(int first, int end);
/// A vector, shaped to broadcast along `axis` of a tensor of `rank`.
Val laid_along(Val vector, int axis, int rank);
/// The order of axes in which `from` has moved to `to`.
Ints moving_axis(int rank, int from, int to);
Val with_last_axes_swapped(Val x);

}  // namespace trtmend::forms
