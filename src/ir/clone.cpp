#include "ir/clone.h"

namespace trtmend::ir {

Value* Cloner::operator()(Value* value) const {
  const auto found = copies_.find(value);
  return found != copies_.end() ? found->second : value;
}

Node& Cloner::clone(const Node& node, Graph& graph) {
  Node& copy = model_.new_node(node.op);
  copy.op_type = node.op_type;
  copy.domain = node.domain;
  copy.name = node.name;
  copy.graph = &graph;
  copy.derived_from = &node.original();
  copy.made_by = node.made_by;
  for (Value* input : node.inputs) copy.inputs.push_back((*this)(input));
  copy.attributes = node.attributes;
  for (Attribute& attribute : copy.attributes) {
    if (auto* body = std::get_if<Graph*>(&attribute.value)) *body = &clone(**body, copy);
  }
  for (const Value* output : node.outputs) {
    copy.outputs.push_back(output != nullptr ? &model_.new_value(output->name, &graph) : nullptr);
    if (output == nullptr) continue;
    copy.outputs.back()->producer = &copy;
    copy.outputs.back()->declared = output->declared;
    map(*output, *copy.outputs.back());
  }
  return copy;
}

void Cloner::free_initializers(const Graph& graph) {
  for (const Value* initializer : graph.initializers) {
    Value& copy = model_.new_constant(*initializer->initializer);
    copy.name = initializer->name;
    map(*initializer, copy);
  }
}

Graph& Cloner::clone(const Graph& body, Node& owner) {
  Graph& copy = model_.new_graph();
  copy.owner = &owner;
  free_initializers(body);
  for (const Port& input : body.inputs) {
    Value& value = model_.new_value(input.value->name, &copy);
    value.declared = input.declared;
    map(*input.value, value);
    copy.inputs.push_back({&value, input.declared});
  }
  for (const Node* node : body.nodes) copy.nodes.push_back(&clone(*node, copy));
  for (const Port& output : body.outputs) copy.outputs.push_back({(*this)(output.value), output.declared});
  return copy;
}

}  // namespace trtmend::ir
