#include "rewrite/extract.h"

#include <unordered_set>

#include "ir/clone.h"
#include "support/error.h"

namespace trtmend::rewrite {
namespace {

const ir::Tensor* known_tensor(ir::Model& model, const ir::Value& value, const analysis::Fact& fact) {
  if (value.constant() != nullptr || !fact.contents || fact.content_tags() != 0) return value.constant();
  const auto whole = fact.ints();
  return &model.new_tensor(fact.type, *fact.static_shape(),
                           whole ? ir::encode(fact.type, *whole) : ir::encode(fact.type, *fact.reals()));
}

ir::Port new_port(ir::Model& model, ir::Graph& graph, std::string name, ir::Declaration declared) {
  ir::Value& value = model.new_value(model.keep(std::move(name)), &graph);
  value.name_is_fixed = true;
  value.declared = &model.keep(std::move(declared));
  return {&value, value.declared};
}

}  // namespace

Extract extract(ir::Model& model, const analysis::Facts& facts, std::span<ir::Value* const> outputs,
                const std::function<bool(const ir::Value&)>& cut_at) {
  Extract part{&model.new_graph()};
  ir::Graph& graph = *part.graph;
  ir::Cloner cloner(model);
  std::unordered_set<const ir::Node*> needed;
  std::unordered_map<const ir::Value*, ir::Value*> stand_ins;
  std::vector<const ir::Node*> pending;
  const auto need = [&](const ir::Node* node) {
    if (needed.insert(node).second) pending.push_back(node);
  };
  const auto provide = [&](ir::Value* value) {
    if (stand_ins.contains(value)) return;
    if (const ir::Tensor* tensor = known_tensor(model, *value, facts[*value])) {
      stand_ins[value] = &model.new_constant(*tensor);
    } else if (value->producer == nullptr || (cut_at && cut_at(*value))) {
      const std::string name = fmt::format("in{}", part.cuts.size());
      stand_ins[value] =
          graph.inputs.emplace_back(new_port(model, graph, name, facts[*value].declaration())).value;
      part.cuts.push_back(value);
    } else {
      need(value->producer);
    }
  };
  for (ir::Value* output : outputs) output->producer != nullptr ? need(output->producer) : provide(output);
  while (!pending.empty()) {
    const ir::Node* node = pending.back();
    pending.pop_back();
    for (ir::Value* value : ir::values_read(*node)) provide(value);
  }

  // An output may be a cut as well: then its users read the input, and only the graph's output reads the copy.
  std::unordered_map<const ir::Value*, ir::Value*> computed;
  for (const auto& [value, stand_in] : stand_ins) cloner.map(*value, *stand_in);
  const auto copy = [&](const ir::Node& node) {
    const ir::Node& made = *graph.nodes.emplace_back(&cloner.clone(node, graph));
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      computed[node.outputs[i]] = made.outputs[i];
      if (const auto cut = stand_ins.find(node.outputs[i]); cut != stand_ins.end())
        cloner.map(*cut->first, *cut->second);
    }
  };
  ir::walk(model.graph, [&](const ir::Node& node) {
    if (needed.contains(&node)) copy(node);
  });

  for (ir::Value* output : outputs) {
    const std::string name = fmt::format("out{}", graph.outputs.size());
    ir::Node& last = *graph.nodes.emplace_back(&model.new_node(ir::Op::Identity));
    last.graph = &graph;
    last.inputs = {output->producer != nullptr ? computed[output] : cloner(output)};
    last.outputs = {
        graph.outputs
            .emplace_back(new_port(model, graph, name, {facts[*output].container, facts[*output].type}))
            .value};
    last.outputs[0]->producer = &last;
  }
  return part;
}

}  // namespace trtmend::rewrite
