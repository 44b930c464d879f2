// Ops that change a value's type.

#include "forms/core/retype.h"

namespace trtmend::forms {
namespace {

void cast_like(Builder& b) { b.replace(b.cast(b.input(0), b.input(1).type())); }

constexpr int kFractionBits = 23;
constexpr double kFractionUnit = 1 << kFractionBits;
constexpr double kExponentBias = 127;
constexpr double kHighestExponent = 255;

/// By a float's biased exponent: the power of two at which its numbers start. Zero for the subnormals.
Val binade_starts(Builder& b) {
  std::vector<double> starts{0};
  for (int exponent = 1; exponent <= kHighestExponent; ++exponent)
    starts.push_back(std::ldexp(1.0, exponent - static_cast<int>(kExponentBias)));
  starts.back() = INFINITY;
  return b.constant(Type::Float, {std::ssize(starts)}, starts);
}

Val float_from_bits(Val bits) {
  Builder& b = bits.builder();
  const Val is_negative = bits < 0;
  const Val magnitude = where(is_negative, bits - -0x1p31, bits);
  const Val exponent = magnitude / kFractionUnit;
  const Val fraction = b.cast(magnitude - exponent * kFractionUnit, Type::Float) / kFractionUnit;
  const Val significand = fraction + b.cast(exponent > 0, Type::Float);
  const Val value = significand * b.gather(binade_starts(b), max(exponent, 1));
  const Val is_nan = equal(exponent, kHighestExponent) & (fraction > 0);
  return where(is_nan, NAN, value) * where(is_negative, b.scalar(Type::Float, -1), 1);
}

Val bits_from_float(Val x) {
  Builder& b = x.builder();
  const Val starts = binade_starts(b);
  const Val magnitude = b.op(Op::Abs, {x});
  // A binary search, since no logarithm is exact.
  Val exponent = b.scalar(Type::Int32, 0);
  for (int step = 128; step > 0; step /= 2)
    exponent = where(magnitude < b.gather(starts, exponent + step), exponent, exponent + step);
  const Val significand = magnitude / b.gather(starts, max(exponent, 1));
  const Val fraction =
      where(equal(exponent, kHighestExponent), where(equal(x, x), b.scalar(Type::Float, 0), 0.5),
            significand - b.cast(exponent > 0, Type::Float));
  const Val bits = exponent * kFractionUnit + b.cast(fraction * kFractionUnit, Type::Int32);
  b.note("every NaN gets the same bits");
  return where((x < 0) | (1 / x < 0), bits + -0x1p31, bits);
}

void bit_cast(Builder& b) {
  const Val x = b.input(0);
  const Type to = ir::to_type(b.anchor().integer("to"));
  if (x.type() == to || (!ir::is_float(x.type()) && !ir::is_float(to))) return b.replace(b.cast(x, to));
  if (x.type() == Type::Float) return b.replace(b.cast(bits_from_float(x), to));
  if (to == Type::Float) return b.replace(float_from_bits(b.cast(x, Type::Int32)));
  decline("of the floats, trtmend takes only float32 apart");
}

}  // namespace

extern const Family casts{
    {Op::CastLike, "writes it as Cast", cast_like},
    {Op::BitCast, "works out the bits by arithmetic", bit_cast},
};

}  // namespace trtmend::forms
