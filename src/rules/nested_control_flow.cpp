#include <algorithm>
#include <set>

#include "forms/core/loop.h"
#include "rules/core/control_flow.h"
#include "target/flow_limits.h"

namespace trtmend::rules {
namespace {

Varies has_dynamic_result(const ir::Node& node, const Report& report) {
  Varies most = Varies::No;
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    for (const Expr size : report.out(node, i).shape.value_or(analysis::Shape{}))
      most = std::max(most, varies(size, report));
  }
  return most;
}

bool has_loops(const ir::Model& model) {
  bool found = false;
  ir::walk(model.graph, [&](const ir::Node& node) {
    found |= node.op == Op::Loop || node.op == Op::Scan || node.op == Op::LSTM || node.op == Op::GRU ||
             node.op == Op::RNN;
  });
  return found;
}

void check_if(ir::Node& node, Report& report) {
  ir::Node* outer = node.graph->owner;
  if (outer == nullptr || outer->op != Op::If || !report.target.has(target::kDynamicIfAssertion)) return;
  const Varies certainty = std::min(
      {condition_varies(node, report), condition_varies(*outer, report), has_dynamic_result(node, report)});
  // Beside a loop, the builder was seen to take such Ifs.
  if (certainty == Varies::No || has_loops(report.model)) return;
  Problem& problem =
      report_as(certainty, node, target::kDynamicIfAssertion,
                "an `If` with a dynamic result inside another trips an assertion in the builder", report);
  mend_if(problem.path({outer, &node}).help("write one of the two conditions with `where`"), node);
  mend_if(problem, *outer);
}

/// A node of the body that combines what the body computed with a tensor from outside the loop.
const ir::Node* mixing_node(const analysis::Loop& loop, const Report& report) {
  std::set<const ir::Value*> computed{&loop.index()};
  const auto is_computed = [&](const ir::Value* value) { return computed.contains(value); };
  const auto is_carried = [&](const ir::Value* value) {
    return value->graph == &loop.body && value->producer == nullptr && value->initializer == nullptr;
  };
  const auto is_from_outside = [&](const ir::Value* value) {
    return !is_computed(value) && !is_carried(value) && report.facts[*value].level > Level::Constant;
  };
  for (const ir::Node* node : loop.body.nodes) {
    const std::vector<ir::Value*> read = ir::values_read(*node);
    const bool reads_computed = std::ranges::any_of(read, is_computed);
    const bool reads_carried = std::ranges::any_of(read, is_carried);
    if ((reads_computed || (reads_carried && node->op == Op::If)) && std::ranges::any_of(read, is_from_outside))
      return node;
    if (reads_computed || reads_carried) computed.insert(node->outputs.begin(), node->outputs.end());
  }
  return nullptr;
}

/// Inside a branch, the If's condition is known to be one or the other, but not by the builder.
void start_on_condition(Builder& b, const ir::Node& owner) {
  const Val condition = b.reshape(b(owner.input(0)), {});
  const Val begins = owner.body("then_branch").encloses(*b.anchor().graph) ? condition : negate(condition);
  const auto body = [&](Val index, const Vals& carried) { return forms::run_body(b, index, carried); };
  b.replace(b.loop(b.reshape(b.input(0), {}), forms::initial_values(b), body, begins));
}

void check_loop(ir::Node& node, Report& report) {
  ir::Node* owner = enclosing(node, Op::If, report);
  if (owner == nullptr || !report.target.has(target::kConstantLoopInIf) ||
      report.in(*owner, 0).level != Level::Data)
    return;
  const analysis::Loop loop(node, report.facts);
  if (loop.limit() == nullptr || report.in(node, 0).level > Level::Constant || !loop.never_breaks() ||
      loop.scan_count() != 0)
    return;
  const ir::Node* mixer = mixing_node(loop, report);
  if (mixer == nullptr) return;
  report
      .error(&node, target::kConstantLoopInIf,
             "a `Loop` with a constant trip count inside an `If` trips an assertion in the builder")
      .cause(fmt::format("{} in its body reads a tensor from outside the loop", mention(*mixer)))
      .path({owner, &node, mixer})
      .help("write the loop out")
      .mend("starts the loop on the If's condition", [owner](Builder& b) { start_on_condition(b, *owner); })
      .mend_by_forms();
}

void check(ir::Node& node, Report& report) {
  if (node.op == Op::If) check_if(node, report);
  if (node.op == Op::Loop) check_loop(node, report);
  int depth = 1;
  for (const ir::Node* owner = node.graph->owner; owner != nullptr; owner = owner->graph->owner) ++depth;
  if (depth == target::kDeepestNesting + 1 && report.target.has(target::kNestingIsLimited)) {
    report
        .error(&node, target::kNestingIsLimited,
               fmt::format("bodies are nested more than {} deep", target::kDeepestNesting))
        .mend_by_forms();
  }
}

}  // namespace

extern const Rule nested_control_flow{
    .id = "nested-control-flow",
    .doc =
        "Some nestings of If and Loop stop the builder at an assertion that names no node. In TensorRT-RTX "
        "these are an If with a "
        "dynamic result inside another, where neither condition is fixed at build time, and inside an If a "
        "Loop of a constant length "
        "that reads tensors from outside. The parser also limits how deep bodies may nest.\n\n"
        "For the first, `fix` runs both branches of one If and selects the result, provided that neither can "
        "fail when it is not taken.",
    .ops = {Op::If, Op::Loop, Op::Scan},
    .check_node = check,
};

}  // namespace trtmend::rules
