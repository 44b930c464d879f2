#include <algorithm>
#include <map>

#include "rules/core/rule.h"
#include "target/output_limits.h"

namespace trtmend::rules {
namespace {

/// Those at the end are dropped, and the others get names.
void write_without_gaps(Builder& b) {
  const ir::Node& node = b.anchor();
  if (node.op == Op::Other || !node.bodies().empty()) decline("its outputs cannot be named for it");
  size_t count = node.outputs.size();
  while (count > 1 && node.output(count - 1) == nullptr && node.op != Op::Split) --count;
  b.replace(b.multi(node.op, count, b.inputs(), {node.attributes.begin(), node.attributes.end()}));
}

void report_node(ir::Node& node, const target::Limit& limit, std::string title, Report& report) {
  report.error(&node, limit, std::move(title))
      .note("ONNX allows an empty name for an output that is not wanted")
      .mend("writes the node without empty names", write_without_gaps);
}

void check(Report& report) {
  const bool minds_two = report.target.has(target::kOutputNamesAreUnique);
  std::map<const ir::Graph*, ptrdiff_t> omitted;
  ir::walk(report.model.graph, [&](ir::Node& node) {
    const ptrdiff_t count = std::ranges::count(node.outputs, nullptr);
    if (count == 0 || !report.facts.is_parsed(node)) return;
    if (minds_two && (omitted[node.graph] += count) > 1) {
      report_node(node, target::kOutputNamesAreUnique, "two outputs in one graph have an empty name", report);
    } else if (node.op == Op::Dropout && report.target.has(target::kDropoutMaskIsNamed)) {
      report_node(node, target::kDropoutMaskIsNamed, "the mask of a `Dropout` has an empty name", report);
    }
  });
}

}  // namespace

extern const Rule omitted_output{
    .id = "omitted-output",
    .doc =
        "An optional output is left out by giving it an empty name. Older parsers take that for a name like "
        "any "
        "other when they sort the nodes, so a second one in the same graph is a duplicate. Recurrent layers of "
        "which only the last state is used are the usual source.",
    .check_model = check,
};

}  // namespace trtmend::rules
