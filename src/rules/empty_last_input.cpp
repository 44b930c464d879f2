#include "rules/core/layer_check.h"

namespace trtmend::rules {
namespace {

void check(ir::Node& node, Report& report) {
  const target::Limit& limit =
      node.op == Op::LayerNormalization ? target::kEmptyBiasCounts : target::kEmptyInputCounts;
  if (node.inputs.empty() || node.inputs.back() != nullptr || !report.target.has(limit) ||
      !target::supports(report.target, node.op))
    return;
  if (node.op == Op::Dropout && node.inputs.size() < 3) return;  // It never looks at `ratio`.
  if (node.op == Op::Clip && node.inputs.size() == 3) return;    // With three, it tests each bound.
  report.error(&node, limit, LayerCheck{node, report}.title("cannot end its inputs with an empty name"))
      .cause("the importer counts the inputs, and so takes the omitted one as given")
      .mend("drops the empty name", [](Builder& b) { b.replace(b.again(b.inputs())); });
}

}  // namespace

extern const Rule empty_last_input{
    .id = "empty-last-input",
    .doc =
        "ONNX lets a node omit its last inputs either by stopping short or by giving them empty names. Some "
        "importers take only the first way. Empty names before a given input are fine.",
    .ops = {Op::Clip, Op::Conv, Op::Dropout, Op::Gemm, Op::LayerNormalization, Op::RotaryEmbedding, Op::Slice,
            Op::Split, Op::Squeeze, Op::Trilu},
    .check_node = check,
};

}  // namespace trtmend::rules
