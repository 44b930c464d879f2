#include "rules/core/rule.h"
#include "target/shape_limits.h"

namespace trtmend::rules {
namespace {

bool is_dynamic_list(const ir::Node& node, int index, const analysis::Facts& facts) {
  if (node.input(index) == nullptr || !analysis::is_shape_input(node, index)) return false;
  const Fact& list = facts[*node.input(index)];
  return list.rank() == 1 && !list.static_shape() && (list.shape_tags() & analysis::tag::kUnresolved) == 0;
}

void fix_lengths(Builder& b) {
  b.needs(ir::Liberty::Profile);
  for (int i = 0; i < std::ssize(b.anchor().inputs); ++i) {
    if (!is_dynamic_list(b.anchor(), i, b.facts())) continue;
    const sym::Interval length = b.facts().bounds_in_profile(b.input(i).dim(0));
    if (length.lo != length.hi) decline("an engine's ranks are fixed, and no given shapes fix this one");
    b.set_input(b.anchor(), i, b.reshape(b.input(i), {length.lo}));
  }
}

void check(ir::Node& node, Report& report) {
  for (int i = 0; i < std::ssize(node.inputs); ++i) {
    if (!is_dynamic_list(node, i, report.facts)) continue;
    report
        .error(&node, target::kShapeHasFixedLength,
               fmt::format("`{}` is given a list of sizes whose length is dynamic", node.op_type))
        .cause(fmt::format("{} is {}", code(node.input(i)->name), to_string(report.in(node, i))))
        .help("declare that list with a static length")
        .mend("gives the list the length that it has in the profile", fix_lengths);
    return;
  }
}

}  // namespace

extern const Rule rank_not_fixed{
    .id = "rank-not-fixed",
    .doc =
        "Every tensor's rank is known when the engine is built, so the `shape` of a Reshape, and lists like "
        "it, need a static length. It is not enough that the profile fixes the length.",
    .ops = {Op::Reshape, Op::Expand, Op::ConstantOfShape, Op::Tile, Op::Slice, Op::Pad, Op::Resize},
    .check_node = check,
    .stage = Stage::Restructure,
};

}  // namespace trtmend::rules
