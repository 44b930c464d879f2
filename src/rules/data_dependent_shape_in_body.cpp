#include <algorithm>

#include "analysis/data_sizes.h"
#include "forms/bounding/bounding.h"
#include "rules/core/rule.h"
#include "target/data_size_limits.h"
#include "target/op_support.h"

namespace trtmend::rules {
namespace {

void check_graph(const ir::Graph& graph, const analysis::DataSizes& sizes, Report& report) {
  for (ir::Node* node : graph.nodes) {
    // The builder dissolves an If that it can decide.
    const ir::Graph* taken = node->op == Op::If ? report.facts.decided_branch(*node) : nullptr;
    if (taken != nullptr) check_graph(*taken, sizes, report);
    const ir::Node* maker = taken == nullptr ? sizes.maker_within(*node) : nullptr;
    if (maker == nullptr) continue;
    Problem& problem =
        report
            .error(node, target::kNoDataSizesInBodies,
                   fmt::format("a size inside {} `{}` depends on data", node->op == Op::If ? "an" : "a",
                               node->op_type))
            .cause(fmt::format("the size of what the {} {} gives is known only once the body runs",
                               maker->op_type, mention(*maker)))
            .path({maker, node})
            .help("keep sizes fixed in the body, and mask what does not count");
    const auto offer_padding = [&] {
      problem.mend(std::string(forms::kPadsRegion), [](Builder& b) { forms::pad_region(b, forms::Ends::Cut); });
    };
    // Padding would replace the release's own layer.
    const bool is_native = maker->op != Op::NonMaxSuppression || target::supports(report.target, maker->op);
    if (!is_native) offer_padding();
    problem.mend_by_forms();
    if (is_native) offer_padding();
  }
}

void check(Report& report) {
  const auto has_bodies = [](const ir::Node* node) { return !node->bodies().empty(); };
  if (std::ranges::any_of(report.model.graph.nodes, has_bodies))
    check_graph(report.model.graph, analysis::DataSizes(report.facts), report);
}

}  // namespace

extern const Rule data_dependent_shape_in_body{
    .id = "data-dependent-shape-in-body",
    .doc =
        "Only the main graph may give a tensor a size that depends on data. A body may read such a tensor, but "
        "not make "
        "one: no NonZero or NonMaxSuppression, and no Slice, Range or Expand by a computed amount. "
        "torchvision's detectors have their "
        "NonMaxSuppression in an If that guards against having no boxes.\n\n"
        "`fix` moves the work out of such an If. Otherwise it pads the body's tensors to their greatest sizes, "
        "and cuts the results "
        "afterwards. See [data-dependent shapes](../data-dependent-shapes.md).",
    .check_model = check,
    .stage = Stage::Restructure,
};

}  // namespace trtmend::rules
