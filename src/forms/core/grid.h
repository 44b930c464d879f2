#pragma once

// The numbers that a quantized tensor can stand for: (code - zero point) × scale. A code's distance from the
// zero point is its `steps`, which a float32 holds exactly.

#include "forms/core/form.h"

namespace trtmend::forms {

// ONNX Runtime's ops of the same names count too.
inline bool is_quantize(const ir::Node& node) {
  return node.op == Op::QuantizeLinear || node.op == Op::MsQuantizeLinear;
}
inline bool is_dequantize(const ir::Node& node) {
  return node.op == Op::DequantizeLinear || node.op == Op::MsDequantizeLinear;
}

/// Whether the node only moves codes about, so that it could as well move the numbers that they stand for.
bool moves_codes(const ir::Node& node);
/// The value that `value`'s codes were moved from.
const ir::Value& source_of_codes(const ir::Value& value);
/// The constant that `value` is, or is an Identity or a Cast of. Null if there is none.
const ir::Tensor* constant_behind(const ir::Value& value);
/// Whether every element of a zero point is known to be `code`. An omitted one is 0.
bool zero_point_is(const ir::Value* zero_point, double code);

class Grid {
 public:
  /// That of a QuantizeLinear or a DequantizeLinear.
  Grid(Builder& b, const ir::Node& node);
  /// `zero_point` may be empty. `axis` counts only where the scale has several elements.
  Grid(Type code_type, Val scale, Val zero_point, int64_t axis = 1, int64_t block_size = 0)
      : code_type(code_type), scale(scale), zero_point(zero_point), axis(axis), block_size(block_size) {}

  Type code_type;
  Val scale, zero_point;
  int64_t axis, block_size;

  bool is_per_tensor() const { return scale.fact().static_size() == 1; }
  /// The code in the middle of the type: 0 or, say, 128.
  double middle() const;
  /// It has the same numbers as a signed type with no zero point.
  bool is_symmetric() const { return zero_point_is(zero_point.value_or_null(), middle()); }
  bool has_same_numbers(const Grid& other) const;
  /// The same scale on the signed type of that width, with a zero point of 0.
  Grid signed_twin() const;

  // As QuantizeLinear and DequantizeLinear.
  Val quantize(Val real) const;
  Val dequantize(Val codes) const;
  /// Both: the nearest numbers of the grid.
  Val snap(Val real) const { return dequantize(quantize(real)); }

  // As float32 arithmetic.
  Val steps_to(Val real) const;
  Val steps_of(Val codes) const;
  Val real_from(Val steps) const;
  Val codes_from(Val steps) const;

 private:
  Attrs attributes() const;
  /// A scale or zero point as float32, shaped to broadcast against `data`.
  Val spread(Val parameter, Val data) const;
  bool has_offset() const { return !zero_point_is(zero_point.value_or_null(), 0); }
};

/// A constant as float32, without a node where it is small. Anything else is cast.
Val as_float(Val x);

}  // namespace trtmend::forms
