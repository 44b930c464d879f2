#include "rules/core/layer_check.h"
#include "target/indexing_limits.h"

namespace trtmend::rules {
namespace {

void check_cache(const LayerCheck& c) {
  c.refuse_if(c.report.in(c.node, 1).level <= Level::Constant, target::kScatteredUpdateIsComputed,
              "cannot write a constant");
  c.refuse_if(c.is_dynamic(c.dim(0, c.node.integer("axis", -2))), target::kScatteredCacheIsStatic,
              "needs a cache of a static length", c.about_input(0));
}

void check(ir::Node& node, Report& report) {
  const LayerCheck c{node, report};
  if (node.op == Op::TensorScatter) return check_cache(c);
  const std::string_view reduction = node.text("reduction", "none");
  const bool reduces = reduction != "none";
  const std::string cause = fmt::format("its `reduction` is {}", code(reduction));
  c.misread_if(reduces, target::kReductionIgnored, "overwrites instead of combining",
               cause + ", which the parser does not read");
  if (node.op == Op::ScatterND) {
    c.refuse_if(node.has("reduction"), target::kNoReductionAttribute, "cannot have a `reduction`", cause);
    return c.refuse_if(reduces, target::kNoTupleReduction, "cannot have a `reduction`", cause);
  }
  c.refuse_if(reduces, target::kNoElementReduction, "cannot have a `reduction`", cause);
  c.refuse_if(reduction == "mean" && !report.target.has(target::kNoElementReduction), target::kNoMeanReduction,
              "cannot take a mean");
  if (reduces) return;  // A plugin takes it, or it is mended already.
  const int64_t axis = node.integer("axis", 0);
  c.refuse_if(report.facts.bounds_in_profile(c.dim(1, axis) - c.dim(0, axis)).lo > 0, target::kUpdatesFitData,
              "cannot have more updates than places along its axis", c.about_input(1));
}

}  // namespace

extern const Rule scatter_limit{
    .id = "scatter-limit",
    .doc =
        "A scatter has a `reduction` that the release refuses or, before 10.0, silently drops, or more updates "
        "than "
        "places; or a TensorScatter has a cache of dynamic length.\n\n"
        "For a reduction `fix` compares every update with every place if the profile keeps that small, and "
        "otherwise sorts the updates in a Loop. Either is right at every shape, and slower than a native "
        "scatter.",
    .ops = {Op::ScatterND, Op::ScatterElements, Op::Scatter, Op::TensorScatter},
    .check_node = check,
};

}  // namespace trtmend::rules
