#pragma once

// Floating-point expressions. Exporters compute sizes through floats (`floor(h * scale)`), and floats do not
// obey algebra, so a Real keeps the very operations of the model and evaluates with the same rounding.

#include "sym/expr.h"

namespace trtmend::sym {

enum class Precision { Single, Double };
enum class RealOp { FromInteger, Convert, Add, Sub, Mul, Div, Min, Max, Floor, Ceil, Round, Sqrt };

struct Real {
  double constant = 0;  ///< Unless `node` is set.
  const RealNode* node = nullptr;
  bool is_constant() const { return node == nullptr; }
  bool operator==(const Real&) const = default;
};

struct RealNode {
  RealOp op;
  Precision precision;
  Real a, b;
  Expr integer;  ///< For FromInteger.
  Scope* scope = nullptr;
  Summary summary;
};

double compute(RealOp op, Precision precision, double a, double b = 0);

Real from_integer(Expr value, Precision precision);
Real apply(RealOp op, Precision precision, Real a, Real b = {});
/// Rounds toward zero, as Cast does. Plain integer arithmetic where no rounding can have happened on the way.
Expr truncate(Real value);
/// The integer expression that the value equals, if it is provably whole.
std::optional<Expr> as_integer(Real value);

std::string to_string(Real value);

}  // namespace trtmend::sym
