#include <algorithm>

#include "rules/core/control_flow.h"
#include "target/shape_limits.h"

namespace trtmend::rules {
namespace {

/// Why a node cannot compute a shape tensor.
struct Bar {
  const target::Limit* limit = nullptr;
  std::string_view circumstance;  ///< Empty if it is the op alone.
};

Bar bar_on(const ir::Node& node, const Report& report) {
  if (const target::Limit* limit = target::bars_shape_tensor(report.target, node.op)) return {limit};
  if (node.op == Op::If && report.target.has(target::kShapeTensorIsNotFromIf) &&
      condition_varies(node, report) == Varies::Yes)
    return {&target::kShapeTensorIsNotFromIf};
  if (node.op == Op::Shape || node.op == Op::Size) return {};
  const Fact& result = report.out(node);
  const auto any_input = [&](auto holds) {
    return std::ranges::any_of(
        node.inputs, [&](const ir::Value* input) { return input != nullptr && holds(report.facts[*input]); });
  };
  const auto is_matrix = [](const Fact& fact) { return fact.rank() > 1; };
  const auto is_dynamic = [](const Fact& fact) {
    return (fact.shape_tags() & ~analysis::tag::kUnresolved) != 0;
  };
  const auto is_float = [](const Fact& fact) { return ir::is_float(fact.type); };
  if (report.target.has(target::kShapeTensorIsVector) && any_input(is_matrix))
    return {&target::kShapeTensorIsVector, " from a tensor of rank 2 or more"};
  if (report.target.has(target::kShapeTensorIsStatic) && any_input(is_dynamic))
    return {&target::kShapeTensorIsStatic, " from a tensor of a dynamic shape"};
  if (report.target.has(target::kShapeTensorIsInteger) && !is_float(result) && any_input(is_float))
    return {&target::kShapeTensorIsInteger, " from floats"};
  if (report.target.has(target::kShapeTensorIsNotHalf) && node.op == Op::Cast &&
      result.level == Level::Shapes && (result.type == Type::Half || result.type == Type::BFloat16))
    return {&target::kShapeTensorIsNotHalf, " in 16-bit floats"};
  return {};
}

/// Rebuilding the shape input itself removes the whole program that computed it. Failing that, any step will
/// do.
void offer_resynthesis(Problem& problem, ir::Use last) {
  ir::Value* shape_input = last.node->input(last.index);
  problem.mend_at(*shape_input->producer,
                  fmt::format("computes that {}'s input from shapes and constants", last.node->op_type),
                  [shape_input](Builder& b) {
                    const Fact& fact = b(shape_input).fact();
                    // Every symbol must be one that can be read before the culprit.
                    if ((fact.content_tags() & ~(analysis::tag::kInputDim | analysis::tag::kInputValue)) != 0)
                      decline("it is not known from shapes and constants");
                    b.replace(shape_input, b.emit(fact));
                  });
  problem.mend_by_forms();
}

void report_node(ir::Node& node, Bar bar, const std::vector<ir::Use>& uses, Report& report) {
  std::vector<const ir::Node*> path{&node};
  for (const ir::Use& use : uses) path.push_back(use.node);
  const ir::Node& blamed = *path.back();
  const Fact& shape_input = report.in(blamed, uses.back().index);
  Problem& problem = report.error(&node, *bar.limit,
                                  fmt::format("`{}` cannot compute a shape{} in {}", node.op_type,
                                              bar.circumstance, report.target.title()));
  problem
      .cause(fmt::format("its result sets the shape of the {} {}{}", blamed.op_type, mention(blamed),
                         shape_input.contents ? ", which is given " + to_string(*shape_input.contents) : ""))
      .path(path)
      .note(fmt::format("the parser blames {}, which is not at fault", mention(blamed)))
      .help("compute that size with integer arithmetic on `tensor.shape`");
  uses.back().index >= 0 ? offer_resynthesis(problem, uses.back()) : void(problem.mend_by_forms());
}

void check(Report& report) {
  // What lies behind a culprit goes with it, and is no finding of its own. Newer releases leave to the device
  // what the host cannot compute.
  const bool asks_device = report.target.is_in(target::kAsksDeviceForSizes);
  const analysis::ShapeTensors shape_tensors(report.facts, [&](const ir::Node& node) {
    return bar_on(node, report).limit == nullptr && (!asks_device || target::host_computes(node.op));
  });
  ir::walk(report.model.graph, [&](ir::Node& node) {
    const auto output = std::ranges::find_if(
        node.outputs, [&](const ir::Value* each) { return each != nullptr && shape_tensors.contains(*each); });
    const Bar bar = output != node.outputs.end() ? bar_on(node, report) : Bar{};
    if (bar.limit != nullptr) report_node(node, bar, shape_tensors.path_from(**output), report);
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
        "one, exports a OneHot into the repeats of a Tile. The same op is fine elsewhere.\n\n"
        "The oldest releases also hold shape tensors to integer vectors of a static length. PyTorch's `pad` "
        "breaks that by "
        "reordering its list as a matrix, and `interpolate` by scaling sizes as floats.",
    .check_model = check,
};

}  // namespace trtmend::rules
