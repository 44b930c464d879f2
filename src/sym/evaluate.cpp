#include "sym/evaluate.h"

#include <algorithm>
#include <cmath>

#include "sym/checked.h"
#include "sym/scope.h"

namespace trtmend::sym {
namespace {

std::optional<int64_t> evaluate_atom(const Atom& atom, const Assignment& values) {
  if (atom.kind == Atom::Kind::Symbol)
    return atom.symbol < std::ssize(values) ? values[atom.symbol] : std::nullopt;
  if (atom.kind == Atom::Kind::Truncate) {
    const auto real = evaluate(Real{0, atom.real}, values);
    return real && std::abs(*real) < 0x1p63 ? std::optional(static_cast<int64_t>(*real)) : std::nullopt;
  }
  const auto a = evaluate(atom.a, values);
  const auto b = evaluate(atom.b, values);
  if (!a || !b) return std::nullopt;
  if (atom.kind == Atom::Kind::Min) return std::min(*a, *b);
  if (atom.kind == Atom::Kind::Max) return std::max(*a, *b);
  if (*b == 0 || *a == Interval::kNoLower) return std::nullopt;
  return checked::floor_div(*a, *b);
}

Interval atom_within(const Atom& atom, std::span<const Interval> ranges) {
  switch (atom.kind) {
    case Atom::Kind::Symbol:
      return atom.symbol < std::ssize(ranges) ? ranges[atom.symbol] : atom.bounds.interval;
    case Atom::Kind::FloorDiv: return floor_div(bounds_within(atom.a, ranges), bounds_within(atom.b, ranges));
    case Atom::Kind::Min: return min(bounds_within(atom.a, ranges), bounds_within(atom.b, ranges));
    case Atom::Kind::Max: return max(bounds_within(atom.a, ranges), bounds_within(atom.b, ranges));
    case Atom::Kind::Truncate: break;
  }
  return atom.bounds.interval;
}

void add_symbols(Expr e, std::set<int>& symbols);

void add_symbols(const RealNode* node, std::set<int>& symbols) {
  if (node == nullptr) return;
  add_symbols(node->integer, symbols);
  add_symbols(node->a.node, symbols);
  add_symbols(node->b.node, symbols);
}

void add_symbols(Expr e, std::set<int>& symbols) {
  for (const Term& term : e.terms()) {
    for (const Atom* atom : term.factors) {
      if (atom->kind == Atom::Kind::Symbol) symbols.insert(atom->symbol);
      add_symbols(atom->a, symbols);
      add_symbols(atom->b, symbols);
      add_symbols(atom->real, symbols);
    }
  }
}

}  // namespace

std::optional<int64_t> evaluate(Expr e, const Assignment& values) {
  int64_t total = e.offset();
  for (const Term& term : e.terms()) {
    int64_t product = term.coefficient;
    for (const Atom* factor : term.factors) {
      const auto value = evaluate_atom(*factor, values);
      if (!value || __builtin_mul_overflow(product, *value, &product)) return std::nullopt;
    }
    if (__builtin_add_overflow(total, product, &total)) return std::nullopt;
  }
  return total;
}

std::optional<double> evaluate(Real r, const Assignment& values) {
  if (r.is_constant()) return r.constant;
  const RealNode& node = *r.node;
  if (node.op == RealOp::FromInteger) {
    const auto integer = evaluate(node.integer, values);
    return integer ? std::optional(from_integer(*integer, node.precision).constant) : std::nullopt;
  }
  const auto a = evaluate(node.a, values);
  const auto b = evaluate(node.b, values);
  return a && b ? std::optional(compute(node.op, node.precision, *a, *b)) : std::nullopt;
}

std::optional<std::vector<int64_t>> evaluate(std::span<const Expr> list, const Assignment& values) {
  std::vector<int64_t> result;
  for (const Expr e : list) {
    const auto value = evaluate(e, values);
    if (!value) return std::nullopt;
    result.push_back(*value);
  }
  return result;
}

Interval bounds_within(Expr e, std::span<const Interval> ranges) {
  Interval total = Interval::exactly(e.offset());
  for (const Term& term : e.terms()) {
    Interval product = Interval::exactly(term.coefficient);
    for (const Atom* factor : term.factors) product = product * atom_within(*factor, ranges);
    total = total + product;
  }
  return intersect(total, bounds(e));
}

std::set<int> symbols_of(Expr e) {
  std::set<int> symbols;
  add_symbols(e, symbols);
  return symbols;
}

}  // namespace trtmend::sym
