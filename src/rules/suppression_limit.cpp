#include "forms/core/suppression.h"
#include "rules/core/rule.h"
#include "target/data_size_limits.h"

namespace trtmend::rules {
namespace {

void check(ir::Node& node, Report& report) {
  const Fact& scores = report.in(node, 1);
  if (!report.target.has(target::kSuppressionSeesFewBoxes) || scores.rank() != 3) return;
  const sym::Interval boxes = report.facts.bounds_in_profile((*scores.shape)[1] * (*scores.shape)[2]);
  if ((boxes.has_upper() ? boxes.hi : boxes.lo) <= target::kMostSuppressionBoxes) return;
  // Nothing then keeps the rest from being candidates, or from being wanted.
  const bool is_certain = boxes.lo > target::kMostSuppressionBoxes && node.input(4) == nullptr &&
                          report.in(node, 2).scalar() > target::kMostSuppressionBoxes &&
                          forms::rows_needed(node, report.facts) > target::kMostSuppressionBoxes;
  const std::string title = fmt::format("`NonMaxSuppression` {} all but the best {} boxes",
                                        is_certain ? "drops" : "may drop", target::kMostSuppressionBoxes);
  (is_certain ? report.wrong_result(&node, target::kSuppressionSeesFewBoxes, title)
              : report.risk(&node, target::kSuppressionSeesFewBoxes, title))
      .cause(fmt::format("an image has up to {} scores, and TensorRT looks at no more than that many of those "
                         "that pass the threshold",
                         boxes.has_upper() ? boxes.hi : boxes.lo))
      .help("choose a score threshold that fewer pass")
      .mend_by_forms();
}

}  // namespace

extern const Rule suppression_limit{
    .id = "suppression-limit",
    .doc =
        "TensorRT's own NonMaxSuppression considers only the best 5,000 candidates of each image, over all "
        "classes, and says "
        "nothing of the rest. On compute capability 5.3 and 6.2 the limit is 2,000.\n\n"
        "It is a wrong result where there are always more, with no score threshold and no smaller limit on the "
        "result. Where the "
        "data decides, it is a risk, and the native layer stays.",
    .ops = {Op::NonMaxSuppression},
    .check_node = check,
};

}  // namespace trtmend::rules
