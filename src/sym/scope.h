#pragma once

#include <deque>
#include <map>
#include <string>
#include <tuple>
#include <unordered_map>

#include "sym/expr.h"
#include "sym/real.h"

namespace trtmend::sym {

/// Owns symbols, every expression built from them, and what is assumed of them.
class Scope {
 public:
  /// Atoms in one expression's tree. The largest in any real model seen has a few hundred.
  static constexpr int kMaxSize = 1000;

  Scope() = default;
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  /// `tags` are the caller's own bits; an expression reports the union of its symbols'.
  Expr symbol(std::string name, Interval range, unsigned tags = 0);
  int symbol_count() const { return static_cast<int>(symbols_.size()); }
  const std::string& name(int symbol) const { return symbols_[symbol].name; }
  void rename(int symbol, std::string name) { symbols_[symbol].name = std::move(name); }
  Interval range(int symbol) const { return symbols_[symbol].atom->bounds.interval; }

  /// From now on, simplify as if `e >= bound`. Ignored where that is provably false.
  void assume_at_least(Expr e, int64_t bound);
  int epoch() const { return epoch_; }

  // For the algebra itself: these intern what they are given and simplify nothing.
  Expr intern(int64_t offset, std::vector<Term> terms);
  Expr intern(Atom::Kind kind, Expr a, Expr b, const RealNode* real = nullptr);
  Real intern(const RealNode& node);

 private:
  struct Symbol {
    std::string name;
    const Atom* atom;
  };
  struct TermsHash {
    size_t operator()(const std::vector<Term>& terms) const;
  };
  using ExprKey = std::pair<int64_t, const Sum*>;
  using RealKey = std::pair<uint64_t, const RealNode*>;

  Expr lone(const Atom& atom) { return intern(0, {Term{{&atom}, 1}}); }
  Atom& add(Atom atom);

  std::vector<Symbol> symbols_;
  std::deque<Atom> atoms_;
  std::unordered_map<std::vector<Term>, Sum, TermsHash> sums_;
  std::map<std::tuple<Atom::Kind, ExprKey, ExprKey, const RealNode*>, const Atom*> compound_atoms_;
  std::map<std::tuple<RealOp, Precision, RealKey, RealKey, ExprKey>, RealNode> reals_;
  int epoch_ = 0;
};

/// The scope of whichever operand is not a constant.
Scope& scope_of(Expr a, Expr b = 0);

/// The order of a sum's terms: by degree, then by the newest atom. Multiplying both by an atom keeps it.
bool precedes(const Monomial& a, const Monomial& b);

}  // namespace trtmend::sym
