#include <set>

#include "rules/core/rule.h"
#include "target/constant_inputs.h"
#include "target/shape_limits.h"

namespace trtmend::rules {
namespace {

using target::Constness;

void report_input(ir::Node& node, const target::ConstantInput& row, Report& report) {
  const ir::Value& input = *node.input(row.index);
  const Fact& fact = report.facts[input];
  Problem& problem = report.error(
      &node, row.limit,
      fmt::format("`{}` needs constant `{}` in {}", node.op_type, row.name, report.target.title()));
  const std::string source =
      input.producer != nullptr ? mention(*input.producer) + " computes" : code(input.name) + " feeds";
  if (input.producer != nullptr) problem.path({input.producer, &node});
  if (fact.level > Level::Constant) {
    const bool has_formula = fact.contents && fact.level == Level::Shapes;
    problem.cause(fmt::format("{} `{}` at run time{}", source, row.name,
                              has_formula ? ", as " + to_string(*fact.contents) : ""));
    problem.mend_by_forms().help(fmt::format("export with a fixed `{}`", row.name));
    return;
  }
  const bool is_short = fact.contents && fact.content_tags() == 0 && fact.contents->size() <= 8;
  problem.cause(fmt::format("{} `{}` in the graph, though it is always {}", source, row.name,
                            is_short ? to_string(*fact.contents) : "the same"));
  if (row.limit.message.find("dynamic") != std::string_view::npos)
    problem.note("the message says \"dynamic\", but dynamic shapes are not at fault");
  problem.mend(fmt::format("stores `{}` as an initializer", row.name),
               [index = row.index](Builder& b) { b.set_input(b.anchor(), index, b.fold(b.input(index))); });
}

void check_row(ir::Node& node, const target::ConstantInput& row, Report& report) {
  const Fact& fact = report.in(node, row.index);
  if (!report.target.has(row.limit) || node.input(row.index) == nullptr) return;
  if (row.needs == Constness::Absent) {
    report
        .error(&node, row.limit,
               fmt::format("`{}` cannot take `{}` in {}", node.op_type, row.name, report.target.title()))
        .mend_by_forms();
  } else if (fact.level > (row.needs == Constness::Weights ? Level::Weights : Level::Constant) &&
             fact.static_size() != 0) {
    report_input(node, row, report);
  }
}

/// Without axes the parser must see for itself which sizes are 1.
void check_squeeze(ir::Node& node, Report& report) {
  const Fact& input = report.in(node, 0);
  if (node.input(1) != nullptr || !input.shape || input.static_shape() ||
      !report.target.has(target::kSqueezeNeedsAxes))
    return;
  report.error(&node, target::kSqueezeNeedsAxes, "`Squeeze` needs `axes` when its input's shape is dynamic")
      .cause(fmt::format("its input is {}", to_string(input)))
      .help("name the dimension to squeeze")
      .mend("names the axes", [](Builder& b) {
        const Val x = b.input(0);
        rewrite::Ints axes;
        for (int axis = 0; axis < x.rank(); ++axis) {
          if (x.dim(axis) == 1) axes.push_back(axis);
          if (x.dim(axis) == 1 || sym::proves_different(x.dim(axis), 1)) continue;
          // An engine's ranks are fixed, so it can serve only one of the two cases.
          b.needs(ir::Liberty::Profile);
          b.note(fmt::format("the original also drops axis {} when {} is 1; the new model never does", axis,
                             to_string(x.dim(axis))));
        }
        b.replace(b.squeeze(x, axes));
      });
}

void check(ir::Node& node, Report& report) {
  for (const target::ConstantInput& row : target::constant_inputs()) {
    if (row.op == node.op) check_row(node, row, report);
  }
  if (node.op == Op::Squeeze) check_squeeze(node, report);
  if (node.op == Op::Range && ir::is_float(report.in(node, 0).type)) {
    for (const auto& [index, name] : {std::pair(0, "start"), {1, "limit"}, {2, "delta"}}) {
      check_row(node, {node.op, index, name, Constness::Weights, target::kFloatRangeIsConstant}, report);
    }
  }
  if (node.op == Op::Resize && node.has("axes") &&
      std::ssize(node.integers("axes")) < report.in(node, 0).rank()) {
    check_row(node, {node.op, 2, "scales", Constness::Weights, target::kPartialResizeIsConstant}, report);
  }
}

std::vector<Op> ops() {
  std::set<Op> all{Op::Range};
  for (const target::ConstantInput& row : target::constant_inputs()) all.insert(row.op);
  return {all.begin(), all.end()};
}

}  // namespace

extern const Rule input_not_constant{
    .id = "input-not-constant",
    .doc =
        "The parser reads some inputs, such as the `axes` of a Slice, while it builds the network. It folds "
        "nothing, so "
        "even a Constant behind an Unsqueeze or an Identity is refused. The model's own shapes may stay "
        "dynamic.",
    .ops = ops(),
    .check_node = check,
};

}  // namespace trtmend::rules
