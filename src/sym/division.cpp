// Quotients and remainders. There is no remainder atom: x mod c is x - c*(x/c), so that padding a size to a
// multiple of c gives a form that is visibly divisible by c.

#include <algorithm>
#include <numeric>

#include "sym/checked.h"
#include "sym/scope.h"

namespace trtmend::sym {
namespace {

/// a / divisor, for a constant divisor of 2 or more.
Expr floor_div_by_constant(Expr a, int64_t divisor) {
  Scope& scope = scope_of(a);

  // Whole multiples of the divisor leave the quotient.
  std::vector<Term> whole_terms;
  std::vector<Term> rest_terms;
  int64_t common = divisor;
  for (const Term& term : a.terms()) {
    if (term.coefficient % divisor == 0) {
      whole_terms.push_back({term.factors, term.coefficient / divisor});
    } else {
      rest_terms.push_back(term);
      common = std::gcd(common, term.coefficient % divisor);
    }
  }
  const int64_t whole_offset = checked::floor_div(a.offset(), divisor);
  const Expr whole = scope.intern(whole_offset, std::move(whole_terms));
  if (rest_terms.empty()) return whole;
  for (Term& term : rest_terms) term.coefficient /= common;
  const int64_t rest_offset = a.offset() % divisor + (a.offset() % divisor < 0 ? divisor : 0);
  const Expr rest = scope.intern(rest_offset / common, std::move(rest_terms));
  divisor /= common;

  const Term& first = rest.terms().front();
  if (first.coefficient < 0) return whole - floor_div(-rest + (divisor - 1), divisor);

  // (x/c + y) / d = (x + c*y) / (c*d), so a chain of strided convolutions stays one quotient.
  const Atom& inner = *first.factors.front();
  if (first.coefficient == 1 && first.factors.size() == 1 && inner.kind == Atom::Kind::FloorDiv &&
      inner.b.is_constant()) {
    const Expr others = rest - scope.intern(0, {first});
    return whole + floor_div(inner.a + inner.b * others, inner.b * divisor);
  }

  const Interval range = floor_div(bounds(rest), Interval::exactly(divisor));
  if (range.lo == range.hi) return whole + range.lo;
  return whole + scope.intern(Atom::Kind::FloorDiv, rest, divisor);
}

}  // namespace

std::optional<Expr> exact_div(Expr a, Expr b) {
  if (b == 0) return std::nullopt;
  if (a == b) return 1;
  const auto leading = [](Expr e) { return e.is_constant() ? Term{{}, e.offset()} : e.terms().front(); };
  const Term divisor = leading(b);
  Expr quotient = 0;
  // Long division. Each step removes the remainder's leading term, so it ends.
  while (a != 0) {
    const Term top = leading(a);
    const int64_t coefficient = checked::floor_div(top.coefficient, divisor.coefficient);
    if (checked::multiply(coefficient, divisor.coefficient) != top.coefficient ||
        !std::ranges::includes(top.factors, divisor.factors, {}, &Atom::id, &Atom::id)) {
      return std::nullopt;
    }
    Monomial factors;
    std::ranges::set_difference(top.factors, divisor.factors, std::back_inserter(factors), {}, &Atom::id,
                                &Atom::id);
    const Expr step = factors.empty() ? Expr(coefficient) : scope_of(a).intern(0, {Term{factors, coefficient}});
    quotient = quotient + step;
    a = a - step * b;
  }
  return quotient;
}

Expr floor_div(Expr a, Expr b) {
  if (b == 1) return a;
  if (b == 0 || (a.is_constant() && b.is_constant())) return checked::floor_div(a.offset(), b.offset());
  if (b.is_constant()) return b.offset() < 0 ? floor_div(-a, -b) : floor_div_by_constant(a, b.offset());
  if (const auto quotient = exact_div(a, b)) return *quotient;

  // (a*p) / (c*p) = a / c
  if (b.offset() == INT64_MIN) checked::overflow();
  int64_t content = b.offset();
  for (const Term& term : b.terms()) content = std::gcd(content, term.coefficient);
  if (const auto reduced = exact_div(a, floor_div(b, content))) return floor_div(*reduced, content);
  for (const Atom* factor : b.terms().front().factors) {
    const Expr common = scope_of(b).intern(0, {Term{{factor}, 1}});
    const auto top = exact_div(a, common);
    const auto bottom = exact_div(b, common);
    if (top && bottom) return floor_div(*top, *bottom);
  }
  if (lower_bound(a) >= 0 && proves_less(a, b)) return 0;
  return scope_of(b).intern(Atom::Kind::FloorDiv, a, b);
}

Expr ceil_div(Expr a, Expr b) { return lower_bound(b) >= 0 ? floor_div(a + b - 1, b) : -floor_div(-a, b); }

Expr truncating_div(Expr a, Expr b) {
  if (const auto quotient = exact_div(a, b)) return *quotient;
  if (lower_bound(b) >= 0) return floor_div(max(a, 0), b) - floor_div(max(-a, 0), b);
  return truncating_div(a, abs(b)) * clamp(b, -1, 1);
}

Expr mod(Expr a, Expr b) { return a - b * floor_div(a, b); }

}  // namespace trtmend::sym
