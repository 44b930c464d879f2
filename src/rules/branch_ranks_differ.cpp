#include "rules/core/control_flow.h"
#include "target/flow_limits.h"

namespace trtmend::rules {
namespace {

void check(ir::Node& node, Report& report) {
  if (report.in(node, 0).level == Level::Constant && !report.target.is_in(target::kComparesDecidedBranches))
    return;
  const auto results = branch_results(node, report);
  for (size_t i = 0; i < results.size(); ++i) {
    const auto [a, b] = results[i];
    if (!a->shape || !b->shape || a->rank() == b->rank()) continue;
    const bool has_leeway = report.target.has(target::kUndecidedBranchRanksEqual);
    const Varies condition = has_leeway ? condition_varies(node, report) : Varies::Yes;
    Problem& problem =
        report_as(condition, node, has_leeway ? target::kUndecidedBranchRanksEqual : target::kBranchRanksEqual,
                  "the branches of an `If` give different ranks", report);
    problem
        .cause(
            fmt::format("output {} is {} in one branch and {} in the other", i, to_string(*a), to_string(*b)))
        .help("if this is `x.squeeze(d)`, index with `[..., 0]` instead")
        .mend_in_passing();
    if (condition != Varies::Yes)
      problem.note(fmt::format("it builds only for shapes that fix the condition{}",
                               condition == Varies::No ? ", as the given ones do" : ""));
    return mend_if(problem, node);
  }
}

}  // namespace

extern const Rule branch_ranks_differ{
    .id = "branch-ranks-differ",
    .doc =
        "Every tensor in an engine has one rank, so both branches of an If must give it. PyTorch exports such "
        "an If for `squeeze(d)` when it does not know the size of `d`.\n\n"
        "Where a later op can take only one of the two ranks, the other branch never leads to a result, and "
        "dropping it is exact. "
        "The newest releases drop it themselves if the profile fixes the condition; there the finding is a "
        "risk.",
    .ops = {Op::If},
    .check_node = check,
    .stage = Stage::Restructure,
};

}  // namespace trtmend::rules
