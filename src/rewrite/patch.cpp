#include "rewrite/patch.h"

#include <algorithm>
#include <ranges>
#include <utility>

namespace trtmend::rewrite {
namespace {

struct Liveness {
  std::vector<bool> nodes, values;

  Liveness(const ir::Model& model, const std::unordered_set<const ir::Node*>& kept)
      : nodes(model.node_count()), values(model.value_count()) {
    mark(model.graph, kept);
  }

  void mark(const ir::Graph& graph, const std::unordered_set<const ir::Node*>& kept) {
    const auto is_live = [&](const ir::Value* value) { return value != nullptr && values[value->id]; };
    for (const ir::Port& output : graph.outputs) values[output.value->id] = true;
    for (const ir::Node* node : graph.nodes | std::views::reverse) {
      if (std::ranges::none_of(node->outputs, is_live) && !kept.contains(node)) continue;
      nodes[node->id] = true;
      for (const ir::Graph* body : node->bodies()) mark(*body, kept);
      for (const ir::Value* input : node->inputs) {
        if (input != nullptr) values[input->id] = true;
      }
    }
  }
};

void forget_declaration(ir::Value& value) {
  if (!value.is_output) value.declared = nullptr;
}

}  // namespace

Rewriter::Rewriter(ir::Model& model) : model_(model) {
  const Liveness live(model, {});
  ir::walk(model.graph, [&](const ir::Node& node) {
    if (!live.nodes[node.id]) dead_in_file_.insert(&node);
  });
  for (const ir::Graph* graph : ir::graphs_in(model.graph)) {
    for (const ir::Value* initializer : graph->initializers) {
      if (!initializer->is_used()) unused_in_file_.insert(initializer);
    }
  }
}

bool Rewriter::add(Patch patch) {
  std::vector<const ir::Node*> touched;
  for (const auto& [old_value, new_value] : patch.replacements) touched.push_back(old_value->producer);
  for (const auto& [node, edit] : patch.node_edits) touched.push_back(node);
  if (std::ranges::any_of(touched, [&](const ir::Node* node) { return claimed_.contains(node); })) return false;
  claimed_.insert(touched.begin(), touched.end());
  queue_.push_back(std::move(patch));
  return true;
}

std::vector<ir::Value*> Rewriter::commit() {
  std::unordered_map<const ir::Node*, std::vector<ir::Node*>> inserted;
  std::vector<ir::Value*> folds;
  for (Patch& patch : queue_) {
    for (const auto& [node, edit] : patch.node_edits) {
      edit(*node);
      node->edited = true;
    }
    for (const auto& [old_value, new_value] : patch.replacements) replace(patch, *old_value, *new_value);
    for (const auto& edit : patch.model_edits) edit(model_);
    std::ranges::copy(patch.nodes, std::back_inserter(inserted[patch.anchor]));
    std::ranges::copy(patch.folds, std::back_inserter(folds));
  }
  for (ir::Graph* graph : ir::graphs_in(model_.graph)) {
    std::vector<ir::Node*> nodes;
    for (ir::Node* node : graph->nodes) {
      if (const auto found = inserted.find(node); found != inserted.end())
        std::ranges::copy(found->second, std::back_inserter(nodes));
      nodes.push_back(node);
    }
    graph->nodes = std::move(nodes);
  }
  std::ranges::copy(inserted[nullptr], std::back_inserter(model_.graph.nodes));
  redirect_uses();
  queue_.clear();
  claimed_.clear();
  prune();
  std::erase_if(folds, [](const ir::Value* value) { return !value->is_used(); });
  return folds;
}

void Rewriter::fold(std::span<ir::Value* const> values, std::span<const ir::Tensor* const> tensors) {
  for (size_t i = 0; i < values.size(); ++i) {
    detach(*values[i]);
    values[i]->initializer = tensors[i];
    values[i]->graph = nullptr;
  }
  prune();
}

void Rewriter::replace(Patch& patch, ir::Value& old_value, ir::Value& new_value) {
  const bool can_take_over = new_value.producer != nullptr && !aliases_.contains(&new_value) &&
                             std::ranges::count(patch.nodes, new_value.producer) != 0 &&
                             std::ranges::count(patch.folds, &new_value) == 0 &&
                             new_value.graph == old_value.graph;
  forget_declaration(old_value);
  if (!can_take_over && !old_value.is_output) {
    if (new_value.graph == nullptr && new_value.name.empty()) new_value.name = old_value.name;
    aliases_[&old_value] = &new_value;
    return;
  }
  ir::Node* producer = new_value.producer;
  if (can_take_over) {
    aliases_[&new_value] = &old_value;
    std::ranges::replace(producer->outputs, &new_value, &old_value);
  } else {  // A graph's output must keep its name.
    producer = patch.nodes.emplace_back(&model_.new_node(ir::Op::Identity));
    producer->graph = old_value.graph;
    producer->inputs = {&new_value};
    producer->outputs = {&old_value};
    producer->derived_from = &old_value.producer->original();
  }
  detach(old_value);
  old_value.producer = producer;
}

/// Its producer gets an unused output in its place.
void Rewriter::detach(ir::Value& value) {
  ir::Value& spare = model_.new_value(value.name, value.graph);
  spare.producer = std::exchange(value.producer, nullptr);
  std::ranges::replace(spare.producer->outputs, &value, &spare);
  spare.producer->edited = true;
}

void Rewriter::redirect_uses() {
  const auto redirect = [&](ir::Value*& value) {
    const ir::Value* before = value;
    for (auto alias = aliases_.find(value); alias != aliases_.end(); alias = aliases_.find(value))
      value = alias->second;
    return value != before;
  };
  ir::walk(model_.graph, [&](ir::Node& node) {
    for (ir::Value*& input : node.inputs) node.edited |= redirect(input);
  });
  for (ir::Graph* graph : ir::graphs_in(model_.graph)) {
    for (ir::Port& output : graph->outputs) {
      if (redirect(output.value)) output.source = {};
    }
  }
  aliases_.clear();
}

void Rewriter::prune() {
  model_.relink();
  std::erase_if(dead_in_file_, [](const ir::Node* node) { return node->edited; });
  const Liveness live(model_, dead_in_file_);
  const auto is_dropped = [&](const ir::Value* value) {
    if (value->producer != nullptr) return !live.nodes[value->producer->id];
    return value->initializer != nullptr && !live.values[value->id] && !unused_in_file_.contains(value);
  };
  for (ir::Graph* graph : ir::graphs_in(model_.graph)) {
    std::erase_if(graph->nodes, [&](const ir::Node* node) { return !live.nodes[node->id]; });
    std::erase_if(graph->initializers, is_dropped);
    std::erase_if(graph->inputs, [&](const ir::Port& port) { return is_dropped(port.value); });
    std::erase_if(graph->value_info, [&](const ir::Port& port) {
      return port.value != nullptr && (is_dropped(port.value) || port.value->declared == nullptr);
    });
  }
  model_.relink();
}

}  // namespace trtmend::rewrite
