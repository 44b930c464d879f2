// Arithmetic and tests on single elements.

#include <limits>

#include "forms/core/formulas.h"
#include "forms/core/indices.h"

namespace trtmend::forms {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// C's fmod: it has the sign of `x`.
Val truncated_remainder(Val x, Val y) {
  if (!ir::is_float(x.type())) return remainder(x, y);
  const Val dividend = unary(Op::Abs, widened(x));
  const Val divisor = unary(Op::Abs, widened(y));
  Val rest = dividend - unary(Op::Floor, dividend / divisor) * divisor;
  rest = where(rest < 0, rest + divisor, rest);      // The quotient was rounded up to a whole number.
  rest = where(dividend < divisor, dividend, rest);  // The divisor may be infinite.
  rest = x.builder().cast(rest, x.type());
  return where(x < 0, unary(Op::Neg, rest), rest);
}

void modulo(Builder& b) {
  const Val x = b.input(0);
  const Val y = b.input(1);
  const Val rest = truncated_remainder(x, y);
  const bool is_unsigned = ir::is_integer(x.type()) && !ir::is_signed(x.type());
  if (b.anchor().integer("fmod", 0) != 0 || is_unsigned) return b.replace(rest);
  const Val has_wrong_sign = y.fact().scalar() > 0 ? rest < 0 : ((rest < 0) & (y > 0)) | ((rest > 0) & (y < 0));
  b.replace(where(has_wrong_sign, rest + y, rest));
}

void round_to_even(Builder& b) {
  const Val below = unary(Op::Floor, b.input(0));
  const Val fraction = b.input(0) - below;
  const Val is_odd = unary(Op::Floor, below * 0.5) * 2 < below;
  b.replace(where((fraction > 0.5) | (equal(fraction, 0.5) & is_odd), below + 1, below));
}

void sign(Builder& b) {
  const Val x = b.input(0);
  const bool is_unsigned = ir::is_integer(x.type()) && !ir::is_signed(x.type());
  b.replace(where(x > 0, 1, is_unsigned ? x : where(x < 0, -1, x)));
}

void is_infinite(Builder& b) {
  const Val x = widened(b.input(0));
  const bool positive = b.anchor().integer("detect_positive", 1) != 0;
  const bool negative = b.anchor().integer("detect_negative", 1) != 0;
  if (positive && negative) return b.replace(equal(unary(Op::Abs, x), kInfinity));
  b.replace(positive ? equal(x, kInfinity) : negative ? equal(x, -kInfinity) : x < x);
}

void exclusive_or(Builder& b) { b.replace((b.input(0) | b.input(1)) & negate(b.input(0) & b.input(1))); }

void log1p(Builder& b) { b.replace(b.cast(log_of_one_plus(widened(b.input(0))), b.input(0).type())); }

void clip(Builder& b) {
  const Val raised = b.input(1) ? max(b.input(0), b.input(1)) : b.input(0);
  b.replace(b.input(2) ? min(raised, b.input(2)) : raised);
}

/// Outside training it does nothing.
void dropout(Builder& b) {
  const bool drops_nothing = b.input(1) && b.input(1).fact().reals() == std::vector{0.0};
  if (b.input(2) && b.input(2).fact().scalar() != 0 && !drops_nothing)
    decline("it may drop elements at random; export the model in evaluation mode");
  b.replace({b.input(0), b.anchor().output_is_used(1) ? b.full(Type::Bool, b.input(0).shape(), 1) : Val{}});
}

/// Near zero, the subtraction would cancel.
void exp_minus_one(Builder& b) {
  const Val x = widened(b.input(0));
  const Val half = x * 0.5;
  const Val near_zero = unary(Op::Sinh, half) * unary(Op::Exp, half) * 2;
  b.replace(b.cast(where(unary(Op::Abs, x) < 0.5, near_zero, unary(Op::Exp, x) - 1), b.input(0).type()));
}

}  // namespace

extern const Family elementwise{
    {Op::Mod, "writes it with Div, Mul and Sub", modulo},
    {Op::Round, "writes it with Floor and Where", round_to_even},
    {Op::Sign, "writes it with Where", sign},
    {Op::IsInf, "compares with infinity", is_infinite},
    {Op::IsNaN, "compares the input with itself",
     [](Builder& b) { b.replace(negate(equal(b.input(0), b.input(0)))); }},
    {Op::Clip, "writes it with Max and Min", clip},
    {Op::Dropout, "removes it, since it drops nothing", dropout},
    {Op::Xor, "writes it with And, Or and Not", exclusive_or},
    {Op::Log1p, "writes it with Log, and with Atanh near zero", log1p},
    {Op::Expm1, "writes it with Exp, and with Sinh near zero", exp_minus_one},
};

}  // namespace trtmend::forms
