#include "rules/core/rule.h"
#include "target/op_support.h"

namespace trtmend::rules {
namespace {

void check(ir::Node& node, Report& report) {
  if (target::supports(report.target, node.op)) return;
  const std::string name =
      node.domain.empty() ? std::string(node.op_type) : fmt::format("{}.{}", node.domain, node.op_type);
  Problem& problem = report.error(&node, target::refusal_of(report.target, node.op),
                                  fmt::format("{} has no {}", report.target.title(), code(name)));
  problem.mend_by_forms().help("write it with other ops before export, or build with a plugin for it");
  for (const target::Target& other : target::Target::all()) {
    if (other.release().is_rtx() != report.target.release().is_rtx() || !target::supports(other, node.op))
      continue;
    problem.note(fmt::format("{} is the first that has it", other.title()));
    break;
  }
}

}  // namespace

extern const Rule unsupported_op{
    .id = "unsupported-op",
    .doc =
        "The release has no importer for the op, so its parser looks for a plugin of that name and fails. Ops "
        "in If, "
        "Loop and Scan bodies count, and so do ops whose results nothing uses: the parser imports them all.",
    .check_node = check,
};

}  // namespace trtmend::rules
