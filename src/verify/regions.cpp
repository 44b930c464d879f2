// Proof by region: each changed region reads the original's values, and must give the original's.

#include <algorithm>
#include <set>

#include "support/text.h"
#include "verify/pair.h"

namespace trtmend::verify {
namespace {

bool has_changed(const ir::Node& node) {
  return node.edited || node.derived_from != nullptr ||
         std::ranges::any_of(node.bodies(), [](const ir::Graph* body) {
           return std::ranges::any_of(body->nodes, [](const ir::Node* inner) { return has_changed(*inner); });
         });
}

/// By value id: a node that fails on every input, if the value needs one that lies after the nearest cuts.
std::vector<const ir::Node*> broken_nodes_behind(const analysis::Facts& facts, const IsCut& is_cut) {
  std::set<const ir::Node*> broken;
  for (const analysis::Requirement& each : facts.requirements()) {
    if (each.always_runs && each.is_refuted()) broken.insert(each.node);
  }
  std::vector<const ir::Node*> behind(facts.model().value_count());
  if (broken.empty()) return behind;
  for (const ir::Node* node : facts.model().graph.nodes) {
    const ir::Node* culprit = broken.contains(node) ? node : nullptr;
    for (const ir::Value* input : ir::values_read(*node)) {
      if (behind[input->id] != nullptr && !is_cut(*input)) culprit = behind[input->id];
    }
    for (const ir::Value* output : node->outputs) {
      if (output != nullptr) behind[output->id] = culprit;
    }
  }
  return behind;
}

}  // namespace

Proof prove_regions(ir::Model& original, const analysis::Facts& facts, ir::Model& edited,
                    const Options& options, Obstacle obstacle, Tolerance tolerance) {
  Pair pair(original, facts, edited, options);
  const auto is_cut = [&](const ir::Value& value) {
    return pair.is_shared(value) && facts[*pair.before(value)].level > analysis::Level::Constant;
  };
  const std::vector<const ir::Node*> broken_behind = broken_nodes_behind(facts, is_cut);
  const ir::Node* broken = nullptr;
  for (const ir::Node* node : edited.graph.nodes) {
    for (ir::Value* output : node->outputs) {
      if (output == nullptr || !has_changed(*node) || node->op == ir::Op::Other) continue;
      if (output->is_output && !pair.is_shared(*output)) return {.reason = "the outputs have changed"};
      if (!pair.is_shared(*output)) continue;
      const ir::Node* culprit = broken_behind[pair.before(*output)->id];
      if (culprit == nullptr) pair.add(pair.before(*output), output);
      if (broken == nullptr) broken = culprit;
    }
  }
  Proof proof = pair.compare(is_cut, obstacle, tolerance);
  if (obstacle == Obstacle::Differs && proof.status == Proof::Status::Passed && !pair.the_rest_agrees())
    return {};
  if (broken == nullptr || proof.status == Proof::Status::Failed) return proof;
  proof.by_region = true;
  proof.reason = fmt::format("the original cannot run at {}, so there is nothing to compare its repair with{}",
                             code(broken->label()),
                             proof.status == Proof::Status::Passed ? "; the other changed regions agree" : "");
  proof.status = Proof::Status::Impossible;
  return proof;
}

}  // namespace trtmend::verify
