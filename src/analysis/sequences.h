#pragma once

#include <algorithm>

#include "analysis/fact.h"

namespace trtmend::analysis {

/// Whether each piece of a SplitToSequence has length 1. `lengths` is the fact of its second input.
inline bool splits_into_ones(const ir::Node& split, const Fact& lengths) {
  if (split.input(1) == nullptr) return true;
  std::optional<std::vector<int64_t>> values = lengths.ints();
  if (const ir::Node* fill = split.input(1)->producer; fill != nullptr && fill->op == ir::Op::ConstantOfShape) {
    if (const auto* value = fill->get<const ir::Tensor*>("value")) values = (*value)->ints();
  }
  return values && std::ranges::all_of(*values, [](int64_t length) { return length == 1; });
}

}  // namespace trtmend::analysis
