#include "rules/core/control_flow.h"

#include <algorithm>

#include "forms/core/branch.h"
#include "sym/evaluate.h"
#include "target/flow_limits.h"

namespace trtmend::rules {

Varies varies(Expr e, const Report& report) {
  const sym::Interval range = report.facts.bounds_in_profile(e);
  if (range.lo == range.hi) return Varies::No;
  if ((e.tags() & (analysis::tag::kData | analysis::tag::kInputValue | analysis::tag::kIteration)) != 0)
    return Varies::Yes;
  const auto is_given = [&](int symbol) { return report.facts.in_profile(symbol, analysis::kMin).has_value(); };
  return std::ranges::all_of(sym::symbols_of(e), is_given) ? Varies::Yes : Varies::Perhaps;
}

bool differ_in_profile(Expr a, Expr b, const Report& report) {
  const sym::Interval gap = report.facts.bounds_in_profile(a - b);
  return gap.lo > 0 || gap.hi < 0 || sym::proves_different(a, b);
}

Varies condition_varies(const ir::Node& if_node, const Report& report) {
  const Fact& condition = report.in(if_node, 0);
  if (condition.level <= Level::Constant) return Varies::No;
  if (condition.level == Level::Data || !report.target.is_in(target::kProfileDecidesBranch)) return Varies::Yes;
  const auto value = condition.exprs();
  return value && value->size() == 1 ? varies(value->front(), report) : Varies::Perhaps;
}

Problem& report_as(Varies certainty, ir::Node& node, const target::Limit& limit, std::string title,
                   Report& report) {
  return certainty == Varies::Yes ? report.error(&node, limit, std::move(title))
                                  : report.risk(&node, limit, std::move(title));
}

ir::Node* enclosing(const ir::Node& node, Op op, const Report& report) {
  for (ir::Node* owner = node.graph->owner; owner != nullptr; owner = owner->graph->owner) {
    if (owner->op == op && (op != Op::If || report.in(*owner, 0).level != Level::Weights)) return owner;
  }
  return nullptr;
}

std::vector<std::pair<const Fact*, const Fact*>> branch_results(const ir::Node& if_node, const Report& report) {
  std::vector<std::pair<const Fact*, const Fact*>> results;
  if (report.in(if_node, 0).level == Level::Weights) return results;
  const std::vector<ir::Port>& if_true = if_node.body("then_branch").outputs;
  const std::vector<ir::Port>& if_false = if_node.body("else_branch").outputs;
  for (size_t i = 0; i < std::min(if_true.size(), if_false.size()); ++i)
    results.emplace_back(&report.facts[*if_true[i].value], &report.facts[*if_false[i].value]);
  return results;
}

void mend_if(Problem& problem, ir::Node& if_node) {
  problem.mend_by_forms(&if_node);
  problem.mend_at(if_node, "keeps the one branch that runs within the given shapes",
                  forms::take_branch_of_profile);
}

}  // namespace trtmend::rules
