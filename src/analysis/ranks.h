#pragma once

#include "analysis/facts.h"

namespace trtmend::analysis {

/// Why the node cannot run on inputs of the ranks that it has; nothing if it can, or if that is not known.
std::optional<std::string> rank_misfit(const ir::Node& node, const Facts& facts);

}  // namespace trtmend::analysis
