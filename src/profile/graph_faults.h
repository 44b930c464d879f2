#pragma once

#include "profile/inputs.h"

namespace trtmend::profile {

/// Tries the graph's requirements at each point, and its tensors' volumes at max.
void find_graph_faults(const analysis::Facts& facts, const target::Target& target, const Points& points,
                       Faults& faults);

/// The first tensor that has more elements than the release allows; null if none has.
const ir::Value* first_too_large(const analysis::Facts& facts, const target::Target& target,
                                 const sym::Assignment& values);

}  // namespace trtmend::profile
