#pragma once

// Bounds on the elements of a tensor, from the few nodes that lead to it. They show that a change of type loses
// nothing.

#include <cmath>

#include "analysis/facts.h"

namespace trtmend::forms {

struct ValueRange {
  double lowest = -INFINITY;
  double highest = INFINITY;
  bool is_whole = false;

  double magnitude() const { return std::max(-lowest, highest); }
  /// Whether an integer type holds every value between the bounds, once fractions are dropped.
  bool fits(ir::Type type) const;
  /// Every whole number up to here is a float.
  bool fits_float() const { return magnitude() <= 0x1p24; }
};

/// It holds at every shape, whatever the profile.
ValueRange range_of(const analysis::Facts& facts, const ir::Value& value);

/// Whether the elements of the op's first output are all taken, unchanged, from its data.
bool only_moves_data(const ir::Node& node);
/// False for an input such as indices, a shape or a condition.
bool is_data_input(ir::Op op, size_t index);

}  // namespace trtmend::forms
