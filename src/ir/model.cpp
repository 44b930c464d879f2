#include "ir/model.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "support/error.h"
#include "support/text.h"

namespace trtmend::ir {
namespace {

enum class Visit : uint8_t { NotYet, Begun, Done };

/// Depth first, with a stack of its own: a chain may be as long as the graph.
void sort_nodes(Graph& graph, std::vector<Visit>& visits) {
  const auto pending = [&](const Value* value) {
    return value != nullptr && value->graph == &graph && value->producer != nullptr &&
           visits[value->producer->id] != Visit::Done;
  };
  std::vector<Node*> sorted;
  sorted.reserve(graph.nodes.size());
  std::vector<Node*> stack(graph.nodes.rbegin(), graph.nodes.rend());
  while (!stack.empty()) {
    Node* node = stack.back();
    const bool may_wait = std::ranges::any_of(node->inputs, pending) || !node->bodies().empty();
    if (visits[node->id] == Visit::NotYet && may_wait) {
      visits[node->id] = Visit::Begun;
      const std::vector<Value*> read = values_read(*node);
      for (const Value* value : read | std::views::reverse | std::views::filter(pending)) {
        if (visits[value->producer->id] == Visit::Begun) {
          fail("the graph has a cycle: {} depends on its own result through {}", code(node->label()),
               code(value->name));
        }
        stack.push_back(value->producer);
      }
      continue;
    }
    if (std::exchange(visits[node->id], Visit::Done) != Visit::Done) sorted.push_back(node);
    stack.pop_back();
  }
  graph.nodes = std::move(sorted);
}

}  // namespace

std::vector<Value*> Model::inputs() const {
  std::vector<Value*> fed;
  for (const Port& port : graph.inputs) {
    if (port.value->initializer == nullptr) fed.push_back(port.value);
  }
  return fed;
}

Value& Model::new_value(std::string_view name, Graph* owner) {
  return values_.emplace_back(Value{.id = value_count(), .name = name, .graph = owner});
}

Node& Model::new_node(Op op) {
  return nodes_.emplace_back(Node{.id = node_count(), .op = op, .op_type = name(op), .domain = domain(op)});
}

const Tensor& Model::new_tensor(Type type, std::vector<int64_t> dims, std::string raw) {
  if (std::ranges::any_of(dims, [](int64_t dim) { return dim < 0; })) decline("a size is negative");
  return keep(Tensor{.type = type, .dims = std::move(dims), .payload = keep(std::move(raw))});
}

Value& Model::new_constant(const Tensor& tensor) {
  Value& value = new_value();
  value.initializer = &tensor;
  return value;
}

Value& Model::new_constant(std::span<const int64_t> list) {
  return new_constant(new_tensor(Type::Int64, {std::ssize(list)}, encode(Type::Int64, list)));
}

void Model::relink() {
  for (Value& value : values_) {
    value.uses.clear();
    value.is_output = false;
  }
  std::vector<Visit> visits(nodes_.size());
  for (Graph* each : graphs_in(graph)) {
    sort_nodes(*each, visits);
    for (const Port& output : each->outputs) output.value->is_output = true;
  }
  walk(graph, [](Node& node) {
    for (int i = 0; i < std::ssize(node.inputs); ++i) {
      if (node.inputs[i] != nullptr) node.inputs[i]->uses.push_back({&node, i});
    }
  });
}

}  // namespace trtmend::ir
