#include "sym/interval.h"

#include <algorithm>

#include "sym/checked.h"

namespace trtmend::sym {
namespace {

using Wide = __int128;

constexpr Wide kInfinity = Wide{1} << 100;

Wide lower(Interval a) { return a.has_lower() ? Wide{a.lo} : -kInfinity; }
Wide upper(Interval a) { return a.has_upper() ? Wide{a.hi} : kInfinity; }

Interval narrowed(Wide lo, Wide hi) {
  return {static_cast<int64_t>(std::clamp<Wide>(lo, Interval::kNoLower, Interval::kNoUpper - 1)),
          static_cast<int64_t>(std::clamp<Wide>(hi, Interval::kNoLower + 1, Interval::kNoUpper))};
}

Wide times(Wide a, Wide b) {
  if (a == 0 || b == 0) return 0;
  if (a == kInfinity || a == -kInfinity || b == kInfinity || b == -kInfinity) {
    return (a < 0) == (b < 0) ? kInfinity : -kInfinity;
  }
  return a * b;
}

}  // namespace

Interval operator+(Interval a, Interval b) { return narrowed(lower(a) + lower(b), upper(a) + upper(b)); }

Interval operator*(Interval a, Interval b) {
  const auto [lo, hi] = std::minmax({times(lower(a), lower(b)), times(lower(a), upper(b)),
                                     times(upper(a), lower(b)), times(upper(a), upper(b))});
  return narrowed(lo, hi);
}

Interval floor_div(Interval a, Interval b) {
  if (b.lo < 0 || b.hi < 1) return {};
  b.lo = std::max<int64_t>(b.lo, 1);  // A quotient by zero has no value to bound.
  const auto least = [&](int64_t n) { return b.has_upper() ? checked::floor_div(n, b.hi) : (n < 0 ? -1 : 0); };
  Interval result;
  if (a.has_lower()) result.lo = a.lo < 0 ? checked::floor_div(a.lo, b.lo) : least(a.lo);
  if (a.has_upper()) result.hi = a.hi >= 0 ? checked::floor_div(a.hi, b.lo) : least(a.hi);
  return result;
}

Interval min(Interval a, Interval b) { return {std::min(a.lo, b.lo), std::min(a.hi, b.hi)}; }
Interval max(Interval a, Interval b) { return {std::max(a.lo, b.lo), std::max(a.hi, b.hi)}; }
Interval intersect(Interval a, Interval b) { return {std::max(a.lo, b.lo), std::min(a.hi, b.hi)}; }

}  // namespace trtmend::sym
