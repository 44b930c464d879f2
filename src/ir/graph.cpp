#include "ir/graph.h"

#include <algorithm>

#include "support/error.h"

namespace trtmend::ir {

const Tensor* Value::constant() const {
  if (producer == nullptr || producer->op != Op::Constant) return initializer;
  const auto* tensor = producer->get<const Tensor*>("value");
  return tensor != nullptr ? *tensor : nullptr;
}

void Node::set_input(size_t index, Value* value) {
  if (index >= inputs.size()) inputs.resize(index + 1);
  inputs[index] = value;
  while (!inputs.empty() && inputs.back() == nullptr) inputs.pop_back();
}

std::string Node::label() const {
  if (!name.empty()) return std::string(name);
  const auto named = std::ranges::find_if(outputs, [](const Value* value) { return value != nullptr; });
  return fmt::format("node_of_{}", named != outputs.end() ? (*named)->name : op_type);
}

const Attribute* Node::find(std::string_view attribute) const {
  const auto found = std::ranges::find(attributes, attribute, &Attribute::name);
  return found != attributes.end() ? &*found : nullptr;
}

int64_t Node::integer(std::string_view attribute, int64_t fallback) const {
  // It is an axis, a count or a flag, and no less wrong or large for being clamped. Sums and products then
  // cannot wrap.
  constexpr int64_t kLargestInteger = INT32_MAX;
  const auto* value = get<int64_t>(attribute);
  return value != nullptr ? std::clamp(*value, -kLargestInteger, kLargestInteger) : fallback;
}

int64_t Node::integer(std::string_view attribute) const {
  if (get<int64_t>(attribute) == nullptr) decline("`{}` is missing", attribute);
  return integer(attribute, 0);
}

float Node::real(std::string_view attribute, float fallback) const {
  const auto* value = get<float>(attribute);
  return value != nullptr ? *value : fallback;
}

std::string_view Node::text(std::string_view attribute, std::string_view fallback) const {
  const auto* value = get<std::string_view>(attribute);
  return value != nullptr ? *value : fallback;
}

std::vector<int64_t> Node::integers(std::string_view attribute, std::vector<int64_t> fallback) const {
  const auto* values = get<std::vector<int64_t>>(attribute);
  if (values != nullptr) return *values;
  return fallback;
}

std::vector<float> Node::reals(std::string_view attribute) const {
  const auto* values = get<std::vector<float>>(attribute);
  return values != nullptr ? *values : std::vector<float>{};
}

Graph& Node::body(std::string_view attribute) const {
  const auto* found = get<Graph*>(attribute);
  if (found == nullptr) decline("`{}` is missing", attribute);
  return **found;
}

std::vector<Graph*> Node::bodies() const {
  std::vector<Graph*> found;
  for (const Attribute& attribute : attributes) {
    if (const auto* body = std::get_if<Graph*>(&attribute.value)) found.push_back(*body);
  }
  return found;
}

void Node::set(std::string_view attribute, Attribute::Payload value) {
  erase(attribute);
  attributes.push_back({attribute, std::move(value)});
}

void Node::erase(std::string_view attribute) {
  std::erase_if(attributes, [&](const Attribute& each) { return each.name == attribute; });
}

bool Graph::encloses(const Graph& other) const {
  const Graph* inner = &other;
  while (inner != nullptr && inner != this) inner = inner->parent();
  return inner != nullptr;
}

std::vector<Graph*> graphs_in(Graph& graph) {
  std::vector<Graph*> graphs{&graph};
  walk(graph, [&](const Node& node) { std::ranges::copy(node.bodies(), std::back_inserter(graphs)); });
  return graphs;
}

std::vector<Value*> values_read(const Node& node) {
  std::vector<Value*> values;
  std::ranges::copy_if(node.inputs, std::back_inserter(values),
                       [](const Value* value) { return value != nullptr; });
  for (const Graph* body : node.bodies()) {
    const auto capture = [&](Value* value) {
      if (value->graph == nullptr || !body->encloses(*value->graph)) values.push_back(value);
    };
    for (const Node* inner : body->nodes) std::ranges::for_each(values_read(*inner), capture);
    for (const Port& output : body->outputs) capture(output.value);
  }
  return values;
}

}  // namespace trtmend::ir
