#pragma once

#include <cstdint>
#include <limits>

namespace trtmend::sym {

/// The integers from `lo` to `hi`. The extremes of int64 stand for "unbounded", and arithmetic widens to them.
struct Interval {
  static constexpr int64_t kNoLower = std::numeric_limits<int64_t>::min();
  static constexpr int64_t kNoUpper = std::numeric_limits<int64_t>::max();

  int64_t lo = kNoLower;
  int64_t hi = kNoUpper;

  static Interval exactly(int64_t value) { return {value, value}; }
  static Interval at_least(int64_t value) { return {value, kNoUpper}; }
  bool has_lower() const { return lo != kNoLower; }
  bool has_upper() const { return hi != kNoUpper; }
  bool contains(int64_t value) const { return lo <= value && value <= hi; }
  bool operator==(const Interval&) const = default;
};

Interval operator+(Interval a, Interval b);
Interval operator*(Interval a, Interval b);
Interval floor_div(Interval a, Interval b);
Interval min(Interval a, Interval b);
Interval max(Interval a, Interval b);
Interval intersect(Interval a, Interval b);

}  // namespace trtmend::sym
