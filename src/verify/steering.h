#pragma once

// Made-up inputs seldom give a detector no boxes, one box, or boxes of equal score. So both models are given
// the same controls on the masks and scores from which they select, and those are turned to each of these
// cases.

#include "verify/trial.h"

namespace trtmend::verify {

/// Goes on with a proof that has found no difference, if the two files select by data in different ways.
void try_hard_cases(const Trial& usual, const Options& options, Proof& proof);

}  // namespace trtmend::verify
