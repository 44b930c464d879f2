// Expressions as a Python programmer would write them.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sym/scope.h"

namespace trtmend::sym {
namespace {

std::string operand(Expr e) {
  const bool is_simple = e.is_constant() || (e.atom() != nullptr && e.atom()->kind != Atom::Kind::FloorDiv);
  return is_simple ? to_string(e) : "(" + to_string(e) + ")";
}

std::string atom_text(const Atom& atom, bool is_factor) {
  switch (atom.kind) {
    case Atom::Kind::Symbol: return atom.scope->name(atom.symbol);
    case Atom::Kind::Min: return fmt::format("min({}, {})", to_string(atom.b), to_string(atom.a));
    case Atom::Kind::Max: return fmt::format("max({}, {})", to_string(atom.b), to_string(atom.a));
    case Atom::Kind::Truncate: return fmt::format("int({})", to_string(Real{0, atom.real}));
    case Atom::Kind::FloorDiv: break;
  }
  const std::string quotient = operand(atom.a) + "//" + operand(atom.b);
  return is_factor ? "(" + quotient + ")" : quotient;
}

}  // namespace

std::string to_string(Expr e) {
  std::string text;
  const auto append = [&](int64_t coefficient, const Monomial& factors) {
    text += text.empty() ? (coefficient < 0 ? "-" : "") : (coefficient < 0 ? " - " : " + ");
    const uint64_t magnitude = coefficient < 0 ? -static_cast<uint64_t>(coefficient) : coefficient;
    std::vector<std::string> parts;
    if (magnitude != 1 || factors.empty()) parts.push_back(std::to_string(magnitude));
    for (const Atom* atom : factors) parts.push_back(atom_text(*atom, coefficient != 1 || factors.size() > 1));
    text += fmt::to_string(fmt::join(parts, "*"));
  };
  for (auto term = e.terms().rbegin(); term != e.terms().rend(); ++term)
    append(term->coefficient, term->factors);
  if (e.offset() != 0 || text.empty()) append(e.offset(), {});
  return text;
}

std::string to_string(std::span<const Expr> list) {
  std::vector<std::string> parts;
  for (const Expr e : list) parts.push_back(to_string(e));
  return fmt::format("[{}]", fmt::join(parts, ", "));
}

std::string to_string(Real value) {
  if (value.is_constant()) return fmt::format("{:g}", value.constant);
  const RealNode& node = *value.node;
  const auto infix = [&](char sign) {
    return fmt::format("({} {} {})", to_string(node.a), sign, to_string(node.b));
  };
  switch (node.op) {
    case RealOp::FromInteger: return fmt::format("float({})", to_string(node.integer));
    case RealOp::Convert: return to_string(node.a);
    case RealOp::Add: return infix('+');
    case RealOp::Sub: return infix('-');
    case RealOp::Mul: return infix('*');
    case RealOp::Div: return infix('/');
    case RealOp::Min: return fmt::format("min({}, {})", to_string(node.a), to_string(node.b));
    case RealOp::Max: return fmt::format("max({}, {})", to_string(node.a), to_string(node.b));
    case RealOp::Floor: return fmt::format("floor({})", to_string(node.a));
    case RealOp::Ceil: return fmt::format("ceil({})", to_string(node.a));
    case RealOp::Round: return fmt::format("round({})", to_string(node.a));
    case RealOp::Sqrt: break;
  }
  return fmt::format("sqrt({})", to_string(node.a));
}

}  // namespace trtmend::sym
