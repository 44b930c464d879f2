#include "ir/type.h"

#include <array>
#include <limits>

namespace trtmend::ir {
namespace {

enum class Family { Other, Float, Signed, Unsigned };
using enum Family;

struct Traits {
  std::string_view name;
  int bits;
  Family family;
};

constexpr auto kTraits = std::to_array<Traits>({
    {"undefined", 0, Other},      {"float", 32, Float},     {"uint8", 8, Unsigned},
    {"int8", 8, Signed},          {"uint16", 16, Unsigned}, {"int16", 16, Signed},
    {"int32", 32, Signed},        {"int64", 64, Signed},    {"string", 0, Other},
    {"bool", 8, Other},           {"float16", 16, Float},   {"double", 64, Float},
    {"uint32", 32, Unsigned},     {"uint64", 64, Unsigned}, {"complex64", 64, Other},
    {"complex128", 128, Other},   {"bfloat16", 16, Float},  {"float8e4m3fn", 8, Float},
    {"float8e4m3fnuz", 8, Float}, {"float8e5m2", 8, Float}, {"float8e5m2fnuz", 8, Float},
    {"uint4", 4, Unsigned},       {"int4", 4, Signed},      {"float4e2m1", 4, Float},
    {"float8e8m0", 8, Float},     {"uint2", 2, Unsigned},   {"int2", 2, Signed},
});

const Traits& traits(Type type) { return kTraits[static_cast<size_t>(type)]; }

}  // namespace

Type to_type(int64_t number) {
  return number > 0 && number < std::ssize(kTraits) ? static_cast<Type>(number) : Type::Unknown;
}

std::string_view name(Type type) { return traits(type).name; }
int bits(Type type) { return traits(type).bits; }
bool is_float(Type type) { return traits(type).family == Float; }
bool is_integer(Type type) { return traits(type).family == Signed || traits(type).family == Unsigned; }
bool is_signed(Type type) { return traits(type).family == Signed || is_float(type); }

IntegerRange range(Type type) {
  constexpr int64_t kHighest = std::numeric_limits<int64_t>::max();
  if (!is_integer(type)) return {0, 1};
  if (!is_signed(type)) return {0, bits(type) == 64 ? kHighest : (int64_t{1} << bits(type)) - 1};
  const int64_t highest = kHighest >> (64 - bits(type));
  return {-highest - 1, highest};
}

}  // namespace trtmend::ir
