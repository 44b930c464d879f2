#pragma once

#include "reduce/driver.h"

namespace trtmend::reduce {

/// Makes the driver's model as small as it can, coarse cuts first. `suspects` are labels of nodes to start
/// from. Throws BudgetSpent.
void run_passes(Driver& driver, const std::vector<std::string>& suspects);

}  // namespace trtmend::reduce
