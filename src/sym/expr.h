#pragma once

// Integer expressions over named symbols, in a canonical form: a polynomial whose variables ("atoms") are
// symbols, floor quotients, minima, maxima and truncated floats. Expressions are interned in their symbols'
// Scope, so they are two words to copy and compare. Any operation may throw Declined: on overflow, on division
// by zero, or when its result would be too large to be of use.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sym/interval.h"

namespace trtmend::sym {

class Scope;
struct Atom;
struct RealNode;
struct Sum;

/// A product of atoms, oldest first.
using Monomial = std::vector<const Atom*>;

struct Term {
  Monomial factors;
  int64_t coefficient;
  bool operator==(const Term&) const = default;
};

class Expr {
 public:
  Expr(int64_t constant = 0) : offset_(constant) {}  // NOLINT(google-explicit-constructor)
  Expr(int64_t offset, const Sum* sum) : offset_(offset), sum_(sum) {}

  bool is_constant() const { return sum_ == nullptr; }
  std::optional<int64_t> constant() const { return is_constant() ? std::optional(offset_) : std::nullopt; }
  int64_t offset() const { return offset_; }
  const Sum* sum() const { return sum_; }
  std::span<const Term> terms() const;
  /// The atom, if the expression is nothing more.
  const Atom* atom() const;
  /// The union of its symbols' tags.
  unsigned tags() const;
  /// The highest symbol index in it; -1 for a constant.
  int newest_symbol() const;

  /// True means equal for all values. False means only that the forms differ.
  bool operator==(const Expr&) const = default;

 private:
  int64_t offset_;
  const Sum* sum_ = nullptr;
};

/// What an expression inherits from its parts.
struct Summary {
  unsigned tags = 0;
  int newest_symbol = -1;
  int size = 0;  ///< Atoms in its tree, counting repeats.
  void include(const Summary& part);
};

/// The best bounds known, and how many of the scope's assumptions went into them.
struct CachedBounds {
  Interval interval;
  int epoch = -1;
};

struct Atom {
  enum class Kind { Symbol, FloorDiv, Min, Max, Truncate };
  Kind kind;
  Expr a, b;
  const RealNode* real = nullptr;  ///< For Truncate.
  int symbol = -1;                 ///< For Symbol: its index in the scope.
  int id = 0;
  Scope* scope = nullptr;
  Summary summary;
  mutable CachedBounds bounds;
};

struct Sum {
  std::vector<Term> terms;  ///< Highest monomial first; never empty.
  int id = 0;
  Scope* scope = nullptr;
  Summary summary;
  Interval assumed;
  mutable CachedBounds lower;
};

Expr operator+(Expr a, Expr b);
Expr operator-(Expr a, Expr b);
Expr operator-(Expr a);
Expr operator*(Expr a, Expr b);
Expr product(std::span<const Expr> factors);

Expr floor_div(Expr a, Expr b);
Expr ceil_div(Expr a, Expr b);
/// Rounds toward zero, as C and ONNX's integer Div do.
Expr truncating_div(Expr a, Expr b);
/// Has the divisor's sign.
Expr mod(Expr a, Expr b);
/// The polynomial q with a = q * b, if there is one.
std::optional<Expr> exact_div(Expr a, Expr b);

Expr min(Expr a, Expr b);
Expr max(Expr a, Expr b);
Expr clamp(Expr value, Expr lo, Expr hi);
Expr abs(Expr a);

// Truth values are the integers 0 and 1.
Expr less(Expr a, Expr b);
Expr equal(Expr a, Expr b);
Expr select(Expr condition, Expr if_true, Expr if_false);

/// Bounds for every value that the symbols may take. Tighter than interval arithmetic: x - 4*(x/4) is in [0,
/// 3].
Interval bounds(Expr e);
int64_t lower_bound(Expr e);

// "Not proved" is not "false".
bool proves_at_most(Expr a, Expr b);
bool proves_less(Expr a, Expr b);
bool proves_different(Expr a, Expr b);

std::string to_string(Expr e);
std::string to_string(std::span<const Expr> list);

}  // namespace trtmend::sym
