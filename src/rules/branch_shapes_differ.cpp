#include <algorithm>

#include "rules/core/control_flow.h"
#include "target/flow_limits.h"

namespace trtmend::rules {
namespace {

/// How sure it is that the release refuses two results of one rank.
Varies refusal_of(const ir::Node& node, const analysis::Shape& a, const analysis::Shape& b,
                  const Report& report) {
  Varies differs = Varies::No;
  Varies shares_dynamic_size = Varies::No;
  for (size_t axis = 0; axis < a.size(); ++axis) {
    if (a[axis] == b[axis]) {
      shares_dynamic_size = std::max(shares_dynamic_size, varies(a[axis], report));
    } else if (differ_in_profile(a[axis], b[axis], report)) {
      differs = Varies::Yes;
    } else if (((a[axis].tags() | b[axis].tags()) & analysis::tag::kUnresolved) == 0) {
      differs = std::max(differs, Varies::Perhaps);
    }
  }
  if (report.target.has(target::kDynamicIfAssertion))
    return std::min({differs, shares_dynamic_size, condition_varies(node, report)});
  const bool is_compared =
      report.in(node, 0).level > Level::Constant || report.target.is_in(target::kComparesDecidedBranches);
  return is_compared ? differs : Varies::No;
}

void check(ir::Node& node, Report& report) {
  const target::Limit& limit =
      report.target.has(target::kDynamicIfAssertion) ? target::kDynamicIfAssertion : target::kBranchShapesEqual;
  if (!report.target.has(limit)) return;
  const auto results = branch_results(node, report);
  Varies worst = Varies::No;
  std::string cause;
  for (size_t i = 0; i < results.size(); ++i) {
    const auto [a, b] = results[i];
    if (!a->shape || a->rank() != b->rank() || a->container != ir::Container::Tensor) continue;
    const Varies refusal = refusal_of(node, *a->shape, *b->shape, report);
    if (refusal <= worst) continue;
    worst = refusal;
    cause = fmt::format("output {} is {} in one branch and {} in the other", i, to_string(*a), to_string(*b));
  }
  if (worst == Varies::No) return;
  Problem& problem = report_as(
      worst, node, limit,
      fmt::format("the branches of an `If` {}give different shapes", worst == Varies::Yes ? "" : "may "),
      report);
  mend_if(problem.cause(std::move(cause)).help("pad both results to one shape, or decide outside the model"),
          node);
}

}  // namespace

extern const Rule branch_shapes_differ{
    .id = "branch-shapes-differ",
    .doc =
        "Older releases need both branches of an If to give the same shapes. TensorRT-RTX allows a difference, "
        "but stops at an "
        "assertion if the result also has a dynamic size that the branches share.\n\n"
        "It is an error where the sizes provably differ, and a risk where they only might.",
    .ops = {Op::If},
    .check_node = check,
    .stage = Stage::Restructure,
};

}  // namespace trtmend::rules
