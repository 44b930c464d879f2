#include <algorithm>
#include <set>

#include "rules/core/rule.h"
#include "target/flow_limits.h"

namespace trtmend::rules {
namespace {

void copy_branches(Builder& b) {
  const auto copy = [&](std::string_view branch) {
    return [&b, branch] { return b.inline_graph(b.anchor().body(branch)); };
  };
  b.replace(b.branch(b.input(0), copy("then_branch"), copy("else_branch")));
}

void check_output_names(ir::Node& node, Report& report) {
  if (!report.target.has(target::kBranchOutputNamesDiffer) || report.in(node, 0).level == Level::Weights)
    return;
  const std::vector<ir::Port>& if_true = node.body("then_branch").outputs;
  const std::vector<ir::Port>& if_false = node.body("else_branch").outputs;
  for (size_t i = 0; i < std::min(if_true.size(), if_false.size()); ++i) {
    const auto [a, b] = std::pair(if_true[i].value, if_false[i].value);
    if (a != b && !(a->name_is_fixed && b->name_is_fixed && a->name == b->name)) continue;
    report
        .error(&node, target::kBranchOutputNamesDiffer, "the branches of an `If` give an output the same name")
        .cause(fmt::format("both call it {}", code(a->name)))
        .mend("renames the branches' outputs", copy_branches);
    return;
  }
}

/// The parser takes nodes in the file's order, each after the producers of its own inputs.
bool is_parsed_before(const ir::Node& producer, const ir::Node& owner) {
  std::vector<const ir::Node*> pending{&producer};
  std::set<const ir::Node*> seen;
  while (!pending.empty()) {
    const ir::Node& node = *pending.back();
    pending.pop_back();
    if (node.position <= owner.position) return true;
    for (const ir::Value* output : node.outputs) {
      if (output == nullptr) continue;
      for (const ir::Use& use : output->uses) {
        if (use.node->graph == owner.graph && seen.insert(use.node).second) pending.push_back(use.node);
      }
    }
  }
  return false;
}

void check_order(ir::Node& node, Report& report) {
  if (!report.target.has(target::kBodiesAreNotSorted) || node.position < 0 || node.edited) return;
  for (const ir::Value* value : ir::values_read(node)) {
    if (value->producer == nullptr || value->graph != node.graph || is_parsed_before(*value->producer, node))
      continue;
    report
        .error(&node, target::kBodiesAreNotSorted,
               fmt::format("the body of `{}` uses a value that comes later in the file", node.op_type))
        .cause(fmt::format("the parser has not yet met {}, which gives {}", mention(*value->producer),
                           code(value->name)))
        .mend("sorts the nodes",
              [](Builder& b) { b.edit(b.anchor(), [](ir::Node&) {}); });  // They are written in order.
    return;
  }
}

void check(ir::Node& node, Report& report) {
  if (node.op == Op::If) check_output_names(node, report);
  check_order(node, report);
}

}  // namespace

extern const Rule body_names{
    .id = "body-names",
    .doc =
        "The parser finds a body's values by name, in one table. Most releases sort nodes without regard to "
        "what their bodies use, so "
        "an outer value must come before the If or Loop in the file. The oldest also need the two branches of "
        "an If to name their "
        "outputs differently.",
    .ops = {Op::If, Op::Loop, Op::Scan},
    .check_node = check,
};

}  // namespace trtmend::rules
