#include "analysis/data_sizes.h"

#include <algorithm>

#include "analysis/shape_tensors.h"

namespace trtmend::analysis {

using ir::Op;

DataSizes::DataSizes(const Facts& facts)
    : facts_(facts),
      is_data_(facts.model().value_count()),
      is_iterated_(is_data_.size()),
      is_reached_(is_data_.size()) {
  visit(facts.model().graph);
}

void DataSizes::visit(const ir::Graph& graph) {
  for (const ir::Port& input : graph.inputs) {
    const Fact& fact = facts_[*input.value];
    const bool holds_shape = graph.owner == nullptr &&
                             (fact.type == ir::Type::Int64 || fact.type == ir::Type::Int32) &&
                             fact.static_size().value_or(kMostIntegers + 1) <= kMostIntegers;
    is_data_[input.value->id] = input.value->initializer == nullptr && !holds_shape;
    is_iterated_[input.value->id] = graph.owner != nullptr;
    is_reached_[input.value->id] = fact.shape_depends_on_data();
  }
  for (const ir::Node* node : graph.nodes) {
    bool reads_data = ir::is_random(node->op);
    bool is_reached = false;
    const auto read = [&](const ir::Value* input) {
      reads_data |= input != nullptr && is_data_[input->id];
      is_reached |= input != nullptr && is_reached_[input->id];
    };
    std::ranges::for_each(node->inputs, read);
    const bool is_iterated = std::ranges::any_of(
        node->inputs, [&](const ir::Value* input) { return input != nullptr && is_iterated_[input->id]; });
    for (const ir::Graph* body : node->bodies()) {
      visit(*body);
      for (const ir::Port& output : body->outputs) read(output.value);
    }
    for (const ir::Value* output : node->outputs) {
      if (output == nullptr) continue;
      const Fact& fact = facts_[*output];
      is_data_[output->id] =
          reads_data && fact.level == Level::Data && node->op != Op::Shape && node->op != Op::Size;
      is_iterated_[output->id] = is_iterated && is_data_[output->id];
      is_reached_[output->id] =
          fact.shape_depends_on_data() ||
          (is_reached && ((fact.content_tags() & tag::kData) != 0 || fact.container != ir::Container::Tensor));
    }
  }
}

bool DataSizes::is_made_by(const ir::Node& node) const {
  if (node.op == Op::NonZero || node.op == Op::Compress || node.op == Op::Unique ||
      node.op == Op::NonMaxSuppression)
    return node.output() != nullptr && facts_[*node.output()].shape_depends_on_data();
  for (int i = 0; i < std::ssize(node.inputs); ++i) {
    const ir::Value* input = node.inputs[i];
    if (input != nullptr && is_data_[input->id] && !is_iterated_[input->id] && is_shape_input(node, i))
      return true;
  }
  return false;
}

const ir::Node* DataSizes::maker_within(const ir::Node& node) const {
  const ir::Node* maker = nullptr;
  for (const ir::Graph* body : node.bodies()) {
    ir::walk(*body, [&](const ir::Node& inner) {
      if (maker == nullptr && is_made_by(inner) && facts_.is_parsed(inner)) maker = &inner;
    });
  }
  return maker;
}

bool DataSizes::reaches(const ir::Value& value) const { return is_reached_[value.id]; }

std::vector<ir::Node*> DataSizes::region_of(ir::Node& start) const {
  std::vector<bool> is_member(facts_.model().node_count());
  std::vector<const ir::Node*> pending;
  const auto join = [&](const ir::Node* node) {
    while (node != nullptr && node->graph != start.graph) node = node->graph->owner;
    if (node == nullptr || is_member[node->id]) return;
    is_member[node->id] = true;
    pending.push_back(node);
  };
  const auto follow = [&](const ir::Value* value) {
    if (value == nullptr || !reaches(*value)) return;
    join(value->producer);
    for (const ir::Use& use : value->uses) join(use.node);
  };
  for (join(&start); !pending.empty();) {
    const ir::Node& node = *pending.back();
    pending.pop_back();
    std::ranges::for_each(ir::values_read(node), follow);
    std::ranges::for_each(node.outputs, follow);
  }
  std::vector<ir::Node*> region;
  std::ranges::copy_if(start.graph->nodes, std::back_inserter(region),
                       [&](const ir::Node* node) { return is_member[node->id]; });
  return region;
}

}  // namespace trtmend::analysis
