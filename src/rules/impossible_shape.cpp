#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/ranks.h"
#include "forms/core/index_put.h"
#include "rules/core/rule.h"
#include "target/shape_limits.h"

namespace trtmend::rules {
namespace {

using Kind = analysis::Requirement::Kind;

void report_reshape(ir::Node& node, Report& report) {
  const Fact& sizes = report.in(node, 1);
  const std::string cause = fmt::format("it reshapes {} to {}", to_string(report.in(node, 0)),
                                        sizes.contents ? to_string(*sizes.contents) : "another volume");
  if (const auto put = forms::FrozenIndexPut::match(node, report.facts)) {
    report
        .error(&node, target::kReshapeKeepsVolume,
               "the exporter froze the index ranges of an assignment, so no runtime can run this model")
        .cause(fmt::format("{}: the ranges that {} writes along axes {} have length 1", cause,
                           mention(*put->scatter), put->frozen_axes))
        .path({&node, put->scatter})
        .note(
            "the exporter inferred too small a shape for the tensor in `x[..., i] = y`; PyTorch 1.11 does "
            "after a MatMul that broadcasts")
        .help(
            "export with a newer PyTorch, or build the result with `torch.stack` instead of assigning to a "
            "slice")
        .mend("rebuilds the ranges from the tensor's real shape", [put](Builder& b) { put->rebuild(b); });
    return;
  }
  report
      .error(&node, target::kReshapeKeepsVolume,
             "a `Reshape` changes the number of elements, so no runtime can run this model")
      .cause(cause)
      .no_fix("the graph does not show which size is wrong")
      .help(
          "look for a size that was frozen at export, or an input whose declared shape was edited afterwards");
}

void report_mismatch(ir::Node& node, const analysis::Requirement& broken, Report& report) {
  std::vector<std::string> inputs;
  for (const ir::Value* input : node.inputs) {
    if (input != nullptr && inputs.size() < 3) inputs.push_back(to_string(report.facts[*input]));
  }
  report
      .error(&node, target::kBroadcastConforms,
             fmt::format("the shapes at a `{}` never fit, so no runtime can run this model", node.op_type))
      .cause(fmt::format("{} meets {} in {}", to_string(broken.a), to_string(broken.b),
                         fmt::join(inputs, " and ")))
      .no_fix("the graph does not show which size is wrong")
      .help(
          "look for a size that was frozen at export, or an input whose declared shape was edited afterwards");
}

/// Only the first is a cause, and the shapes after it mean nothing. Returns whether there is one.
bool check_ranks(Report& report) {
  for (ir::Node* node : report.model.graph.nodes) {
    auto misfit = analysis::rank_misfit(*node, report.facts);
    if (!misfit) continue;
    report
        .error(node, target::kRankFitsOp,
               fmt::format("the input of a `{}` has the wrong rank, so no runtime can run this model",
                           node->op_type))
        .cause(std::move(*misfit))
        .no_fix("the graph does not show which axis is missing or spare")
        .help("export with a batch axis, and check the input's declared shape");
    return true;
  }
  return false;
}

void check(Report& report) {
  if (check_ranks(report)) return;
  // A wrong shape makes the facts after it wrong, so only the first on each path is a cause.
  std::unordered_map<const ir::Node*, const analysis::Requirement*> broken;
  for (const analysis::Requirement& each : report.facts.requirements()) {
    if (each.always_runs && each.kind != Kind::AtLeast && each.is_refuted())
      broken.try_emplace(each.node, &each);
  }
  if (broken.empty()) return;
  std::vector<bool> tainted(report.model.value_count());
  ir::walk(report.model.graph, [&](ir::Node& node) {
    const auto is_tainted = [&](const ir::Value* value) { return value != nullptr && tainted[value->id]; };
    // A scatter's result has the shape of its data alone.
    const bool follows =
        node.op == Op::ScatterND ? is_tainted(node.input(0)) : std::ranges::any_of(node.inputs, is_tainted);
    const auto found = broken.find(&node);
    for (const ir::Value* output : node.outputs) {
      if (output != nullptr) tainted[output->id] = follows || found != broken.end();
    }
    if (found == broken.end() || follows) return;
    node.op == Op::Reshape ? report_reshape(node, report) : report_mismatch(node, *found->second, report);
  });
}

}  // namespace

extern const Rule impossible_shape{
    .id = "impossible-shape",
    .doc =
        "A Reshape, a broadcast or an op of a fixed rank fails for every input, so the file is wrong for every "
        "runtime, not only "
        "TensorRT. The "
        "rule needs a proof: sizes that merely might differ are left to `trtmend profile`, and so are nodes in "
        "a body "
        "that may never run.\n\nOne exporter fault is known well enough to undo. For `x[..., i] = y`, PyTorch "
        "writes a "
        "ScatterND whose indices are a range for each axis. If it inferred the shape of `x` wrongly, those "
        "ranges are "
        "constants of length 1. `--allow reconstruct` rebuilds them.",
    .check_model = check,
    .stage = Stage::Correct,
};

}  // namespace trtmend::rules
