#include "sym/scope.h"

#include <algorithm>
#include <bit>

#include "sym/checked.h"

namespace trtmend::sym {
namespace {

Summary summary_of(Expr e) { return e.is_constant() ? Summary{} : e.sum()->summary; }
Summary summary_of(Real r) { return r.is_constant() ? Summary{} : r.node->summary; }

void limit_size(const Summary& summary) {
  if (summary.size > Scope::kMaxSize) decline("a size's formula has over {} parts", Scope::kMaxSize);
}

}  // namespace

void Summary::include(const Summary& part) {
  tags |= part.tags;
  newest_symbol = std::max(newest_symbol, part.newest_symbol);
  size += part.size;
}

Scope& scope_of(Expr a, Expr b) { return *(a.is_constant() ? b : a).sum()->scope; }

bool precedes(const Monomial& a, const Monomial& b) {
  if (a.size() != b.size()) return a.size() > b.size();
  return std::lexicographical_compare(a.rbegin(), a.rend(), b.rbegin(), b.rend(),
                                      [](const Atom* x, const Atom* y) { return x->id > y->id; });
}

size_t Scope::TermsHash::operator()(const std::vector<Term>& terms) const {
  constexpr size_t kPrime = 1099511628211U;
  size_t hash = 0;
  for (const Term& term : terms) {
    hash = (hash ^ static_cast<size_t>(term.coefficient)) * kPrime;
    for (const Atom* factor : term.factors) hash = (hash + static_cast<size_t>(factor->id)) * kPrime;
  }
  return hash;
}

Atom& Scope::add(Atom atom) {
  atom.id = static_cast<int>(atoms_.size());
  atom.scope = this;
  return atoms_.emplace_back(atom);
}

Expr Scope::symbol(std::string name, Interval range, unsigned tags) {
  const int index = symbol_count();
  const Atom& atom =
      add({.kind = Atom::Kind::Symbol, .symbol = index, .summary = {tags, index, 1}, .bounds = {range}});
  symbols_.push_back({std::move(name), &atom});
  return lone(atom);
}

Expr Scope::intern(int64_t offset, std::vector<Term> terms) {
  if (terms.empty()) return offset;
  if (const auto known = sums_.find(terms); known != sums_.end()) return {offset, &known->second};
  Sum sum{.terms = terms, .id = static_cast<int>(sums_.size()), .scope = this};
  for (const Term& term : terms) {
    if (term.coefficient == INT64_MIN) checked::overflow();  // It has no magnitude, which a gcd needs.
    for (const Atom* factor : term.factors) sum.summary.include(factor->summary);
  }
  limit_size(sum.summary);
  return {offset, &sums_.emplace(std::move(terms), std::move(sum)).first->second};
}

Expr Scope::intern(Atom::Kind kind, Expr a, Expr b, const RealNode* real) {
  const Atom*& slot = compound_atoms_[{kind, {a.offset(), a.sum()}, {b.offset(), b.sum()}, real}];
  if (slot == nullptr) {
    Summary summary{.size = 1};
    for (const Summary& part : {summary_of(a), summary_of(b), summary_of(Real{0, real})}) summary.include(part);
    slot = &add({.kind = kind, .a = a, .b = b, .real = real, .summary = summary});
  }
  return lone(*slot);
}

Real Scope::intern(const RealNode& node) {
  const auto key = [](Real r) { return RealKey{std::bit_cast<uint64_t>(r.constant), r.node}; };
  RealNode owned = node;
  owned.scope = this;
  owned.summary = {.size = 1};
  for (const Summary& part : {summary_of(node.a), summary_of(node.b), summary_of(node.integer)}) {
    owned.summary.include(part);
  }
  limit_size(owned.summary);
  const ExprKey integer{node.integer.offset(), node.integer.sum()};
  return {
      0,
      &reals_.try_emplace({node.op, node.precision, key(node.a), key(node.b), integer}, owned).first->second};
}

void Scope::assume_at_least(Expr e, int64_t bound) {
  if (e.is_constant() || lower_bound(e) >= bound || bounds(e).hi < bound) return;
  const int64_t least = checked::add(bound, checked::multiply(e.offset(), -1));
  Sum& sum = sums_.at(e.sum()->terms);
  sum.assumed.lo = least;
  ++epoch_;

  // Hand the bound down to the one atom, and so to every other expression that has it.
  const Term& term = sum.terms.front();
  if (sum.terms.size() != 1 || term.factors.size() != 1 || term.coefficient < 0) return;
  const Atom& atom = *term.factors.front();
  const int64_t atom_least = checked::ceil_div(least, term.coefficient);
  atom.bounds.interval.lo = std::max(atom.bounds.interval.lo, atom_least);
  if (atom.kind == Atom::Kind::FloorDiv && atom.b.is_constant()) {
    assume_at_least(atom.a, checked::multiply(atom_least, atom.b.offset()));
  } else if (atom.kind == Atom::Kind::Min) {
    assume_at_least(atom.a, atom_least);
    assume_at_least(atom.b, atom_least);
  } else if (atom.kind == Atom::Kind::Max && proves_less(atom.a, atom_least)) {
    assume_at_least(atom.b, atom_least);
  }
}

}  // namespace trtmend::sym
