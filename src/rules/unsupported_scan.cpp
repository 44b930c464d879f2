#include <algorithm>

#include "rules/core/rule.h"
#include "target/flow_limits.h"

namespace trtmend::rules {
namespace {

void check(ir::Node& node, Report& report) {
  const bool has_batch = report.model.file_opset < 9;
  if (has_batch && node.input(0) != nullptr)
    report.error(&node, target::kScanTakesNoLengths, "`Scan` cannot take `sequence_lens`")
        .mend_by_forms()
        .help("export it as a Loop");
  if (node.integer("num_scan_inputs") == std::ssize(node.inputs) - (has_batch ? 1 : 0))
    report.error(&node, target::kScanNeedsState, "a `Scan` needs a state variable").mend_by_forms();
  for (const std::string_view list : {"scan_input_axes", "scan_output_axes"}) {
    if (std::ranges::none_of(node.integers(list), [](int64_t axis) { return axis < 0; })) continue;
    report.error(&node, target::kScanAxesAreNotNegative, fmt::format("`Scan` cannot take negative `{}`", list))
        .cause("the parser counts them back from rank 8, whatever the tensor's rank")
        .mend_by_forms();
  }
}

}  // namespace

extern const Rule unsupported_scan{
    .id = "unsupported-scan",
    .doc =
        "The parser's Scan needs at least one state variable, misreads negative axes, and refuses opset 8's "
        "`sequence_lens`. `fix` writes the first two kinds as a Loop.",
    .ops = {Op::Scan},
    .check_node = check,
};

}  // namespace trtmend::rules
