#pragma once

#include <fmt/format.h>

#include "analysis/facts.h"

namespace trtmend::reduce {

/// A fault that one node meets is met by its twins in other layers: those of the same op, types and ranks.
/// Sizes are left out, since reduction changes them.
inline std::string likeness_of(const ir::Node& node, const analysis::Facts& facts) {
  std::string likeness = fmt::format("{}.{}", node.domain, node.op_type);
  for (const ir::Value* input : node.inputs) {
    likeness +=
        input != nullptr ? fmt::format(" {}/{}", ir::name(facts[*input].type), facts[*input].rank()) : " -";
  }
  return likeness;
}

}  // namespace trtmend::reduce
