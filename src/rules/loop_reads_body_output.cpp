#include <algorithm>
#include <unordered_set>

#include "rules/core/rule.h"
#include "target/scope_limits.h"

namespace trtmend::rules {
namespace {

/// The parser hands their inputs to one layer as they are, given equal ranks. It casts a scatter's indices.
constexpr Op kDirect[] = {Op::Add,
                          Op::Sub,
                          Op::Mul,
                          Op::Div,
                          Op::Min,
                          Op::Max,
                          Op::Sum,
                          Op::Equal,
                          Op::Less,
                          Op::Greater,
                          Op::And,
                          Op::Or,
                          Op::Where,
                          Op::Concat,
                          Op::MatMul,
                          Op::ScatterND,
                          Op::ScatterElements};

bool comes_from_body(const ir::Value& value, const Report& report) {
  const ir::Node* node = value.producer;
  if (node == nullptr) return false;
  return node->op == Op::If ? report.facts.decided_branch(*node) == nullptr
                            : node->op == Op::Loop || node->op == Op::Scan;
}

void report_input(ir::Node& node, int index, Report& report) {
  const ir::Value& input = *node.input(index);
  report
      .error(&node, target::kOutputsKeepTheirScope,
             fmt::format(
                 "a loop's body combines a changing value with the output of an earlier {}, which trips {}",
                 code(input.producer->op_type), report.target.title()))
      .cause(fmt::format("{} comes straight from {}", code(input.name), mention(*input.producer)))
      .path({input.producer, &node})
      .mend("reads it through an Identity",
            [index](Builder& b) { b.set_input(b.anchor(), index, b.op(Op::Identity, {b.input(index)})); });
}

void check(ir::Node& loop, Report& report) {
  if (!report.target.has(target::kOutputsKeepTheirScope)) return;
  const ir::Graph& body = loop.body("body");
  std::unordered_set<const ir::Value*> changing;
  for (const ir::Port& input : body.inputs) changing.insert(input.value);
  if (loop.op == Op::Loop && body.inputs.size() > 1)
    changing.erase(body.inputs[1].value);  // The parser fixes it.
  for (ir::Node* node : body.nodes) {
    const auto first =
        std::ranges::find_if(node->inputs, [&](const ir::Value* input) { return changing.contains(input); });
    if (first == node->inputs.end() || node->op == Op::Shape || node->op == Op::Size) continue;
    for (const ir::Value* output : node->outputs) {
      if (output != nullptr) changing.insert(output);
    }
    if (std::ranges::count(kDirect, node->op) == 0 || !node->output_is_used(0)) continue;
    for (auto later = first + 1; later != node->inputs.end(); ++later) {
      const ir::Value* input = *later;
      const bool is_index =
          later == node->inputs.begin() + 1 && (node->op == Op::ScatterND || node->op == Op::ScatterElements);
      if (input != nullptr && !is_index && input->graph == loop.graph && comes_from_body(*input, report) &&
          report.facts[*input].rank() >= report.out(*node).rank())
        report_input(*node, static_cast<int>(later - node->inputs.begin()), report);
    }
  }
}

}  // namespace

extern const Rule loop_reads_body_output{
    .id = "loop-reads-body-output",
    .doc =
        "The builder stops with an internal error when a node in a Loop or Scan body takes first a value that "
        "changes "
        "with the iterations, and then the output of an earlier If, Loop or Scan. The other order builds, and "
        "so does "
        "any node in between, so `fix` adds an Identity.",
    .ops = {Op::Loop, Op::Scan},
    .check_node = check,
};

}  // namespace trtmend::rules
