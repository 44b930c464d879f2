#include "sym/real.h"

#include <algorithm>
#include <cmath>

#include "sym/checked.h"
#include "sym/scope.h"

namespace trtmend::sym {
namespace {

/// A Real as a fraction of integers.
struct Ratio {
  Expr numerator;
  int64_t denominator = 1;
  /// Whether the float is the fraction itself. If not it is the nearest float, which has the same floor and
  /// ceiling but must not be computed with.
  bool exact = true;
};

/// Floats hold integers exactly up to 2^24. A numerator is taken to stay below that when it is a sum of small
/// multiples of dimensions; a volume or a value from the data may well not.
bool is_small(Expr e) {
  constexpr int64_t kSmall = 64;
  const auto is_small_term = [](const Term& term) {
    return term.factors.size() == 1 && std::abs(term.coefficient) <= kSmall;
  };
  return std::abs(e.offset()) < (1 << 20) && std::ranges::all_of(e.terms(), is_small_term) &&
         bounds(e).has_lower() != bounds(e).has_upper();
}

std::optional<Ratio> ratio_of_constant(double value) {
  for (int64_t denominator = 1; denominator <= 64; denominator *= 2) {
    const double scaled = value * static_cast<double>(denominator);
    if (scaled == std::floor(scaled) && std::abs(scaled) < 0x1p24)
      return Ratio{checked::truncate(scaled), denominator};
  }
  return std::nullopt;
}

std::optional<Ratio> combine(RealOp op, const Ratio& a, const Ratio& b) {
  const Expr x = a.numerator * b.denominator;
  const Expr y = b.numerator * a.denominator;
  const int64_t common = checked::multiply(a.denominator, b.denominator);
  switch (op) {
    case RealOp::Add: return Ratio{x + y, common};
    case RealOp::Sub: return Ratio{x - y, common};
    case RealOp::Min: return Ratio{min(x, y), common};
    case RealOp::Max: return Ratio{max(x, y), common};
    case RealOp::Mul: return Ratio{a.numerator * b.numerator, common};
    case RealOp::Div:
      if (!y.is_constant() || y.offset() <= 0) return std::nullopt;
      if (const auto quotient = exact_div(x, y)) return Ratio{*quotient};
      return Ratio{x, y.offset(), (y.offset() & (y.offset() - 1)) == 0};
    default: return std::nullopt;
  }
}

std::optional<Ratio> ratio_of(Real value) {
  if (value.is_constant()) return ratio_of_constant(value.constant);
  const RealNode& node = *value.node;
  const auto if_small = [](std::optional<Ratio> ratio) {
    const Interval range = ratio ? bounds(ratio->numerator) : Interval{};
    const bool is_bounded = range.lo > -(1 << 24) && range.hi < (1 << 24);
    return ratio && (is_bounded || is_small(ratio->numerator)) ? ratio : std::nullopt;
  };
  if (node.op == RealOp::FromInteger) return if_small(Ratio{node.integer});
  const auto a = ratio_of(node.a);
  if (!a) return std::nullopt;
  if (node.op == RealOp::Convert) return a;
  if (node.op == RealOp::Floor) return Ratio{floor_div(a->numerator, a->denominator)};
  if (node.op == RealOp::Ceil) return Ratio{ceil_div(a->numerator, a->denominator)};
  const auto b = ratio_of(node.b);
  return a->exact && b && b->exact ? if_small(combine(node.op, *a, *b)) : std::nullopt;
}

double compute_in_double(RealOp op, double a, double b) {
  switch (op) {
    case RealOp::FromInteger:
    case RealOp::Convert: return a;
    case RealOp::Add: return a + b;
    case RealOp::Sub: return a - b;
    case RealOp::Mul: return a * b;
    case RealOp::Div: return a / b;
    case RealOp::Min: return std::isnan(b) ? b : std::min(a, b);
    case RealOp::Max: return std::isnan(b) ? b : std::max(a, b);
    case RealOp::Floor: return std::floor(a);
    case RealOp::Ceil: return std::ceil(a);
    case RealOp::Round: return std::nearbyint(a);
    case RealOp::Sqrt: return std::sqrt(a);
  }
  return a;
}

}  // namespace

double compute(RealOp op, Precision precision, double a, double b) {
  // For these operations, rounding the double result once more gives the float result.
  const double result = compute_in_double(op, a, b);
  return precision == Precision::Single ? static_cast<float>(result) : result;
}

Real from_integer(Expr value, Precision precision) {
  if (value.is_constant()) return {compute(RealOp::Convert, precision, static_cast<double>(value.offset()))};
  return scope_of(value).intern(RealNode{.op = RealOp::FromInteger, .precision = precision, .integer = value});
}

Real apply(RealOp op, Precision precision, Real a, Real b) {
  if (a.is_constant() && b.is_constant()) return {compute(op, precision, a.constant, b.constant)};
  if (op == RealOp::Convert && a.node->precision == precision) return a;
  return (a.is_constant() ? b : a)
      .node->scope->intern(RealNode{.op = op, .precision = precision, .a = a, .b = b});
}

Expr truncate(Real value) {
  if (value.is_constant()) return checked::truncate(value.constant);
  if (const auto ratio = ratio_of(value)) return truncating_div(ratio->numerator, ratio->denominator);
  return value.node->scope->intern(Atom::Kind::Truncate, 0, 0, value.node);
}

std::optional<Expr> as_integer(Real value) {
  const auto ratio = ratio_of(value);
  return ratio ? exact_div(ratio->numerator, ratio->denominator) : std::nullopt;
}

}  // namespace trtmend::sym
