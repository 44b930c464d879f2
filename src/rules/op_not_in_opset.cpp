#include "rules/core/rule.h"

namespace trtmend::rules {
namespace {

constexpr target::Limit kValidOnnx{"all", target::docs("ONNX's operator schemas"), ""};

void check(ir::Node& node, Report& report) {
  const bool is_as_read = !node.source.empty() && !node.edited && report.model.opset == report.model.file_opset;
  if (is_as_read) return;
  const auto why_invalid = [&](int opset) { return report.facts.why_invalid(node, opset); };
  const auto reason = why_invalid(report.model.opset);
  if (!reason) return;
  // A node that the file already had wrong is not ours to judge.
  if (!node.source.empty() && why_invalid(report.model.file_opset) &&
      report.model.opset == report.model.file_opset)
    return;
  Problem& problem =
      report.error(&node, kValidOnnx,
                   fmt::format("this `{}` cannot be written in opset {}", node.op_type, report.model.opset));
  problem.cause(*reason);
  const int newest = std::max(report.target.release().opset, report.model.opset);
  // A model without standard ops has no opset to stay near, and every release reads this one.
  constexpr int kWellTrodden = 13;
  const int first = report.model.opset == 0 ? kWellTrodden : report.model.opset + 1;
  for (int opset = first; opset <= newest && !report.model.opset_is_capped; ++opset) {
    if (why_invalid(opset)) continue;
    problem.mend(fmt::format("raises the opset to {}", opset), [opset](Builder& b) {
      b.edit_model([opset](ir::Model& model) { model.opset = std::max(model.opset, opset); });
    });
    return;
  }
  problem.mend_by_forms();
}

}  // namespace

extern const Rule op_not_in_opset{
    .id = "op-not-in-opset",
    .doc =
        "Keeps the output of `fix` valid ONNX. Where a repair uses an op or a type that the model's opset "
        "lacks, the "
        "opset is raised, no further than the release reads; where a node cannot follow to another opset, it "
        "is "
        "rewritten. It never fires on a model as it was read.",
    .check_node = check,
    .stage = Stage::Restructure,
};

}  // namespace trtmend::rules
