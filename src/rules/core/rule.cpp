#include "rules/core/rule.h"

#include <algorithm>

#include "forms/core/form.h"

namespace trtmend::rules {

#define TRTMEND_ENTRY(name) extern const Rule name;
#include "rules.inc"
#undef TRTMEND_ENTRY

std::span<const Rule* const> all_rules() {
  static const Rule* const rules[] = {
#define TRTMEND_ENTRY(name) &name,
#include "rules.inc"
#undef TRTMEND_ENTRY
  };
  return rules;
}

diag::Place place_of(const ir::Node& node) {
  const ir::Node& original = node.original();
  const ir::Node* owner = original.graph->owner;
  return {original.label(), std::string(original.op_type), owner != nullptr ? owner->original().label() : ""};
}

Problem& Problem::cause(std::string text) {
  finding.cause = std::move(text);
  return *this;
}

Problem& Problem::note(std::string text) {
  finding.notes.push_back(std::move(text));
  return *this;
}

Problem& Problem::help(std::string text) {
  finding.help = std::move(text);
  return *this;
}

Problem& Problem::path(const std::vector<const ir::Node*>& nodes) {
  for (const ir::Node* step : nodes) finding.path.push_back(place_of(*step));
  return *this;
}

Problem& Problem::mend(std::string summary, std::function<void(Builder&)> build) {
  mends.push_back({std::move(summary), std::move(build)});
  return *this;
}

Problem& Problem::mend_at(ir::Node& anchor, std::string summary, std::function<void(Builder&)> build) {
  mends.push_back({std::move(summary), std::move(build), false, &anchor});
  return *this;
}

Problem& Problem::mend_by_forms(ir::Node* anchor) {
  for (const forms::Form* form : forms::forms_of((anchor != nullptr ? anchor : node)->op))
    mends.push_back({std::string(form->summary), form->build, form->op == Op::Other, anchor});
  return *this;
}

Problem& Problem::mend_in_passing() {
  is_mended_in_passing = true;
  return *this;
}

Problem& Problem::no_fix(std::string reason) {
  finding.remedy.summary = std::move(reason);
  return *this;
}

const Fact& Report::fact(const ir::Value* value) const {
  static const Fact nothing;
  return value != nullptr ? facts[*value] : nothing;
}

const analysis::ShapeTensors& Report::shape_tensors() {
  if (!shape_tensors_) shape_tensors_.emplace(facts);
  return *shape_tensors_;
}

Problem& Report::add(diag::Severity severity, ir::Node* node, const target::Limit& limit, std::string title) {
  diag::Finding finding{.rule = std::string(current_->id),
                        .severity = severity,
                        .title = std::move(title),
                        .message = std::string(limit.message),
                        .basis = describe(limit.evidence)};
  return problems_.emplace_back(Problem{current_, node, std::move(finding)});
}

std::deque<Problem> Report::run(std::span<const std::string> ignored) {
  const auto attempt = [&](const Rule* rule, auto check) {
    current_ = rule;
    try {
      check();
    } catch (const Declined&) {  // What is unknown is no fault.
    }
  };
  std::array<std::vector<const Rule*>, ir::kOpCount> by_op;
  for (const Rule* rule : all_rules()) {
    if (std::ranges::count(ignored, rule->id) != 0) continue;
    if (rule->check_model != nullptr) attempt(rule, [&] { rule->check_model(*this); });
    if (rule->check_node == nullptr) continue;
    for (const Op op : rule->ops) by_op[static_cast<size_t>(op)].push_back(rule);
    for (size_t op = 0; rule->ops.empty() && op < by_op.size(); ++op) by_op[op].push_back(rule);
  }
  ir::walk(model.graph, [&](ir::Node& node) {
    if (!facts.is_parsed(node)) return;
    for (const Rule* rule : by_op[static_cast<size_t>(node.op)])
      attempt(rule, [&] { rule->check_node(node, *this); });
  });
  return std::move(problems_);
}

}  // namespace trtmend::rules
