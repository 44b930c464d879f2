// Bounds and the proofs that rest on them. Interval arithmetic forgets that two terms share a symbol, so it is
// only the start: the prover then eliminates the newest atom, replacing it by something it is known to lie
// above or below, and asks again.

#include <algorithm>
#include <numeric>

#include "sym/checked.h"
#include "sym/scope.h"

namespace trtmend::sym {
namespace {

using Wide = __int128;

bool is_non_negative(Real r) {
  if (r.is_constant()) return r.constant >= 0;
  const RealNode& node = *r.node;
  if (node.op == RealOp::FromInteger) return lower_bound(node.integer) >= 0;
  return node.op != RealOp::Sub && is_non_negative(node.a) && is_non_negative(node.b);
}

Interval atom_bounds(const Atom& atom) {
  CachedBounds& cache = atom.bounds;
  if (cache.epoch == atom.scope->epoch()) return cache.interval;
  cache.epoch = atom.scope->epoch();
  Interval derived;
  switch (atom.kind) {
    case Atom::Kind::Symbol: break;
    case Atom::Kind::FloorDiv: derived = floor_div(bounds(atom.a), bounds(atom.b)); break;
    case Atom::Kind::Min: derived = min(bounds(atom.a), bounds(atom.b)); break;
    case Atom::Kind::Max:
      derived = max(bounds(atom.a), bounds(atom.b));
      if (atom.a.sum() != nullptr && lower_bound(atom.a + atom.b) >= 0)
        derived.lo = std::max<int64_t>(derived.lo, 0);
      break;
    case Atom::Kind::Truncate:
      derived = is_non_negative({0, atom.real}) ? Interval::at_least(0) : Interval{};
      break;
  }
  return cache.interval = intersect(cache.interval, derived);
}

Interval termwise_bounds(const Sum& sum) {
  Interval total = Interval::exactly(0);
  for (const Term& term : sum.terms) {
    Interval product = Interval::exactly(term.coefficient);
    for (const Atom* factor : term.factors) product = product * atom_bounds(*factor);
    total = total + product;
  }
  return intersect(total, sum.assumed);
}

class Prover {
 public:
  int64_t lower(Expr e) {
    if (e.is_constant()) return e.offset();
    return (Interval::at_least(lower(*e.sum())) + Interval::exactly(e.offset())).lo;
  }

 private:
  int64_t lower(const Sum& sum) {
    CachedBounds& cache = sum.lower;
    if (cache.epoch == sum.scope->epoch()) return cache.interval.lo;
    int64_t best = std::max(cache.interval.lo, termwise_bounds(sum).lo);
    if (sum.terms.size() > 1 && fuel_ > 0) {
      --fuel_;
      best = std::max(best, eliminate_newest_atom(sum));
    }
    cache = {Interval::at_least(best), sum.scope->epoch()};
    return best;
  }

  int64_t eliminate_newest_atom(const Sum& sum) {
    const Atom* newest = sum.terms.front().factors.back();
    bool is_linear_in_symbols = true;
    for (const Term& term : sum.terms) {
      if (term.factors.back()->id > newest->id) newest = term.factors.back();
      is_linear_in_symbols &= term.factors.size() == 1 && term.factors.front()->kind == Atom::Kind::Symbol;
    }
    if (is_linear_in_symbols) return Interval::kNoLower;  // Intervals are already exact.
    try {
      // sum = newest * slope + rest
      std::vector<Term> with_newest;
      std::ranges::copy_if(sum.terms, std::back_inserter(with_newest),
                           [&](const Term& term) { return term.factors.back() == newest; });
      const Expr part = sum.scope->intern(0, std::move(with_newest));
      const Expr slope = floor_div(part, sum.scope->intern(0, {Term{{newest}, 1}}));
      const Expr rest = Expr(0, &sum) - part;
      if (lower(slope) >= 0) return substitute(*newest, slope, rest, true);
      if (lower(-slope) >= 0) return substitute(*newest, slope, rest, false);
      return Interval::kNoLower;
    } catch (const Declined&) {
      return Interval::kNoLower;
    }
  }

  /// A lower bound of atom * slope + rest, which grows with the atom if `rising` and otherwise shrinks.
  int64_t substitute(const Atom& atom, Expr slope, Expr rest, bool rising) {
    const auto at = [&](Expr value) { return lower(value * slope + rest); };
    int64_t best = Interval::kNoLower;
    if (atom.kind == Atom::Kind::Min || atom.kind == Atom::Kind::Max) {
      const bool either_will_do = (atom.kind == Atom::Kind::Max) == rising;
      const int64_t first = at(atom.a);
      best = either_will_do ? std::max(first, at(atom.b)) : std::min(first, at(atom.b));
    } else if (atom.kind == Atom::Kind::FloorDiv && lower(atom.b) >= 1) {
      // b * (a / b) lies in [a - b + 1, a].
      const Expr multiple = rising ? atom.a - atom.b + 1 : atom.a;
      if (const auto per_multiple = exact_div(slope, atom.b)) {
        best = lower(multiple * *per_multiple + rest);
      } else if (atom.b.is_constant()) {
        const int64_t scaled = lower(multiple * slope + rest * atom.b);
        if (scaled != Interval::kNoLower) best = checked::ceil_div(scaled, atom.b.offset());
      }
    }
    const Interval range = atom_bounds(atom);
    if (rising ? range.has_lower() : range.has_upper()) best = std::max(best, at(rising ? range.lo : range.hi));
    return best;
  }

  int fuel_ = 48;  // Each Min or Max doubles the cases.
};

bool proves_gap(Expr a, Expr b, int64_t gap) {
  if (a.sum() == b.sum()) return Wide{b.offset()} - a.offset() >= gap;
  // Against a constant there is no need to subtract, which could overflow: exporters write "the end" as 2^63-1.
  if (a.is_constant()) return Wide{lower_bound(b)} - a.offset() >= gap;
  if (b.is_constant()) return Wide{b.offset()} - bounds(a).hi >= gap;
  return lower_bound(b - a) >= gap;
}

}  // namespace

int64_t lower_bound(Expr e) { return Prover().lower(e); }

Interval bounds(Expr e) {
  if (e.is_constant()) return Interval::exactly(e.offset());
  const Interval negated = Interval::at_least(lower_bound(-Expr(0, e.sum())));
  return {lower_bound(e), (negated * Interval::exactly(-1) + Interval::exactly(e.offset())).hi};
}

bool proves_at_most(Expr a, Expr b) { return proves_gap(a, b, 0); }
bool proves_less(Expr a, Expr b) { return proves_gap(a, b, 1); }

bool proves_different(Expr a, Expr b) {
  if (proves_less(a, b) || proves_less(b, a)) return true;
  if (a.sum() == b.sum()) return false;
  // 2x is never 2y + 1.
  const Expr difference = Expr(0, a.sum()) - Expr(0, b.sum());
  int64_t step = 0;
  for (const Term& term : difference.terms()) step = std::gcd(step, term.coefficient);
  return (Wide{a.offset()} - b.offset()) % step != 0;
}

}  // namespace trtmend::sym
