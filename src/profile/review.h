#pragma once

#include "profile/inputs.h"

namespace trtmend::profile {

/// Everything that is wrong with a profile. As trtexec does, it takes 1 for each size that is not given.
Faults review(ir::Model& model, const analysis::Facts& facts, const target::Target& target, const Given& given);

}  // namespace trtmend::profile
