#include "forms/core/merged_axes.h"
#include "rules/core/rule.h"
#include "target/indexing_limits.h"

namespace trtmend::rules {
namespace {

void check(ir::Node& node, Report& report) {
  for (const auto* values : {&node.outputs, &node.inputs}) {
    for (const ir::Value* value : *values) {
      if (value == nullptr || report.facts[*value].rank() <= target::kLargestRank || node.op == Op::Constant)
        continue;
      Problem& problem = report.error(&node, target::kRankIsLimited,
                                      fmt::format("a tensor has more than {} axes", target::kLargestRank));
      problem.cause(fmt::format("{} is {}", code(value->name), to_string(report.facts[*value])))
          .help("merge axes that move together, or permute in two steps");
      if (node.op == Op::Shape || node.op == Op::Size) {
        problem.mend_by_forms();
      } else {
        problem.mend("merges the axes that stay together",
                     [](Builder& b) { forms::compute_in_fewer_axes(b, target::kLargestRank); });
      }
      return;
    }
  }
}

}  // namespace

extern const Rule rank_too_high{
    .id = "rank-too-high",
    .doc =
        "No tensor may have more than 8 axes. Models pass that when they cut a volume or a video into windows "
        "or "
        "patches. `fix` merges neighbouring axes that an op treats alike, and makes a Transpose in several "
        "steps if "
        "need be. It does not reshape the model's own inputs and outputs.",
    .check_node = check,
};

}  // namespace trtmend::rules
