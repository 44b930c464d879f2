#include "forms/core/indices.h"
#include "forms/core/merged_axes.h"
#include "rules/core/rule.h"
#include "target/indexing_limits.h"

namespace trtmend::rules {
namespace {

const ir::Value* first_too_high(std::span<ir::Value* const> values, const Report& report) {
  for (const ir::Value* value : values) {
    if (value != nullptr && report.facts[*value].rank() > target::kLargestRank) return value;
  }
  return nullptr;
}

void report_node(ir::Node& node, const ir::Value& value, Report& report) {
  Problem& problem = report.error(&node, target::kRankIsLimited,
                                  fmt::format("a tensor has more than {} axes", target::kLargestRank));
  problem.cause(fmt::format("{} is {}", code(value.name), to_string(report.facts[value])))
      .help("merge axes that move together, or permute in two steps");
  if (node.op == Op::Shape || node.op == Op::Size) {
    problem.mend_by_forms();
  } else {
    problem.mend("merges the axes that stay together",
                 [](Builder& b) { forms::compute_in_fewer_axes(b, target::kLargestRank); });
  }
}

void check(Report& report) {
  // A finding tells of its first node's mend. These have none of their own: they go when their users are
  // mended.
  std::vector<ir::Node*> reshapes;
  ir::walk(report.model.graph, [&](ir::Node& node) {
    const ir::Value* output = first_too_high(node.outputs, report);
    const ir::Value* value = output != nullptr ? output : first_too_high(node.inputs, report);
    if (value == nullptr || node.op == Op::Constant || !report.facts.is_parsed(node)) return;
    if (value == node.output() && forms::only_reshapes(node.op)) return reshapes.push_back(&node);
    report_node(node, *value, report);
  });
  for (ir::Node* node : reshapes) report_node(*node, *node->output(), report);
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
    .check_model = check,
};

}  // namespace trtmend::rules
