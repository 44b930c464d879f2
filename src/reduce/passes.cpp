#include "reduce/passes.h"

#include <algorithm>
#include <cmath>

#include "reduce/likeness.h"

namespace trtmend::reduce {
namespace {

using ir::Op;
using Nodes = std::vector<ir::Node*>;

/// The main graph's nodes that work on data. The rest only serve them, with weights and shapes.
Nodes backbone(const Specimen& specimen) {
  Nodes nodes;
  std::ranges::copy_if(specimen.model->graph.nodes, std::back_inserter(nodes), [&](const ir::Node* node) {
    return std::ranges::any_of(node->outputs, [&](const ir::Value* output) {
      return output != nullptr && (*specimen.facts)[*output].level == analysis::Level::Data;
    });
  });
  return nodes;
}

enum class Support {
  Least,  ///< Only the producers of what cannot be an input.
  Whole,  ///< Also whatever computes their weights and shapes.
};

/// Removes all of the main graph but `wanted` and what supports them.
Cut keeping(std::span<ir::Node* const> wanted, const Specimen& specimen, Support support = Support::Whole) {
  Cut cut{.removed = {specimen.model->graph.nodes.begin(), specimen.model->graph.nodes.end()}};
  for (Nodes pending(wanted.begin(), wanted.end()); !pending.empty();) {
    const ir::Node* node = pending.back();
    pending.pop_back();
    if (cut.removed.erase(node) == 0) continue;
    for (const ir::Value* value : ir::values_read(*node)) {
      const analysis::Fact& fact = (*specimen.facts)[*value];
      const bool is_support = support == Support::Whole && fact.level != analysis::Level::Data;
      if (value->producer != nullptr && (is_support || !can_be_input(fact))) pending.push_back(value->producer);
    }
  }
  return cut;
}

ir::Node* in_main_graph(ir::Node* node) {
  while (node->graph->owner != nullptr) node = node->graph->owner;
  return node;
}

/// Nodes by their distance from `centre`, nearest first.
Nodes around(ir::Node* centre, bool upstream_only) {
  Nodes order{centre};
  std::set<const ir::Node*> seen{centre};
  const auto reach = [&](ir::Node* node) {
    if (node != nullptr && node->op != Op::Constant && seen.insert(node).second) order.push_back(node);
  };
  for (size_t next = 0; next < order.size(); ++next) {
    const ir::Node& node = *order[next];
    for (const ir::Value* value : ir::values_read(node)) reach(value->producer);
    for (const ir::Value* output : node.outputs) {
      if (output == nullptr || upstream_only) continue;
      for (const ir::Use& use : output->uses) reach(in_main_graph(use.node));
    }
  }
  return order;
}

/// Tries `centre` alone, then with ever more of its neighbours.
bool grow_from(Driver& driver, ir::Node* centre, bool upstream_only, size_t most) {
  const Nodes order = around(centre, upstream_only);
  std::vector<Cut> cuts{keeping({&centre, 1}, driver.best(), Support::Least)};
  for (size_t count = 1; count < 2 * std::min(order.size(), most); count *= 2) {
    cuts.push_back(keeping(std::span(order).first(std::min(count, order.size())), driver.best()));
  }
  return driver.first_that_fails(cuts).has_value();
}

bool follow_suspects(Driver& driver, const std::vector<std::string>& suspects) {
  constexpr size_t kMostSuspects = 3;
  constexpr size_t kMostNeighbours = 16;
  for (const std::string& label : std::span(suspects).first(std::min(suspects.size(), kMostSuspects))) {
    const Nodes nodes = driver.best().nodes();
    const auto found = std::ranges::find(nodes, label, &ir::Node::label);
    if (found != nodes.end() && grow_from(driver, in_main_graph(*found), false, kMostNeighbours)) return true;
  }
  return false;
}

/// For each length, the odds that the shortest failing start is no longer. A model repeats its layers, and a
/// fault shows where its pattern first stands, so a node that is like an earlier one counts for less.
std::vector<double> odds_by_length(const Nodes& nodes, const analysis::Facts& facts) {
  std::map<std::string, int> seen;
  std::vector<double> odds{0};
  for (const ir::Node* node : nodes) {
    std::string pattern = likeness_of(*node, facts);
    for (const ir::Value* input : node->inputs) {
      if (input != nullptr && input->producer != nullptr) pattern += input->producer->op_type;
    }
    odds.push_back(odds.back() + 1.0 / ++seen[pattern]);
  }
  return odds;
}

/// Narrows down the place of the last guilty node, by building parts that end before or after it, and grows
/// back from there. One search does the work of two, since the guilty are nearly always neighbours: a part
/// starts only `margin` nodes before those that are still in doubt. Returns false if that misled it.
bool cut_from_both_ends(Driver& driver, size_t margin) {
  size_t cleared = 0;
  for (Nodes nodes = backbone(driver.best()); nodes.size() > cleared + 1; nodes = backbone(driver.best())) {
    const std::vector<double> odds = odds_by_length(nodes, *driver.best().facts);
    const size_t start = cleared - std::min(cleared, margin);
    std::vector<size_t> ends;
    std::vector<Cut> cuts;
    for (int part = 1; part <= driver.jobs(); ++part) {
      const double share = std::lerp(odds[cleared], odds.back(), part / (driver.jobs() + 1.0));
      ends.push_back(std::clamp<size_t>(std::ranges::lower_bound(odds, share) - odds.begin(), cleared + 1,
                                        nodes.size() - 1));
      cuts.push_back(keeping(std::span(nodes).subspan(start, ends.back() - start), driver.best()));
    }
    const size_t passed = driver.first_that_fails(cuts).value_or(cuts.size());
    if (passed > 0) cleared = ends[passed - 1];
    if (passed < cuts.size()) cleared -= start;
  }
  const Nodes nodes = backbone(driver.best());
  return nodes.size() <= 1 || grow_from(driver, nodes.back(), true, nodes.size());
}

void cut_from_both_ends(Driver& driver) {
  constexpr size_t kMargin = 8;
  if (!cut_from_both_ends(driver, kMargin) && backbone(driver.best()).size() > 2 * kMargin)
    cut_from_both_ends(driver, SIZE_MAX);
}

template <class Propose>
bool try_each_node(Driver& driver, Propose propose) {
  std::vector<Cut> cuts;
  for (const ir::Node* node : driver.best().nodes()) propose(*node, cuts);
  return driver.first_that_fails(cuts).has_value();
}

bool unwrap_a_body(Driver& driver) {
  return try_each_node(driver, [](const ir::Node& node, std::vector<Cut>& cuts) {
    for (const ir::Graph* body : node.bodies()) cuts.push_back({.unwrapped = {{&node, body}}});
  });
}

/// Takes a node out of the middle of a chain without breaking it.
bool bypass_a_node(Driver& driver) {
  const analysis::Facts& facts = *driver.best().facts;
  return try_each_node(driver, [&](const ir::Node& node, std::vector<Cut>& cuts) {
    if (node.input(0) == nullptr || node.outputs.size() != 1 || node.output() == nullptr ||
        node.output()->uses.empty())
      return;
    const analysis::Fact& in = facts[*node.input(0)];
    const analysis::Fact& out = facts[*node.output()];
    if (in.type == out.type && in.shape && in.shape == out.shape) cuts.push_back({.bypassed = {&node}});
  });
}

/// Delta debugging: removes runs of nodes, in bodies too, in ever shorter runs. Returns whether any went.
bool remove_runs(Driver& driver) {
  const size_t before = driver.best().nodes().size();
  for (size_t length = (before + 1) / 2; length > 0; length /= 2) {
    for (size_t start = 0;;) {
      Nodes nodes = driver.best().nodes();
      std::erase_if(nodes, [](const ir::Node* node) { return node->op == Op::Constant; });
      std::vector<Cut> cuts;
      for (size_t at = start; at < nodes.size(); at += length) {
        const auto run = std::span(nodes).subspan(at, std::min(length, nodes.size() - at));
        cuts.push_back({.removed = {run.begin(), run.end()}});
      }
      const auto adopted = driver.first_that_fails(cuts);
      if (!adopted) break;
      start += *adopted * length;
    }
  }
  return driver.best().nodes().size() < before;
}

/// Large static sizes, each with a small one of its own to become.
std::map<int64_t, int64_t> smaller_sizes(const Specimen& specimen) {
  constexpr int64_t kSmall = 16;
  std::map<int64_t, int64_t> sizes;
  for (const ir::Node* node : specimen.nodes()) {
    for (const ir::Value* input : node->inputs) {
      if (input == nullptr || input->producer != nullptr) continue;
      for (const sym::Expr dim : (*specimen.facts)[*input].shape.value_or(analysis::Shape{})) {
        if (dim.constant() > kSmall)
          sizes.try_emplace(dim.offset(), std::min<int64_t>(kSmall, 8 + 4 * std::ssize(sizes)));
      }
    }
  }
  return sizes;
}

void shrink_tensors(Driver& driver) {
  const std::map<int64_t, int64_t> sizes = smaller_sizes(driver.best());
  if (driver.adopts({.resized = sizes, .replaces_weights = true, .narrows_profile = true})) return;
  for (const auto& size : sizes) driver.adopts({.resized = {size}});
  driver.adopts({.narrows_profile = true});
  driver.adopts({.replaces_weights = true});
}

}  // namespace

void run_passes(Driver& driver, const std::vector<std::string>& suspects) {
  if (!follow_suspects(driver, suspects)) cut_from_both_ends(driver);
  do {
    while (unwrap_a_body(driver)) cut_from_both_ends(driver);
  } while (remove_runs(driver) || bypass_a_node(driver));
  shrink_tensors(driver);
}

}  // namespace trtmend::reduce
