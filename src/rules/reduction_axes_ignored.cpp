#include "rules/core/rule.h"
#include "target/layer_limits.h"

namespace trtmend::rules {
namespace {

constexpr int kLastOpsetWithAxesAttribute = 17;

void check(ir::Node& node, Report& report) {
  if (!report.target.has(target::kReduceAxesIgnored) || report.model.opset <= kLastOpsetWithAxesAttribute ||
      node.input(1) == nullptr)
    return;
  const Fact& axes = report.in(node, 1);
  // No axes, or all of them, is what the parser assumes.
  if (axes.static_size() == 0 || axes.static_size() == report.in(node, 0).rank()) return;
  Problem& problem =
      report.wrong_result(&node, target::kReduceAxesIgnored,
                          fmt::format("{} runs this `{}` over all axes", report.target.title(), node.op_type));
  problem
      .cause(fmt::format("in opset {} `axes` is an input, and the parser looks only for an attribute",
                         report.model.opset))
      .note("the build may instead fail further on, where the shapes no longer fit")
      .help(fmt::format("export with opset {}", kLastOpsetWithAxesAttribute));
  if (axes.level > Level::Constant) {
    problem.no_fix("its axes are not known until run time");
    return;
  }
  problem.mend(fmt::format("lowers the opset to {}", kLastOpsetWithAxesAttribute), [](Builder& b) {
    b.edit_model([](ir::Model& model) {
      model.opset = std::min(model.opset, kLastOpsetWithAxesAttribute);
      model.opset_is_capped = true;
    });
  });
  problem.mend_by_forms();
}

}  // namespace

extern const Rule reduction_axes_ignored{
    .id = "reduction-axes-ignored",
    .doc =
        "Opset 18 moved the `axes` of most reductions from an attribute to an input. Older parsers do not look "
        "there, and reduce over every axis without a word. ReduceSum and ReduceLogSum are read correctly. "
        "`fix` "
        "writes the model in opset 17, and rewrites any node that this opset cannot hold.",
    .ops = {Op::ReduceL1, Op::ReduceL2, Op::ReduceLogSumExp, Op::ReduceMax, Op::ReduceMean, Op::ReduceMin,
            Op::ReduceProd, Op::ReduceSumSquare},
    .check_node = check,
    .stage = Stage::Restructure,
};

}  // namespace trtmend::rules
