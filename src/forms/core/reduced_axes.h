#pragma once

#include "analysis/facts.h"

namespace trtmend::forms {

/// Whether a reduction is given no axes, and is told that this means none and not all.
inline bool reduces_no_axes(const ir::Node& node, const analysis::Facts& facts) {
  return node.integer("noop_with_empty_axes", 0) != 0 &&
         (node.input(1) == nullptr || facts[*node.input(1)].static_size() == 0);
}

}  // namespace trtmend::forms
