// Minima and maxima, and the comparisons built from them.

#include <algorithm>

#include "sym/scope.h"

namespace trtmend::sym {
namespace {

/// A constant comes first; otherwise the older sum.
Expr intern_ordered(Atom::Kind kind, Expr a, Expr b) {
  const auto key = [](Expr e) { return e.is_constant() ? -1 : e.sum()->id; };
  if (key(b) < key(a)) std::swap(a, b);
  // min(a + 1, b + 1) is min(a, b) + 1. Far-out constants stay put: moving them could overflow.
  constexpr int64_t kNear = int64_t{1} << 30;
  const int64_t shift = std::abs(a.offset() / 2) < kNear && std::abs(b.offset() / 2) < kNear ? b.offset() : 0;
  return scope_of(a, b).intern(kind, a - shift, b - shift) + shift;
}

}  // namespace

Expr min(Expr a, Expr b) {
  if (proves_at_most(a, b)) return a;
  if (proves_at_most(b, a)) return b;
  return intern_ordered(Atom::Kind::Min, a, b);
}

Expr max(Expr a, Expr b) {
  if (proves_at_most(a, b)) return b;
  if (proves_at_most(b, a)) return a;
  return intern_ordered(Atom::Kind::Max, a, b);
}

Expr clamp(Expr value, Expr lo, Expr hi) { return min(max(value, lo), hi); }

Expr abs(Expr a) { return max(a, -a); }

Expr less(Expr a, Expr b) {
  if (proves_less(a, b)) return 1;
  if (proves_at_most(b, a)) return 0;
  return clamp(b - a, 0, 1);
}

Expr equal(Expr a, Expr b) {
  if (a == b) return 1;
  if (proves_different(a, b)) return 0;
  return 1 - min(abs(a - b), 1);
}

Expr select(Expr condition, Expr if_true, Expr if_false) {
  if (condition.is_constant()) return condition == 0 ? if_false : if_true;
  return if_false + condition * (if_true - if_false);
}

}  // namespace trtmend::sym
