#include "rules/core/rule.h"
#include "target/shape_limits.h"

namespace trtmend::rules {
namespace {

/// Rebuilding the shape input itself removes the whole program that computed it. Failing that, any step will
/// do.
void offer_resynthesis(Problem& problem, const std::vector<ir::Use>& path) {
  const ir::Use last = path.back();
  if (last.index >= 0) {
    problem.mend(fmt::format("computes that {}'s input from shapes and constants", last.node->op_type),
                 [last](Builder& b) {
                   ir::Value* shape_input = last.node->input(last.index);
                   const Fact& fact = b(shape_input).fact();
                   // Every symbol must be one that can be read before the culprit.
                   const bool is_opaque =
                       (fact.content_tags() & ~(analysis::tag::kInputDim | analysis::tag::kInputValue)) != 0;
                   if (is_opaque || shape_input->graph != b.anchor().graph)
                     decline("it is not known from shapes and constants");
                   b.replace(shape_input, b.emit(fact));
                 });
  }
  problem.mend_by_forms();
}

void check(Report& report) {
  const auto limit_on = [&](const ir::Node& node) { return target::bars_shape_tensor(report.target, node.op); };
  // What lies behind a culprit goes with it, and is no finding of its own.
  const analysis::ShapeTensors shape_tensors(report.facts,
                                             [&](const ir::Node& node) { return limit_on(node) == nullptr; });
  ir::walk(report.model.graph, [&](ir::Node& node) {
    for (const ir::Value* output : node.outputs) {
      if (output == nullptr || !shape_tensors.contains(*output) || limit_on(node) == nullptr) continue;
      const std::vector<ir::Use> uses = shape_tensors.path_from(*output);
      std::vector<const ir::Node*> path{&node};
      for (const ir::Use& use : uses) path.push_back(use.node);
      const ir::Node& blamed = *path.back();
      const Fact& shape_input = report.in(blamed, uses.back().index);
      Problem& problem =
          report.error(&node, *limit_on(node),
                       fmt::format("`{}` cannot compute a shape in {}", node.op_type, report.target.title()));
      problem
          .cause(
              fmt::format("its result sets the shape of the {} {}{}", blamed.op_type, mention(blamed),
                          shape_input.contents ? ", which is given " + to_string(*shape_input.contents) : ""))
          .path(path)
          .note(fmt::format("the parser blames {}, which is not at fault", mention(blamed)))
          .help("compute that size with integer arithmetic on `tensor.shape`");
      offer_resynthesis(problem, uses);
      return;
    }
  });
}

}  // namespace

extern const Rule op_in_shape_tensor{
    .id = "op-in-shape-tensor",
    .doc =
        "TensorRT works out shapes on the host, with a small set of layers. A value that sets a shape is a "
        "*shape "
        "tensor*, and so is everything that it is computed from, back to a Shape. PyTorch's "
        "`repeat_interleave`, for "
        "one, exports a OneHot into the repeats of a Tile. The same op is fine elsewhere.",
    .check_model = check,
};

}  // namespace trtmend::rules
