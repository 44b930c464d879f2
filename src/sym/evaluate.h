#pragma once

#include <optional>
#include <set>
#include <span>

#include "sym/expr.h"
#include "sym/real.h"

namespace trtmend::sym {

/// Values by symbol index. Symbols past its end have none.
using Assignment = std::vector<std::optional<int64_t>>;

/// Nothing if a symbol has no value, or on overflow or division by zero.
std::optional<int64_t> evaluate(Expr e, const Assignment& values);
std::optional<double> evaluate(Real r, const Assignment& values);
std::optional<std::vector<int64_t>> evaluate(std::span<const Expr> list, const Assignment& values);

/// Bounds when the first symbols are confined to `ranges`, as by a profile.
Interval bounds_within(Expr e, std::span<const Interval> ranges);

std::set<int> symbols_of(Expr e);

}  // namespace trtmend::sym
