#pragma once

#include "rules/core/rule.h"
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
  Expr dim(size_t input, int64_t axis) const {
    if (axis < -rank(input) || axis >= rank(input)) decline("it has no such axis");
    return (*report.in(node, input).shape)[axis < 0 ? axis + rank(input) : axis];
  }
  /// Its value, if the profile allows only one.
  std::optional<int64_t> fixed(Expr size) const {
    const sym::Interval bounds = report.facts.bounds_in_profile(size);
    return bounds.lo == bounds.hi ? std::optional(bounds.lo) : std::nullopt;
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
    report.error(&node, limit, fmt::format("`{}` {} in {}", node.op_type, demand, report.target.title()))
        .cause(std::move(cause))
        .mend_by_forms();
  }
  void refuse_if(bool is_broken, const target::Limit& limit, std::string_view demand, AboutInput input) const {
    if (!is_broken) return;
    refuse_if(
        true, limit, demand,
        fmt::format("{} is {}", code(node.input(input.index)->name), to_string(report.in(node, input.index))));
  }
};

}  // namespace trtmend::rules
