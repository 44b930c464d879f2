#include "rules/core/layer_check.h"
#include "target/indexing_limits.h"

namespace trtmend::rules {
namespace {

void check_k(const LayerCheck& c) {
  const auto contents = c.report.in(c.node, 1).exprs();
  if (!contents || contents->size() != 1) return;
  const Expr k = contents->front();
  const sym::Interval bounds = c.report.facts.bounds_in_profile(k);
  // The builder tries the profile's optimal shapes. Past those, the engine fails when it is run.
  const bool is_refused = c.at_optimum(k).value_or(bounds.lo) > target::kLargestK;
  const std::string cause = fmt::format("its K is {}", sym::to_string(k));
  c.refuse_if(is_refused, target::kKIsLimited, fmt::format("needs a K of at most {}", target::kLargestK),
              cause);
  c.doubt_if(!is_refused && bounds.has_upper() && bounds.hi > target::kLargestK &&
                 (k.tags() & analysis::tag::kUnresolved) == 0,
             target::kKIsLimited, fmt::format("fails at run time once K passes {}", target::kLargestK),
             fmt::format("{}, which can reach {}", cause, bounds.hi));
}

void check(ir::Node& node, Report& report) {
  const LayerCheck c{node, report};
  const bool is_top_k = node.op == Op::TopK;
  if (is_top_k) check_k(c);
  c.misread_if(node.integer("largest", 1) == 0, target::kSmallestIgnored,
               "gives the largest values, not the smallest", "the parser does not read `largest`");
  c.refuse_if(!is_top_k && c.rank(0) == 1, target::kArgMaxRank, "needs an input of rank 2 or more",
              c.about_input(0));
  const int64_t axis = node.integer("axis", is_top_k ? -1 : 0);
  c.refuse_if((axis < 0 ? -axis : c.rank(0) - axis) > target::kSearchableAxes, target::kSearchesLastAxes,
              fmt::format("can search only the last {} axes", target::kSearchableAxes), c.about_input(0));
}

}  // namespace

extern const Rule top_k_limit{
    .id = "top-k-limit",
    .doc =
        "TopK, ArgMax and ArgMin become one layer, which takes at most 3840 values, from one of the last four "
        "axes "
        "of a tensor that has at least two. Before 8.5 it always takes the largest. A K that passes the limit "
        "only "
        "beyond the profile's optimal shapes builds and fails later, so it is a risk.",
    .ops = {Op::TopK, Op::ArgMax, Op::ArgMin},
    .check_node = check,
};

}  // namespace trtmend::rules
