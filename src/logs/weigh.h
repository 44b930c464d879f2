#pragma once

#include "logs/reading.h"

namespace trtmend::logs {

/// From every complaint of a log in order, the causes: each read in the light of the others, likeliest first,
/// without echoes and repeats.
std::vector<Cause> weigh(std::vector<Cause> complaints, const Run& run);

}  // namespace trtmend::logs
