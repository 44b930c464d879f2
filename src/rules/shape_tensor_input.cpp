#include <algorithm>

#include "rules/core/edits.h"
#include "target/data_size_limits.h"
#include "target/shape_limits.h"

namespace trtmend::rules {
namespace {

/// PRelu with a slope of 1 changes nothing, but only the device can compute it.
void pass_through_device(Builder& b, int index) {
  const Val x = b.input(index);
  const Type wide = x.type() == Type::Double ? Type::Double : Type::Float;
  b.note("the size now depends on data, so the host waits for the device there");
  read_instead(b, *x.value(), b.cast(b.op(Op::PRelu, {b.cast(x, wide), b.scalar(wide, 1)}), x.type()));
}

bool is_followed(const ir::Node& node) { return target::host_computes(node.op); }

void report_use(ir::Use use, std::vector<ir::Use> rest, Report& report) {
  const ir::Value& input = *use.node->input(use.index);
  const Type type = report.facts[input].type;
  std::vector<const ir::Node*> path{use.node};
  for (const ir::Use& step : rest) path.push_back(step.node);
  const ir::Node& shaped = *path.back();
  Problem& problem =
      report.error(use.node, target::kShapeInputIsInteger,
                   fmt::format("the input {} sets a shape, but is {}", code(input.name), name(type)));
  problem.cause(fmt::format("the {} {} takes a size from it", shaped.op_type, mention(shaped)))
      .path(path)
      .help("export it as a constant, or pass the size itself as an integer");
  if (shaped.op == Op::Resize || shaped.op == Op::Upsample || report.target.has(target::kNoDataSizes)) {
    problem.no_fix("the size would depend on data, which is refused there too");
    return;
  }
  problem.mend("passes it through an op that the host cannot compute",
               [index = use.index](Builder& b) { pass_through_device(b, index); });
}

void check(Report& report) {
  std::optional<analysis::ShapeTensors> on_host;
  for (const ir::Value* input : report.model.inputs()) {
    const Fact& fact = report.facts[*input];
    const bool is_index = fact.type == Type::Int32 || fact.type == Type::Int64;
    if (is_index || fact.container != ir::Container::Tensor || !fact.static_shape()) continue;
    if (!on_host) on_host.emplace(report.facts, is_followed);
    if (!on_host->contains(*input)) continue;
    for (const ir::Use use : input->uses) {
      const auto next = std::ranges::find_if(use.node->outputs, [&](const ir::Value* output) {
        return output != nullptr && on_host->contains(*output);
      });
      if (analysis::is_shape_input(*use.node, use.index)) {
        report_use(use, {}, report);
      } else if (next != use.node->outputs.end() && is_followed(*use.node) &&
                 !(use.node->op == Op::CastLike && use.index == 1)) {
        report_use(use, on_host->path_from(**next), report);
      }
    }
  }
}

}  // namespace

extern const Rule shape_tensor_input{
    .id = "shape-tensor-input",
    .doc =
        "An input of a static shape from which a size is computed is a *shape tensor*, and must be int32 or "
        "int64. TensorRT follows a "
        "size back through every op that it can compute on the host, however large the tensors, so a float "
        "scale or a bool mask can "
        "be caught. It stops at others, such as Conv and Softmax.\n\n"
        "`fix` puts in a PRelu of slope 1, where the release takes sizes that depend on data. That was seen to "
        "build on TensorRT-RTX only.",
    .check_model = check,
};

}  // namespace trtmend::rules
