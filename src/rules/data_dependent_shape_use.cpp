#include <algorithm>
#include <set>
#include <utility>

#include "analysis/data_sizes.h"
#include "forms/bounding/bounding.h"
#include "forms/core/compaction.h"
#include "rules/core/rule.h"
#include "target/data_size_limits.h"
#include "target/shape_limits.h"

namespace trtmend::rules {
namespace {

namespace tag = analysis::tag;

/// Whether a tensor soon after this one has a dynamic size beside the one that depends on data.
bool meets_dynamic_size(const ir::Value& value, const Report& report, int steps = 3) {
  const Fact& fact = report.facts[value];
  if (!fact.shape_depends_on_data()) return false;
  const auto is_dynamic = [&](Expr size) {
    const sym::Interval range = report.facts.bounds_in_profile(size);
    return size.tags() == tag::kInputDim && range.lo != range.hi;
  };
  if (std::ranges::any_of(*fact.shape, is_dynamic)) return true;
  return steps > 0 && std::ranges::any_of(value.uses, [&](ir::Use use) {
           return use.node->output() != nullptr && meets_dynamic_size(*use.node->output(), report, steps - 1);
         });
}

void count_in_integers(Builder& b) {
  const Val start = b.input(0), step = b.input(2);
  const Val count = b.cast(b.op(Op::Ceil, {(b.input(1) - start) / step}), Type::Int64);
  const Val places = b.op(Op::Range, {b.emit_scalar(0), count, b.emit_scalar(1)});
  b.replace(start + b.cast(places, start.type()) * step);
}

void check_range(ir::Node& node, Report& report) {
  const ir::Node* source = node.input(1)->producer;
  while (source != nullptr && source->op != Op::Shape &&
         (source->op == Op::Cast || source->op == Op::Gather || source->op == Op::Squeeze ||
          source->op == Op::Slice))
    source = source->input(0)->producer;
  const auto& contents = report.in(node, 1).contents;
  const auto* limit = contents && contents->size() == 1 ? std::get_if<sym::Real>(&contents->front()) : nullptr;
  if (limit == nullptr || limit->is_constant() || limit->node->op != sym::RealOp::FromInteger ||
      source == nullptr || source->op != Op::Shape ||
      report.facts.bounds_in_profile(limit->node->integer).has_upper() ||
      !meets_dynamic_size(*node.output(), report))
    return;
  report.error(&node, target::kFloatRangeNeedsBound, "a `Range` of floats has a length with no bound")
      .cause(
          "it is as long as a tensor whose size depends on data, and the builder's limit for that overflows as "
          "a float")
      .help("make the range in integers, and cast it")
      .mend("counts in integers", count_in_integers);
}

void resize_to_at_least_one(Builder& b) {
  Vals inputs = b.inputs();
  const Val sizes = std::exchange(inputs[3], max(inputs[3], 1));
  b.replace(b.op(Op::Slice, {b.again(inputs)[0], b.full(Type::Int64, sizes.shape(), 0), sizes}));
}

void check_resize(ir::Node& node, const analysis::DataSizes& sizes, Report& report) {
  const auto wanted = report.in(node, 3).exprs();
  const auto may_be_zero = [](Expr size) {
    return (size.tags() & tag::kData) != 0 && sym::lower_bound(size) < 1;
  };
  if (!wanted || node.has("axes") || !sizes.is_made_by(node) || std::ranges::none_of(*wanted, may_be_zero))
    return;
  report.error(&node, target::kResizeIsNeverEmpty, "a `Resize` takes a size from data that may be zero")
      .help("clamp the size to at least 1")
      .mend("resizes to at least one pixel, and cuts the result", resize_to_at_least_one);
}

/// As in `x.cumsum(0)[-1]`.
void check_pick(ir::Node& node, std::optional<analysis::ShapeTensors>& on_host, Report& report) {
  const Fact& list = report.in(node, 0);
  const ir::Node* maker = node.input(0)->producer;
  if (maker == nullptr || list.level != Level::Data || !ir::is_integer(list.type) || list.rank() != 1 ||
      list.static_size() < analysis::kMostIntegers || target::host_computes(maker->op) ||
      report.out(node).static_size().value_or(analysis::kMostIntegers) >= analysis::kMostIntegers)
    return;
  if (!on_host)
    on_host.emplace(report.facts, [](const ir::Node& each) { return target::host_computes(each.op); });
  if (!on_host->contains(*node.output())) return;
  report.error(&node, target::kHostReadsShortLists, "a size is picked from a long list of integers")
      .cause(fmt::format("the host would fetch all {} that {} gives", *list.static_size(), mention(*maker)))
      .mend("picks it on the device",
            [](Builder& b) { b.replace(forms::from_device(b.again(b.inputs())[0])); });
}

bool goes_to_compiler(const ir::Node& node) {
  return node.op == Op::ScatterND || node.op == Op::ScatterElements || !node.bodies().empty();
}

void check(Report& report) {
  std::optional<analysis::DataSizes> sizes;
  const auto has_data_size = [&](const ir::Value* value) {
    return report.facts[*value].shape_depends_on_data();
  };
  const bool minds_compiler = report.target.has(target::kCompilerTakesNoDataSizes);
  const auto data_sizes = [&]() -> auto& { return sizes ? *sizes : sizes.emplace(report.facts); };
  std::optional<analysis::ShapeTensors> on_host;
  std::set<const ir::Node*> covered;
  for (ir::Node* node : report.model.graph.nodes) {
    if (node->op == Op::Range && report.target.has(target::kFloatRangeNeedsBound)) check_range(*node, report);
    if (node->op == Op::Gather && report.target.has(target::kHostReadsShortLists))
      check_pick(*node, on_host, report);
    if (node->op == Op::Resize && report.target.has(target::kResizeIsNeverEmpty) &&
        report.out(*node).shape_depends_on_data())
      check_resize(*node, data_sizes(), report);
    if (!minds_compiler || !goes_to_compiler(*node) || covered.contains(node) ||
        std::ranges::none_of(ir::values_read(*node), has_data_size))
      continue;
    std::ranges::copy(data_sizes().region_of(*node), std::inserter(covered, covered.end()));
    report
        .risk(node, target::kCompilerTakesNoDataSizes,
              fmt::format("{} may refuse a size that depends on data in `{}`", report.target.title(),
                          node->op_type))
        .cause("the op goes to the graph compiler, which is reported not to take such sizes")
        .mend(std::string(forms::kPadsRegion), [](Builder& b) { forms::pad_region(b, forms::Ends::Cut); });
  }
}

}  // namespace

extern const Rule data_dependent_shape_use{
    .id = "data-dependent-shape-use",
    .doc =
        "A release that has sizes which depend on data does not take them everywhere. A Range of floats "
        "overflows the builder's bounds if its length has no limit, as in VITS. TensorRT-RTX needs to see that "
        "a Resize is never empty, and cannot pick a size from 64 or more integers that the device computed.\n\n"
        "The first releases with such sizes are reported to refuse them in the ops that go to the graph "
        "compiler. Which ops "
        "those are is not documented, so scatters, Ifs and Loops are risks, and others are not flagged.",
    .check_model = check,
};

}  // namespace trtmend::rules
