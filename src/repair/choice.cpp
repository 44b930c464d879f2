#include "repair/choice.h"

#include <algorithm>

#include "onnx/origin.h"

namespace trtmend::repair {

using Status = diag::Remedy::Status;

Choice choose(const rules::Problem& problem, ir::Model& model, analysis::Facts& facts, ir::Safety allowed,
              const Veto& veto) {
  Choice choice{.remedy = problem.finding.remedy};
  // The most telling reason is that of a form made for this op, and the general forms come before and after
  // those.
  bool has_particular_reason = !choice.remedy.summary.empty();
  const auto settle_for = [&](diag::Remedy remedy, bool is_particular) {
    if (choice.remedy.status == Status::NeedsAllow ||
        (has_particular_reason && remedy.status != Status::NeedsAllow))
      return;
    choice.remedy = std::move(remedy);
    has_particular_reason = is_particular;
  };
  for (const rules::Mend& mend : problem.mends) {
    if (auto verdict = veto ? veto(mend) : std::nullopt) {
      has_particular_reason = false;
      settle_for(std::move(*verdict), true);
      continue;
    }
    try {
      rewrite::Builder builder(model, facts, problem.node, problem.rule->id);
      mend.build(builder);
      rewrite::Patch patch = builder.finish();
      diag::Remedy remedy{Status::Available, mend.summary, patch.safety, patch.notes};
      if (allowed.covers(patch.safety)) return {std::move(patch), std::move(remedy)};
      remedy.status = Status::NeedsAllow;
      settle_for(std::move(remedy), true);
    } catch (const Declined& reason) {
      settle_for({Status::Unavailable, reason.what()}, !mend.is_general);
    }
  }
  return choice;
}

void Grouping::add(const rules::Problem& problem, Status status, const std::function<diag::Remedy()>& remedy) {
  const auto [group, is_new] =
      groups_.try_emplace({problem.finding.rule, problem.finding.title, status}, findings_.size());
  if (is_new) {
    diag::Finding& finding = findings_.emplace_back(problem.finding);
    finding.remedy = remedy();
    if (problem.node != nullptr) finding.origin = onnx::origin_of(*problem.node);
  }
  if (problem.node != nullptr && placed_.emplace(group->second, &problem.node->original()).second) {
    findings_[group->second].places.push_back(rules::place_of(*problem.node));
  }
}

std::vector<diag::Finding> Grouping::finish() {
  std::ranges::stable_sort(findings_, {}, [](const diag::Finding& finding) {
    return std::pair(finding.remedy.status != Status::Applied, finding.severity);
  });
  return std::move(findings_);
}

std::vector<diag::Finding> diagnose(ir::Model& model, analysis::Facts& facts, const Options& options) {
  Grouping grouping;
  for (const rules::Problem& problem : rules::Report(facts, options.target).run(options.ignored_rules)) {
    grouping.add(problem, {}, [&] { return choose(problem, model, facts, options.allowed).remedy; });
  }
  return grouping.finish();
}

}  // namespace trtmend::repair
