#pragma once

#include <cstdint>
#include <string_view>

namespace trtmend::ir {

/// Element types, numbered as in ONNX.
enum class Type : uint8_t {
  // clang-format off
  Unknown, Float, UInt8, Int8, UInt16, Int16, Int32, Int64, String, Bool, Half, Double, UInt32, UInt64, Complex64,
  Complex128, BFloat16, Float8E4M3FN, Float8E4M3FNUZ, Float8E5M2, Float8E5M2FNUZ, UInt4, Int4, Float4E2M1,
  Float8E8M0, UInt2, Int2,
  // clang-format on
};

/// Unknown for a number that ONNX has not assigned.
Type to_type(int64_t number);

/// As ONNX spells it: "float16", "int64".
std::string_view name(Type type);
/// 0 for strings.
int bits(Type type);
bool is_float(Type type);
/// Bool is not an integer.
bool is_integer(Type type);
bool is_signed(Type type);

struct IntegerRange {
  int64_t lowest, highest;
};
/// Of an integer type or bool. uint64 stops at the highest int64.
IntegerRange range(Type type);

}  // namespace trtmend::ir
