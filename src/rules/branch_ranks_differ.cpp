#include "rules/core/rule.h"
#include "target/shape_limits.h"

namespace trtmend::rules {
namespace {

/// PyTorch exports `x.squeeze(d)` of a dynamic size as "if it is 1, Squeeze, else leave it".
void keep_branch_of_profile(Builder& b) {
  const auto condition = b.input(0).fact().exprs();
  const sym::Interval range =
      condition && condition->size() == 1 ? b.facts().bounds_in_profile(condition->front()) : sym::Interval{};
  if (range.lo != range.hi) decline("either branch may run, and an engine's ranks are fixed");
  b.needs(ir::Liberty::Profile);
  b.replace(b.inline_graph(b.anchor().body(range.lo != 0 ? "then_branch" : "else_branch")));
}

void check(ir::Node& node, Report& report) {
  // The builder drops the other branch where it can decide the condition itself.
  if (!report.target.has(target::kBranchRanksEqual) || report.in(node, 0).level == Level::Weights) return;
  const ir::Graph& then_branch = node.body("then_branch");
  const ir::Graph& else_branch = node.body("else_branch");
  for (size_t i = 0; i < std::min(then_branch.outputs.size(), else_branch.outputs.size()); ++i) {
    const Fact& a = report.facts[*then_branch.outputs[i].value];
    const Fact& b = report.facts[*else_branch.outputs[i].value];
    if (!a.shape || !b.shape || a.rank() == b.rank()) continue;
    const bool is_decided = report.in(node, 0).level == Level::Constant;
    if (is_decided && !report.target.has(target::kDecidedBranchRanksEqual)) return;
    report.error(&node, target::kBranchRanksEqual, "the branches of an `If` give different ranks")
        .cause(fmt::format("output {} is {} in one branch and {} in the other", i, to_string(a), to_string(b)))
        .help(
            "if this is `x.squeeze(d)`, index with `[..., 0]` instead; or give shapes under which only one "
            "branch runs")
        .mend_by_forms()
        .mend("keeps the one branch that runs within the given shapes", keep_branch_of_profile);
    return;
  }
}

}  // namespace

extern const Rule branch_ranks_differ{
    .id = "branch-ranks-differ",
    .doc =
        "Every tensor in an engine has one rank, so both branches of an If must give it. PyTorch exports such "
        "an If for "
        "`squeeze(d)` when it does not know the size of `d`.",
    .ops = {Op::If},
    .check_node = check,
    .stage = Stage::Restructure,
};

}  // namespace trtmend::rules
