// Sums and products.

#include <algorithm>

#include "sym/checked.h"
#include "sym/scope.h"

namespace trtmend::sym {
namespace {

/// Sorts the terms, adds like ones and drops zeros.
Expr collect(Scope& scope, int64_t offset, std::vector<Term> terms) {
  std::ranges::sort(terms, precedes, &Term::factors);
  std::vector<Term> collected;
  for (Term& term : terms) {
    if (!collected.empty() && collected.back().factors == term.factors) {
      collected.back().coefficient = checked::add(collected.back().coefficient, term.coefficient);
    } else {
      collected.push_back(std::move(term));
    }
    if (collected.back().coefficient == 0) collected.pop_back();
  }
  return scope.intern(offset, std::move(collected));
}

}  // namespace

std::span<const Term> Expr::terms() const { return is_constant() ? std::span<const Term>{} : sum_->terms; }
unsigned Expr::tags() const { return is_constant() ? 0 : sum_->summary.tags; }
int Expr::newest_symbol() const { return is_constant() ? -1 : sum_->summary.newest_symbol; }

const Atom* Expr::atom() const {
  if (offset_ != 0 || terms().size() != 1) return nullptr;
  const Term& term = terms().front();
  return term.coefficient == 1 && term.factors.size() == 1 ? term.factors.front() : nullptr;
}

Expr operator+(Expr a, Expr b) {
  const int64_t offset = checked::add(a.offset(), b.offset());
  if (a.is_constant() || b.is_constant()) return {offset, a.is_constant() ? b.sum() : a.sum()};
  std::vector<Term> terms = a.sum()->terms;
  terms.insert(terms.end(), b.terms().begin(), b.terms().end());
  return collect(scope_of(a), offset, std::move(terms));
}

Expr operator-(Expr a) { return a * -1; }

Expr operator-(Expr a, Expr b) {
  if (a.sum() == b.sum()) return checked::add(a.offset(), checked::multiply(b.offset(), -1));
  return a + -b;
}

Expr operator*(Expr a, Expr b) {
  if (a == 1) return b;
  if (b == 1) return a;
  const int64_t offset = checked::multiply(a.offset(), b.offset());
  if (a.is_constant() && b.is_constant()) return offset;
  if (a.terms().size() * b.terms().size() > Scope::kMaxSize) decline("a product of sizes has too many terms");

  std::vector<Term> terms;
  for (const auto& [scaled, by] : {std::pair{a, b.offset()}, std::pair{b, a.offset()}}) {
    if (by == 0) continue;
    for (const Term& term : scaled.terms())
      terms.push_back({term.factors, checked::multiply(term.coefficient, by)});
  }
  for (const Term& x : a.terms()) {
    for (const Term& y : b.terms()) {
      Term& term = terms.emplace_back(Term{{}, checked::multiply(x.coefficient, y.coefficient)});
      std::ranges::merge(x.factors, y.factors, std::back_inserter(term.factors), {}, &Atom::id, &Atom::id);
    }
  }
  return collect(scope_of(a, b), offset, std::move(terms));
}

Expr product(std::span<const Expr> factors) {
  Expr result = 1;
  for (const Expr factor : factors) result = result * factor;
  return result;
}

}  // namespace trtmend::sym
