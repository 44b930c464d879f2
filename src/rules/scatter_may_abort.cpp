#include "rules/core/rule.h"
#include "target/indexing_limits.h"

namespace trtmend::rules {
namespace {

void check(ir::Node& node, Report& report) {
  const Fact& data = report.in(node, 0);
  if (!report.target.has(target::kDynamicScatterAborts) || !data.shape) return;
  const sym::Interval volume = report.facts.bounds_in_profile(sym::product(*data.shape));
  if (volume.lo == volume.hi) return;
  report
      .risk(
          &node, target::kDynamicScatterAborts,
          fmt::format("a `ScatterND` into a dynamic shape may abort the builder of {}", report.target.title()))
      .cause(fmt::format("it writes into {}", to_string(data)))
      .note("the abort names no node, and the same op may well build in another model")
      .help("build the tensor with Concat or Stack instead of assigning to its slices")
      .mend_by_forms();
}

}  // namespace

extern const Rule scatter_may_abort{
    .id = "scatter-may-abort",
    .doc =
        "TensorRT 8.2's builder is reported to abort on PointPillars with ``Assertion `is_tensor()' failed``, "
        "and "
        "names no node. The suspect is a ScatterND into a tensor of dynamic shape, which is how PyTorch "
        "exports "
        "`x[:, :, 0] = y`. Nobody has confirmed that on a real 8.2, so it is a risk and does not block.\n\n"
        "`fix --mend scatter-may-abort` replaces the node by a form without any scatter: one Where for an "
        "assignment to slices, and otherwise a Gather of each place's last update.",
    .ops = {Op::ScatterND},
    .check_node = check,
};

}  // namespace trtmend::rules
