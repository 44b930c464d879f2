#include <algorithm>
#include <set>

#include "forms/core/branch.h"
#include "forms/core/detours.h"
#include "rules/core/control_flow.h"
#include "target/flow_limits.h"

namespace trtmend::rules {
namespace {

bool reaches_an_output(const ir::Value* start) {
  std::vector<const ir::Value*> pending{start};
  std::set<const ir::Node*> seen;
  while (!pending.empty()) {
    const ir::Value* value = pending.back();
    pending.pop_back();
    if (value == nullptr) continue;
    if (value->is_output) return true;
    for (const ir::Use& use : value->uses) {
      if (seen.insert(use.node).second)
        pending.insert(pending.end(), use.node->outputs.begin(), use.node->outputs.end());
    }
  }
  return false;
}

void drop_scan_output(Builder& b, size_t unused) {
  b.edit(b.anchor(), [unused](ir::Node& node) {
    std::vector<ir::Port>& results = node.body("body").outputs;
    const auto place = static_cast<ptrdiff_t>(unused);
    results.erase(results.begin() + place + 1);
    node.outputs.erase(node.outputs.begin() + place);
  });
}

void check(ir::Node& node, Report& report) {
  ir::Node* owner =
      report.target.has(target::kUnusedResultInBranch) ? enclosing(node, Op::If, report) : nullptr;
  if (owner == nullptr || (node.op == Op::If && report.in(node, 0).level == Level::Weights)) return;
  size_t first = 0;
  size_t end = node.op == Op::If ? node.outputs.size() : 1;
  if (node.op == Op::Loop || node.op == Op::Scan) {
    first = node.inputs.size() - (node.op == Op::Loop ? 2 : node.integer("num_scan_inputs"));
    end = std::min(node.outputs.size(), node.body("body").outputs.size() - (node.op == Op::Loop ? 1 : 0));
  }
  for (size_t i = first; i < end; ++i) {
    if (reaches_an_output(node.output(i))) continue;
    // `fix` removes a node that is of no use, and comes back.
    ir::Node& culprit = node.output_is_used(i) ? *node.output(i)->uses.front().node : node;
    Problem& problem = report.error(
        &culprit, target::kUnusedResultInBranch,
        fmt::format("an unused result of `{}` inside an `If` trips an assertion in the builder", node.op_type));
    problem.cause(fmt::format("nothing needs output {} of {}", i, mention(node)))
        .path({owner, &node})
        .help("move the node out of the branch");
    problem.mend_at(*owner, "keeps the one branch that ever runs", forms::take_decided_branch);
    problem.mends.back().is_general = true;
    if (node.bodies().empty()) {
      problem.mend_at(node, "gives that result a use, by reading its shape", forms::reshape_state_by_sequence);
    } else if (node.op == Op::Loop) {
      problem.mend_at(node, "drops that result", [i](Builder& b) { drop_scan_output(b, i); });
    } else {
      problem.mend_by_forms(&node);
    }
    return;
  }
}

}  // namespace

extern const Rule unused_result_in_branch{
    .id = "unused-result-in-branch",
    .doc =
        "Inside a branch, TensorRT-RTX stops at an assertion that names no node if nothing uses a loop's scan "
        "output, or an output of "
        "an inner If. An LSTM, GRU or RNN is a loop to it, so one of which only the last state is used has "
        "this fault: PyTorch's "
        "`LSTMCell` exports that way. Outside a branch the same node is fine.",
    .ops = {Op::If, Op::Loop, Op::Scan, Op::LSTM, Op::GRU, Op::RNN},
    .check_node = check,
};

}  // namespace trtmend::rules
