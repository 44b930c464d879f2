#include "api/sketch.h"

#include <algorithm>

#include "repair/choice.h"

namespace trtmend::api {
namespace {

using Nodes = std::vector<const ir::Node*>;

constexpr size_t kMostBoxes = 12;

/// `stands_for` maps a value to the one that takes its place.
diag::Sketch sketch_of(Nodes nodes, const analysis::Facts& facts,
                       const std::function<bool(const ir::Node&)>& is_marked,
                       const std::map<const ir::Value*, const ir::Value*>& stands_for = {}) {
  diag::Sketch sketch;
  sketch.left_out = nodes.size() - std::min(nodes.size(), kMostBoxes);
  if (sketch.left_out != 0) nodes.erase(nodes.begin() + kMostBoxes / 2, nodes.end() - kMostBoxes / 2);
  for (const ir::Node* node : nodes) {
    diag::Sketch::Box box{.op = std::string(node->op_type),
                          .name = node->derived_from != nullptr ? "new" : node->label(),
                          .is_marked = is_marked(*node)};
    if (node->output() != nullptr) {
      const analysis::Fact& fact = facts[*node->output()];
      box.result = fact.contents && fact.contents->size() <= 6 ? "= " + analysis::to_string(*fact.contents)
                                                               : to_string(fact);
    }
    for (const ir::Value* input : ir::values_read(*node)) {
      if (stands_for.contains(input)) input = stands_for.at(input);
      const size_t source = std::ranges::find(nodes, input->producer) - nodes.begin();
      if (source < sketch.boxes.size()) box.reads.push_back(source);
    }
    sketch.boxes.push_back(std::move(box));
  }
  return sketch;
}

/// From the cause to the symptom; for a lone node, its neighbours.
Nodes nodes_before(const rules::Problem& problem) {
  Nodes nodes;
  for (const diag::Place& step : problem.finding.path) {
    const auto& candidates = problem.node->graph->nodes;
    const auto found = std::ranges::find_if(candidates, [&](const ir::Node* node) {
      return node->op_type == step.op && node->label() == step.node;
    });
    if (found != candidates.end()) nodes.push_back(*found);
  }
  if (nodes.size() > 1) return nodes;
  nodes.clear();
  for (const ir::Value* input : problem.node->inputs) {
    const bool is_shown =
        input != nullptr && input->producer != nullptr && input->constant() == nullptr && nodes.size() < 2;
    if (is_shown && std::ranges::count(nodes, input->producer) == 0) nodes.push_back(input->producer);
  }
  nodes.push_back(problem.node);
  if (problem.node->output() != nullptr && !problem.node->output()->uses.empty())
    nodes.push_back(problem.node->output()->uses.front().node);
  return nodes;
}

diag::Sketch sketch_after(const rewrite::Patch& patch, const analysis::Facts& facts) {
  Nodes nodes(patch.nodes.begin(), patch.nodes.end());
  std::map<const ir::Value*, const ir::Value*> stands_for;
  for (const auto& [old_value, new_value] : patch.replacements) {
    stands_for[old_value] = new_value;
    if (!old_value->uses.empty() && std::ranges::count(nodes, old_value->uses.front().node) == 0)
      nodes.push_back(old_value->uses.front().node);
  }
  // Edits are shown on copies, since the graph must stay as it is.
  std::map<const ir::Node*, ir::Node> edited;
  for (const auto& [node, edit] : patch.node_edits) {
    const auto [copy, is_new] = edited.try_emplace(node, *node);
    edit(copy->second);
    if (is_new) nodes.push_back(&copy->second);
  }
  const auto is_changed = [&](const ir::Node& node) {
    return node.derived_from != nullptr || (patch.replacements.empty() && !edited.empty());
  };
  return sketch_of(nodes, facts, is_changed, stands_for);
}

}  // namespace

std::vector<diag::Page::Entry> sketch(const std::vector<diag::Finding>& findings, ir::Model& model,
                                      const repair::Options& options) {
  analysis::Facts facts(model, options.premises);
  const std::deque<rules::Problem> problems = rules::Report(facts, options.target).run(options.ignored_rules);
  std::vector<diag::Page::Entry> entries;
  for (const diag::Finding& finding : findings) {
    diag::Page::Entry& entry = entries.emplace_back(diag::Page::Entry{finding});
    const auto problem = std::ranges::find_if(
        problems, [&](const rules::Problem& each) { return each.finding.title == finding.title; });
    if (problem == problems.end() || problem->node == nullptr) continue;
    entry.before =
        sketch_of(nodes_before(*problem), facts, [&](const ir::Node& node) { return &node == problem->node; });
    const repair::Choice choice = repair::choose(*problem, model, facts, finding.remedy.safety);
    if (choice.patch) entry.after = sketch_after(*choice.patch, facts);
  }
  return entries;
}

}  // namespace trtmend::api
