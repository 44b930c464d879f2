#pragma once

// Where a release's log misleads.

#include "target/limit.h"

namespace trtmend::target {

/// For a failure in a body, the parser looks the node's position in that body up in the main graph.
inline constexpr Limit kBlamesUnrelatedNode{"10.0-10.14", source("ModelImporter's parseGraph and logErrors"),
                                            ""};

}  // namespace trtmend::target
