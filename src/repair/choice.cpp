#include "repair/choice.h"

#include <algorithm>

#include "forms/core/branch.h"
#include "onnx/origin.h"
#include "profile/complete.h"

namespace trtmend::repair {

using Status = diag::Remedy::Status;

namespace {

/// The outermost If that never takes the branch which holds the node.
ir::Node* if_that_skips(const ir::Node& node, const analysis::Facts& facts) {
  ir::Node* skipper = nullptr;
  for (const ir::Graph* graph = node.graph; graph->owner != nullptr; graph = graph->parent()) {
    const ir::Graph* taken = graph->owner->op == ir::Op::If ? facts.decided_branch(*graph->owner) : nullptr;
    if (taken != nullptr && taken != graph) skipper = graph->owner;
  }
  return skipper;
}

std::vector<rules::Mend> mends_of(const rules::Problem& problem, const analysis::Facts& facts) {
  std::vector<rules::Mend> mends = problem.mends;
  if (ir::Node* skipper = problem.node != nullptr ? if_that_skips(*problem.node, facts) : nullptr)
    mends.insert(mends.begin(),
                 {"removes its branch, which never runs", forms::take_decided_branch, true, skipper});
  return mends;
}

/// The nodes that the same sequence or optional passes through, nearest first.
std::vector<ir::Node*> linked_by_containers(ir::Node& start, const analysis::Facts& facts) {
  std::vector<ir::Node*> linked{&start};
  std::set<const ir::Node*> seen{&start, nullptr};
  const auto link = [&](ir::Node* node) {
    if (seen.insert(node).second) linked.push_back(node);
  };
  const auto follow = [&](const ir::Value* value) {
    if (value == nullptr || facts[*value].container == ir::Container::Tensor) return;
    link(value->producer != nullptr ? value->producer : value->graph->owner);
    for (const ir::Use& use : value->uses) link(use.node);
  };
  for (size_t next = 0; next < linked.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows.
    const ir::Node& node = *linked[next];
    std::ranges::for_each(node.inputs, follow);
    std::ranges::for_each(node.outputs, follow);
  }
  return linked;
}

/// A sequence goes as a whole, so the first step may be at any node that it passes through.
diag::Remedy first_step(const rules::Problem& problem, ir::Model& model, analysis::Facts& facts,
                        ir::Safety allowed) {
  diag::Remedy own = choose(problem, model, facts, allowed).remedy;
  if (own.status != Status::Unavailable || problem.node == nullptr) return own;
  const std::vector<ir::Node*> linked = linked_by_containers(*problem.node, facts);
  rules::Problem whole{problem.rule, problem.node};
  for (ir::Node* node : std::span(linked).subspan(1)) whole.mend_by_forms(node);
  diag::Remedy shared = choose(whole, model, facts, allowed).remedy;
  return shared.status != Status::Unavailable ? shared : own;
}

}  // namespace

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
  for (const rules::Mend& mend : mends_of(problem, facts)) {
    if (auto verdict = veto ? veto(mend) : std::nullopt) {
      has_particular_reason = false;
      settle_for(std::move(*verdict), true);
      continue;
    }
    try {
      rewrite::Builder builder(model, facts, anchor_of(mend, problem), problem.rule->id);
      mend.build(builder);
      rewrite::Patch patch = builder.finish();
      diag::Remedy remedy{Status::Available, mend.summary, patch.safety, patch.notes};
      if (allowed.covers(patch.safety)) return {std::move(patch), std::move(remedy)};
      remedy.status = Status::NeedsAllow;
      settle_for(std::move(remedy), true);
    } catch (const Declined& reason) {
      if (*reason.what() == '\0') continue;  // A form of some other special case.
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
    grouping.add(problem, {}, [&] { return first_step(problem, model, facts, options.allowed); });
  }
  std::vector<diag::Finding> findings = grouping.finish();
  if (!profile::is_empty(options.shapes))
    profile::advise(model, facts, options.target, options.shapes)
        .add_faults_to(findings, options.ignored_rules);
  return findings;
}

}  // namespace trtmend::repair
