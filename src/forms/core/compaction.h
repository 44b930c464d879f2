#pragma once

// Selecting by a mask, with ops whose sizes are known.

#include "forms/core/form.h"

namespace trtmend::forms {

/// A result at its greatest size, of which only the first `count` along one axis are real.
struct Prefix {
  Val data;
  Val count;  ///< An integer of shape [1].
};

/// `x` up to `end` along `axis`. `end` is a size: an int64 of shape [1], and not negative.
Val at_most(Val x, Val end, int axis = 0);
/// The same for a count that is data. This is where a size comes to depend on data.
Val first(Val x, Val count, int axis = 0);

/// The same small tensor, from a layer that TensorRT runs only on the device. It follows simpler ops back from
/// a size, and takes all that it meets for shape tensors, the model's inputs included.
Val from_device(Val x);

/// As a vector.
Val flat(Val x);

/// How many of the int32 `counts`, a vector, come before each, and in all.
struct Tally {
  Val before;
  Val total;  ///< Of shape [1].
};
Tally tally(Val counts);

/// The int32 places of a bool vector's true elements, in order; the others follow. If `ranks` is given, it says
/// where each true one goes instead.
Prefix places_of(Val mask, Val ranks = {});

/// For places in a flattened tensor of that shape, the place along each axis.
Vals unravel(Val places, const Shape& shape);

/// NonZero's result for a bool tensor.
Prefix coordinates_of(Val mask);

/// Unique's four results for the builder's anchor, of which all but the third have `count` real entries. Only
/// the slices of `x` that are `real` take part; an empty one means all.
struct Distinct {
  Vals outputs;
  Val count;
};
Distinct distinct_slices(Val x, int axis, Val real = {});

}  // namespace trtmend::forms
