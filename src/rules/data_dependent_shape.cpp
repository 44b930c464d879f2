#include <algorithm>
#include <set>

#include "analysis/data_sizes.h"
#include "forms/bounding/bounding.h"
#include "rules/core/rule.h"
#include "target/data_size_limits.h"

namespace trtmend::rules {
namespace {

void check(Report& report) {
  if (!report.target.has(target::kNoDataSizes)) return;
  const analysis::DataSizes sizes(report.facts);
  const auto is_reached = [&](const ir::Value* value) { return value != nullptr && sizes.reaches(*value); };
  std::set<const ir::Node*> covered;
  for (ir::Node* node : report.model.graph.nodes) {
    if (covered.contains(node) || !std::ranges::any_of(node->outputs, is_reached)) continue;
    const ir::Node* maker = sizes.is_made_by(*node) ? node : sizes.maker_within(*node);
    if (maker == nullptr) continue;
    // All that the size meets goes with it.
    std::ranges::copy(sizes.region_of(*node), std::inserter(covered, covered.end()));
    Problem& problem =
        maker->op == Op::NonMaxSuppression
            ? report
                  .wrong_result(node, target::kSuppressionIsPadded,
                                fmt::format("{} pads the result of `NonMaxSuppression`", report.target.title()))
                  .cause("it always gives as many rows as it could, and does not say how many are real")
            : report
                  .error(node, target::kNoDataSizes,
                         fmt::format("{} has no sizes that depend on data", report.target.title()))
                  .cause(fmt::format("the size of what this {} gives is known only as the model runs",
                                     maker->op_type));
    problem.help("keep sizes fixed and mask what does not count, or end the model before this node")
        .mend(std::string(forms::kPadsRegion), [](Builder& b) { forms::pad_region(b, forms::Ends::Padded); });
  }
}

}  // namespace

extern const Rule data_dependent_shape{
    .id = "data-dependent-shape",
    .doc =
        "Old releases work out every shape before the engine runs, so no size may depend on the contents of a "
        "tensor, "
        "not even through a plugin. The finding names the first node of each part of the graph that has such "
        "sizes. A size from a small integer input "
        "is allowed: that input is a shape tensor.\n\n"
        "`fix` carries each tensor at its greatest size and masks the padding. That is exact unless an "
        "output's size depends "
        "on data. See [data-dependent shapes](../data-dependent-shapes.md).",
    .check_model = check,
    .stage = Stage::Restructure,
};

}  // namespace trtmend::rules
