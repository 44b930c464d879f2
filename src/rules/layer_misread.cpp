#include "forms/core/reduced_axes.h"
#include "rules/core/rule.h"
#include "target/layer_limits.h"
#include "target/op_support.h"

namespace trtmend::rules {
namespace {

/// One way in which the parser builds another function than the node's.
struct Misreading {
  const target::Limit& limit;
  bool (*applies)(const ir::Node&, const Report&);
  std::string_view effect;  ///< Follows the release's name; `{}` is the op.
  std::string_view cause;
  bool is_only_a_risk = false;
};

bool reduces_nothing(const ir::Node& node, const Report& report) {
  return ir::is_reduction(node.op) && forms::reduces_no_axes(node, report.facts);
}

bool changes_each_element(Op op) {
  return op == Op::ReduceL1 || op == Op::ReduceL2 || op == Op::ReduceLogSum || op == Op::ReduceSumSquare;
}

constexpr int kFirstOpsetWithTrueMask = 12;

constexpr Misreading kMisreadings[] = {
    {target::kTriluDefaultsToLower,
     [](const ir::Node& node, const Report&) { return node.op == Op::Trilu && !node.has("upper"); },
     "keeps the other triangle of this `{}`", "it has no `upper`, which ONNX takes as 1 and the parser as 0"},
    {target::kReduceNoopIgnored, reduces_nothing, "runs this `{}` over all axes instead of none",
     "it has `noop_with_empty_axes`, which the parser does not read"},
    {target::kReduceNoopSkipsAll,
     [](const ir::Node& node, const Report& report) {
       return changes_each_element(node.op) && reduces_nothing(node, report);
     },
     "returns the input of this `{}` unchanged",
     "with `noop_with_empty_axes` ONNX still applies its Abs, Log or square, and the parser does not"},
    {target::kBatchNormTrainingIgnored,
     [](const ir::Node& node, const Report&) {
       return node.op == Op::BatchNormalization && node.integer("training_mode", 0) != 0;
     },
     "runs this `{}` on the stored statistics, not the batch's",
     "it has `training_mode`, which the parser does not read"},
    {target::kAttentionIgnoresMore,
     [](const ir::Node& node, const Report&) { return node.op == Op::Attention && node.input(6) != nullptr; },
     "lets this `{}` attend to padding", "it has `nonpad_kv_seqlen`, which the parser does not read"},
    {target::kAttentionIgnoresMore,
     [](const ir::Node& node, const Report&) {
       return node.op == Op::Attention &&
              (node.integer("left_window_size", -1) >= 0 || node.integer("right_window_size", -1) >= 0);
     },
     "lets this `{}` attend outside its window",
     "the parser does not read `left_window_size` or `right_window_size`"},
    {target::kOldDropoutMaskIsFalse,
     [](const ir::Node& node, const Report& report) {
       return node.op == Op::Dropout && node.output_is_used(1) && report.model.opset < kFirstOpsetWithTrueMask;
     },
     "gives this `{}` a mask that is all false",
     "before opset 12 ONNX does not say what the mask is outside training", true},
    {target::kSeluDefaultAlpha,
     [](const ir::Node& node, const Report&) { return node.op == Op::Selu && !node.has("alpha"); },
     "rounds the `alpha` of this `{}`",
     "the parser's default is 1.6732, which moves negative results by 4 parts in 100,000", true},
    {target::kSeedIgnored,
     [](const ir::Node& node, const Report&) { return ir::is_random(node.op) && node.has("seed"); },
     "draws other numbers for this `{}` than its seed gives", "the parser ignores `seed`", true},
};

void check(ir::Node& node, Report& report) {
  for (const Misreading& row : kMisreadings) {
    if (!row.applies(node, report) || !report.target.has(row.limit) ||
        !target::supports(report.target, node.op))
      continue;
    std::string title =
        fmt::format("{} {}", report.target.title(), fmt::format(fmt::runtime(row.effect), node.op_type));
    Problem& problem = row.is_only_a_risk ? report.risk(&node, row.limit, std::move(title))
                                          : report.wrong_result(&node, row.limit, std::move(title));
    problem.cause(std::string(row.cause));
    if (node.op == Op::Trilu)
      problem.mend("states `upper`", [](Builder& b) { b.replace(b.again(b.inputs(), {{"upper", 1}})); });
    if (!row.is_only_a_risk) problem.mend_by_forms();
  }
}

}  // namespace

extern const Rule layer_misread{
    .id = "layer-misread",
    .doc =
        "The parser skips an attribute or input, or gives it another default than ONNX does, so the engine "
        "builds and computes something else: a Trilu without `upper`, a reduction with `noop_with_empty_axes`, "
        "Attention with a window or padded keys. Where ONNX leaves the result open, or the difference is near "
        "rounding, it is only a risk.",
    .check_node = check,
};

}  // namespace trtmend::rules
