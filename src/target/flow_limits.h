#pragma once

// Limits on If, Loop and Scan, and on local functions.

#include "target/limit.h"

namespace trtmend::target {

// If.
inline constexpr Limit kBranchRanksEqual{"all", docs("IIfConditional"),
                                         "IIfConditionalOutputLayer inputs must have the same shape"};
inline constexpr Limit kUndecidedBranchRanksEqual{
    "10.11+", kSeenOnRtx14And17,
    "Must have inputs with equal ranks when condition is not a build-time constant"};
inline constexpr Limit kBranchShapesEqual{"8.0-10.10", docs("IIfConditional"), kBranchRanksEqual.message};
/// The parser compares the branches even where the condition is a constant at build time.
inline constexpr Releases kComparesDecidedBranches = "8.0-10.3";
/// A condition that the profile fixes counts as a constant at build time.
inline constexpr Releases kProfileDecidesBranch = "10.11+";
/// The If has a size that is dynamic and the same in both branches, and either another that differs or an If
/// around it.
inline constexpr Limit kDynamicIfAssertion{"rtx", kSeenOnRtx14And17,
                                           "CHECK(static_cast<size_t>(i) < op->input_size()) failed"};
inline constexpr Limit kBothBranchesAreChecked{"all", kSeenOnRtx14And17, "violate shape constraints"};
inline constexpr Limit kBranchOutputNamesDiffer{"8.0-8.2", source("the If importer"),
                                                "different output tensor names"};
inline constexpr Limit kUnusedResultInBranch{"rtx", kSeenOnRtx14And17, "graphScope.cpp::analyze"};
inline constexpr Limit kConstantLoopInIf{"rtx", kSeenOnRtx14And17, "mScopedOp2Scopes.count(childScopedOp)"};
inline constexpr Limit kIfInLoopInIf{"rtx", kSeenOnRtx14And17, "graphScope.cpp::analyze"};
inline constexpr Limit kConditionIsScalar{"8.2+", source("the If and Loop importers"), "to a scalar"};

// Loop.
inline constexpr Limit kBodyInputNeedsLoopInput{"all", source("the Loop importer"),
                                                "Node input was not registered"};
inline constexpr Limit kLoopNeedsAnEnd{"all", kSeenOnRtx14And17, "is missing a trip limit"};
/// A constant trip count of 2^31 - 1 or more is dropped.
inline constexpr Releases kDropsHugeTripCount = "8.5+";
inline constexpr Limit kIterationNumberIsVector{"8.0-8.5", source("the Loop importer"), ""};
inline constexpr Limit kIterationNumberIsScalar{"8.6+", source("the Loop importer"), ""};
inline constexpr Limit kCarriedShapesStay{"all", kSeenOnRtx14And17,
                                          "inputs to IRecurrenceLayer have different"};
inline constexpr Limit kIterationsSetNoShape{"all", kSeenOnRtx14And17, "newNodeOrder.size() == g.nodes.size()"};
inline constexpr Limit kScanOutputIs1024Long{"8.0-10.10", source("the Loop importer"), ""};
inline constexpr Limit kScanOutputNeedsTripCount{"10.11+", source("the Loop importer"),
                                                 "cannot infer the shape of scan output"};
inline constexpr Limit kScanOutputIsAsLongAsTripCount{"all", source("the Loop importer"), ""};

// Scan.
inline constexpr Limit kScanNeedsState{"all", source("the Scan importer"), "Invalid Node"};
/// They are counted back from rank 8.
inline constexpr Limit kScanAxesAreNotNegative{"all", source("the Scan importer"), "`axis`"};
inline constexpr Limit kScanTakesNoLengths{"all", source("the Scan importer"),
                                           "doesn't support sequence_lens input"};

// Bodies of any kind.
inline constexpr int kDeepestNesting = 24;
inline constexpr Limit kNestingIsLimited{"10.0+", source("parseNode"),
                                         "nested structures that exceed the maximum"};
inline constexpr Limit kBodiesAreNotSorted{"8.0-10.16", source("parseGraph"), "Node input was not registered"};
inline constexpr Limit kNoContainers{"all", source("the parser's list of importers"), ""};

// Local functions.
inline constexpr Limit kNoLocalFunctions{
    "8.0-8.6", source("importLocalFunctions"),
    "Plugin not found, are the plugin name, version, and namespace correct?"};
inline constexpr Limit kFunctionsGoByName{"9.0+", source("importLocalFunctions and parseNode"), ""};
inline constexpr Limit kCallPassesEveryInput{"9.0+", source("the local function importer"), ""};

}  // namespace trtmend::target
