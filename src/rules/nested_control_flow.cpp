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

/// Inside a branch, the If's condition is known to be one or the other, but not by the builder. It must
/// come from a node of the branch.
void start_on_condition(Builder& b, const ir::Node& owner) {
  const Val condition = b.reshape(b(owner.input(0)), {});
  const Val begins =
      owner.body("then_branch").encloses(*b.anchor().graph) ? negate(negate(condition)) : negate(condition);
  const auto body = [&](Val index, const Vals& carried) { return forms::run_body(b, index, carried); };
  b.replace(b.loop(b.reshape(b.input(0), {}), forms::initial_values(b), body, begins));
}

/// Whether a value of a loop's body follows from one of the body's inputs.
bool changes_with_iteration(const ir::Value& value, const ir::Graph& body) {
  std::set<const ir::Value*> changing;
  for (const ir::Port& input : body.inputs) changing.insert(input.value);
  for (const ir::Node* node : body.nodes) {
    if (std::ranges::any_of(ir::values_read(*node),
                            [&](const ir::Value* read) { return changing.contains(read); }))
      changing.insert(node->outputs.begin(), node->outputs.end());
  }
  return changing.contains(&value);
}

void check_if_in_loop(ir::Node& node, Report& report) {
  ir::Node* loop = node.graph->owner;
  if (loop == nullptr || loop->op != Op::Loop || !report.target.has(target::kIfInLoopInIf) ||
      report.in(node, 0).level == Level::Weights)
    return;
  ir::Node* outer = enclosing(*loop, Op::If, report);
  const auto is_from_outside = [&](const ir::Value* value) {
    return value->graph != node.graph && report.facts[*value].level > Level::Constant;
  };
  if (outer == nullptr) return;
  if (std::ranges::none_of(ir::values_read(node), is_from_outside) &&
      changes_with_iteration(*node.input(0), *node.graph))
    return;
  Problem& problem = report.error(&node, target::kIfInLoopInIf,
                                  "an `If` in a `Loop` in an `If` trips an assertion in the builder");
  problem.cause("it reads a tensor from outside the loop")
      .path({outer, loop, &node})
      .help("write the inner condition with `where`");
  mend_if(problem, node);
  mend_if(problem, *outer);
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
  if (node.op == Op::If) check_if_in_loop(node, report);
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
