#include <set>

#include "analysis/points.h"
#include "analysis/ranks.h"
#include "forms/core/branch.h"
#include "rules/core/control_flow.h"
#include "target/flow_limits.h"

namespace trtmend::rules {
namespace {

using analysis::Requirement;

/// The same wherever the Squeeze can run, and defined elsewhere too.
void pick_instead_of_squeezing(Builder& b) {
  Val x = b.input(0);
  std::set<int, std::greater<>> axes;
  for (const int64_t axis : b.input(1).ints()) axes.insert(x.axis(axis));
  for (const int axis : axes) x = b.pick(x, axis, 0);
  b.replace(x);
}

/// For all shapes of the profile, or for all shapes.
bool never_holds(const Requirement& requirement, const Report& report) {
  if (requirement.is_refuted()) return true;
  const auto differs = [&](Expr x, Expr y) { return differ_in_profile(x, y, report); };
  const auto [a, b] = std::pair(requirement.a, requirement.b);
  switch (requirement.kind) {
    case Requirement::Kind::Equal: return differs(a, b);
    case Requirement::Kind::Broadcast: return differs(a, b) && differs(a, 1) && differs(b, 1);
    default: return false;
  }
}

void report_node(ir::Node& node, std::string cause, bool never_runs, Report& report) {
  ir::Node& owner = *enclosing(node, Op::If, report);
  Problem& problem = report.error(&node, target::kBothBranchesAreChecked,
                                  fmt::format("`{}` in a branch does not fit its input", node.op_type));
  problem.cause(std::move(cause))
      .path({&owner, &node})
      .note("TensorRT checks the shapes in both branches, whichever is taken")
      .help("give shapes at which both branches can run, or export one of them");
  if (node.op == Op::Squeeze)
    problem.mend("takes the first element instead of squeezing", pick_instead_of_squeezing);
  problem.mend_at(owner, "keeps the one branch that runs within the given shapes",
                  forms::take_branch_of_profile);
  if (!never_runs || node.graph->owner != &owner) return;
  problem.mend_at(owner, "keeps the one branch that can run within the given shapes", [&node](Builder& b) {
    const std::vector<ir::Graph*> branches = b.anchor().bodies();
    b.needs(ir::Liberty::Profile);
    b.note("the condition is no longer looked at");
    b.replace(b.inline_graph(*branches[branches.front() == node.graph ? branches.size() - 1 : 0]));
  });
}

void check(Report& report) {
  std::map<const ir::Node*, std::vector<const Requirement*>> by_node;
  for (const Requirement& each : report.facts.requirements()) {
    if (each.node->graph->owner != nullptr && each.kind != Requirement::Kind::AtLeast)
      by_node[each.node].push_back(&each);
  }
  const sym::Assignment optimum = sizes_at(report.facts, analysis::kOpt);
  std::set<const ir::Graph*> failed;  // What follows a misfit in its branch is no cause of its own.
  ir::walk(report.model.graph, [&](ir::Node& node) {
    if (enclosing(node, Op::If, report) == nullptr || !report.facts.is_parsed(node) ||
        failed.contains(node.graph))
      return;
    if (auto misfit = analysis::rank_misfit(node, report.facts)) {
      failed.insert(node.graph);
      return report_node(node, std::move(*misfit), true, report);
    }
    for (const Requirement* each : by_node[&node]) {
      if (each->always_runs && each->is_refuted()) continue;  // That is an impossible shape.
      const bool never_runs = never_holds(*each, report);
      const bool keeps_volume = node.op == Op::Reshape || node.op == Op::Squeeze;
      if (!never_runs && !(keeps_volume && is_broken_at(*each, optimum))) continue;
      failed.insert(node.graph);
      return report_node(node,
                         fmt::format("{} meets {} in {}", to_string(each->a), to_string(each->b),
                                     to_string(report.in(node, 0))),
                         never_runs, report);
    }
  });
}

}  // namespace

extern const Rule branch_cannot_run{
    .id = "branch-cannot-run",
    .doc =
        "An If often guards an op that fits only some shapes. TensorRT checks the shapes in both branches, "
        "even in one that it "
        "knows is never taken, so the guard does not help.\n\n"
        "The rule reports an op that fits no shape of the profile, and a Reshape or Squeeze that does not fit "
        "its optimum.",
    .check_model = check,
};

}  // namespace trtmend::rules
