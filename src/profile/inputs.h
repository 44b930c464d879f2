#pragma once

// A model's inputs, as a profile sees them.

#include "analysis/facts.h"
#include "profile/shape_flags.h"
#include "sym/evaluate.h"

namespace trtmend::profile {

struct Input {
  /// One number of the input's entry: a size, or for a shape tensor a value.
  struct Slot {
    std::optional<int64_t> fixed;
    int symbol = -1;
    std::string_view name;  ///< The file's name for the size.
  };

  const ir::Value* value = nullptr;
  bool is_shape_tensor = false;
  std::vector<Slot> slots;

  std::string_view name() const { return value->name; }
  bool needs_profile() const;
};

/// Those that are tensors of a declared shape.
std::vector<Input> inputs_of(const analysis::Facts& facts);

/// One input's entry in a profile.
struct Range {
  std::string input;
  std::array<Numbers, 3> points;
  bool holds_values = false;
};
/// A whole profile, in the order of the model's inputs.
using Ranges = std::vector<Range>;

/// The symbols' values at each point.
struct Points {
  std::array<sym::Assignment, 3> values;
  bool disagrees = false;  ///< Two slots of one symbol differ. The first counts.
};
Points points_of(const Ranges& ranges, std::span<const Input> inputs, const analysis::Facts& facts);

}  // namespace trtmend::profile
