#include "rules/core/layer_check.h"
#include "target/indexing_limits.h"

namespace trtmend::rules {
namespace {

void check_split(const LayerCheck& c) {
  constexpr int kFirstOpsetWithUnevenParts = 18;
  if (c.node.input(1) != nullptr || c.report.model.file_opset < kFirstOpsetWithUnevenParts) return;
  const Expr length = c.dim(0, c.node.integer("axis", 0));
  c.misread_if(c.fixed(sym::mod(length, std::ssize(c.node.outputs))) != 0, target::kSplitRoundsDown,
               "loses the end of an axis that it cannot divide evenly",
               fmt::format("it cuts {} elements into {} parts, and the parser rounds each down",
                           sym::to_string(length), c.node.outputs.size()));
}

void check_shape(const LayerCheck& c) {
  const int rank = c.report.in(c.node, 0).rank();
  const bool is_whole =
      (!c.node.has("end") && c.node.integer("start", 0) == 0) || c.report.out(c.node).static_size() == rank;
  c.misread_if(!is_whole, target::kShapeRangeIgnored, "gives the whole shape",
               "the parser reads neither `start` nor `end`");
}

void check_slice(const LayerCheck& c) {
  constexpr int kFirstOpsetWithInputs = 10;
  if (c.node.input(3) != nullptr || c.report.model.opset < kFirstOpsetWithInputs) return;
  c.refuse_if(sym::proves_less(c.dim(1, 0), c.rank(0)), target::kSliceNeedsAxes,
              "needs `axes` unless it cuts every axis", c.about_input(0));
}

void check(ir::Node& node, Report& report) {
  const LayerCheck c{node, report};
  switch (node.op) {
    case Op::Split: return check_split(c);
    case Op::Shape: return check_shape(c);
    case Op::Slice: return check_slice(c);
    case Op::GatherElements:
      return c.refuse_if(c.is_dynamic(sym::product(c.shape(0)) * sym::product(c.shape(1))),
                         target::kGatherElementsIsStatic, "needs static shapes", c.about_input(0));
    case Op::GatherND:
      return c.refuse_if(c.is_dynamic(c.dim(1, -1)), target::kTupleLengthIsStatic,
                         "needs indices with a static last axis", c.about_input(1));
    case Op::ReverseSequence:
      return c.refuse_if(c.is_dynamic(c.dim(0, node.integer("batch_axis", 1))), target::kReversalIsStatic,
                         "needs a static batch", c.about_input(0));
    default:
      return c.misread_if(node.text("mode", "DCR") == "CRD", target::kSpaceToDepthModeIgnored,
                          "orders the channels as `DCR`", "the parser does not read `mode`");
  }
}

}  // namespace

extern const Rule indexing_limit{
    .id = "indexing-limit",
    .doc =
        "An op that picks or moves elements has a form that the release refuses or misreads. Before 10.0 a "
        "Shape's "
        "`start` and `end` are dropped and an uneven Split loses its tail, which matters for models from "
        "PyTorch's "
        "dynamo exporter. A Slice without `axes` must cut every axis, and some gathers need static sizes.",
    .ops = {Op::Split, Op::Shape, Op::Slice, Op::GatherElements, Op::GatherND, Op::ReverseSequence,
            Op::SpaceToDepth},
    .check_node = check,
};

}  // namespace trtmend::rules
