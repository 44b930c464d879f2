#pragma once

#include <algorithm>

#include "rules/core/rule.h"
#include "sym/evaluate.h"
#include "target/layer_limits.h"
#include "target/op_support.h"

namespace trtmend::rules {

/// Holds one node against a list of limits, a line each. Asking for what is unknown declines, and ends the
/// list.
struct LayerCheck {
  ir::Node& node;
  Report& report;

  int rank(size_t input) const {
    if (!report.in(node, input).shape) decline("its rank is unknown");
    return report.in(node, input).rank();
  }
  const analysis::Shape& shape(size_t input) const {
    rank(input);
    return *report.in(node, input).shape;
  }
  Expr dim(size_t input, int64_t axis) const {
    if (axis < -rank(input) || axis >= rank(input)) decline("it has no such axis");
    return (*report.in(node, input).shape)[axis < 0 ? axis + rank(input) : axis];
  }
  /// Older parsers pass over an output that has no name, and newer ones count only those that have one.
  int64_t named_outputs() const { return std::ssize(node.outputs) - std::ranges::count(node.outputs, nullptr); }
  /// Its value, if the profile allows only one.
  std::optional<int64_t> fixed(Expr size) const {
    const sym::Interval bounds = report.facts.bounds_in_profile(size);
    return bounds.lo == bounds.hi ? std::optional(bounds.lo) : std::nullopt;
  }

  /// Its value at the profile's optimal shapes, which the builder tries.
  std::optional<int64_t> at_optimum(Expr size) const {
    sym::Assignment values;
    for (int symbol = 0; symbol < report.facts.input_symbol_count(); ++symbol)
      values.push_back(report.facts.in_profile(symbol, analysis::kOpt));
    return sym::evaluate(size, values);
  }
  /// TensorRT may know a size that the analysis does not, so such a one does not count.
  static bool is_dynamic(Expr size) {
    return !size.is_constant() && (size.tags() & analysis::tag::kUnresolved) == 0;
  }

  /// The cause of a refusal: a text, or what an input is.
  struct AboutInput {
    size_t index;
  };
  static AboutInput about_input(size_t index) { return {index}; }

  /// `demand` follows the op's name: "needs an input of rank 2".
  void refuse_if(bool is_broken, const target::Limit& limit, std::string_view demand,
                 std::string cause = {}) const {
    if (!is_broken || !report.target.has(limit)) return;
    report.error(&node, limit, title(demand)).cause(std::move(cause)).mend_by_forms();
  }
  void refuse_if(bool is_broken, const target::Limit& limit, std::string_view demand, AboutInput input) const {
    if (!is_broken) return;
    refuse_if(
        true, limit, demand,
        fmt::format("{} is {}", code(node.input(input.index)->name), to_string(report.in(node, input.index))));
  }
  /// `effect` follows the op's name: "takes the nearest pixel".
  void misread_if(bool applies, const target::Limit& limit, std::string_view effect, std::string cause) const {
    if (applies && report.target.has(limit))
      report.wrong_result(&node, limit, title(effect)).cause(std::move(cause)).mend_by_forms();
  }
  void doubt_if(bool applies, const target::Limit& limit, std::string_view effect, std::string cause) const {
    if (applies && report.target.has(limit))
      report.risk(&node, limit, title(effect)).cause(std::move(cause)).mend_by_forms();
  }
  std::string title(std::string_view predicate) const {
    return fmt::format("`{}` {} in {}", node.op_type, predicate, report.target.title());
  }
};

}  // namespace trtmend::rules
