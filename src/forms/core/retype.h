#pragma once

// Computing in another type. `compute_in` puts Casts round one node. That leaves a Cast down and a Cast up
// between two such nodes, which `bypass_cast` removes, so a whole chain ends up in the wider type.

#include "forms/core/form.h"

namespace trtmend::forms {

/// The everyday type that stands in for a rare one: int32, int64 or float. Declines if there is none.
Type carrier_of(Type type);

/// `x` as `wide`; a constant stays a constant.
Val widened(Val x, Type wide);
/// The nearest numbers of a float of under 32 bits to the float32 `x`, as float32. It saturates, but for
/// bfloat16.
Val rounded_to(Val x, Type narrow);
/// The values that a Cast of `x` to `narrow` would have, wrap-around included, but in an everyday type.
Val wrapped(Val x, Type narrow);
/// A Cast that wraps around as ONNX's does, whatever a runtime makes of values that do not fit.
Val narrowed(Val x, Type narrow);

/// Replaces the anchor by itself on `to`, wherever it has data of the type `from`.
void compute_in(Builder& b, Type from, Type to);
/// Whether float gives exactly the node's integer results.
bool is_exact_in_float(const analysis::Facts& facts, const ir::Node& node);

/// The anchor is a Cast. Those of its users that only cast again, or read the shape, get its input instead.
void bypass_cast(Builder& b);

/// Whether it is of no use but as the zero point of QuantizeLinear and DequantizeLinear nodes.
bool is_zero_point(const ir::Value& value);

}  // namespace trtmend::forms
