#include "analysis/shape_tensors.h"

#include <algorithm>

namespace trtmend::analysis {

using ir::Op;

bool is_shape_input(const ir::Node& node, int index) {
  switch (node.op) {
    case Op::ConstantOfShape:
    case Op::Range: return true;
    case Op::Reshape:
    case Op::Expand:
    case Op::Tile:
    case Op::Upsample:
    case Op::Split:
    case Op::Squeeze:
    case Op::Unsqueeze:
    case Op::OneHot:
    case Op::TopK: return index == 1;
    case Op::Slice: return index >= 1;
    case Op::Pad: return index == 1 || index == 3;
    case Op::Resize: return index >= 2;
    // The trip count is the length of the scan outputs.
    case Op::Loop: return index == 0 && node.outputs.size() + 2 > node.inputs.size();
    default: return false;
  }
}

ShapeTensors::ShapeTensors(const Facts& facts, const std::function<bool(const ir::Node&)>& passes_through)
    : users_(facts.model().value_count(), {nullptr, 0}) {
  std::vector<const ir::Value*> pending;
  const auto mark = [&](const ir::Value* value, ir::Use use) {
    if (value == nullptr || contains(*value)) return;
    users_[value->id] = use;
    pending.push_back(value);
  };
  ir::walk(facts.model().graph, [&](ir::Node& node) {
    for (int i = 0; i < std::ssize(node.inputs); ++i) {
      if (is_shape_input(node, i) && facts.is_parsed(node)) mark(node.inputs[i], {&node, i});
    }
  });
  // Breadth first, so that paths are short.
  for (size_t next = 0; next < pending.size(); ++next) {
    const ir::Value& value = *pending[next];
    ir::Node* producer = value.producer;
    if (producer == nullptr || producer->op == Op::Shape || producer->op == Op::Size) continue;
    if (passes_through && !passes_through(*producer)) continue;
    for (int i = 0; i < std::ssize(producer->inputs); ++i) {
      if (producer->op != Op::CastLike || i == 0) mark(producer->inputs[i], {producer, i});
    }
    if (producer->op != Op::If) continue;
    const size_t output = std::ranges::find(producer->outputs, &value) - producer->outputs.begin();
    for (const ir::Graph* branch : producer->bodies()) {
      if (output < branch->outputs.size()) mark(branch->outputs[output].value, {producer, -1});
    }
  }
}

std::vector<ir::Use> ShapeTensors::path_from(const ir::Value& start) const {
  std::vector<ir::Use> path;
  for (const ir::Value* value = &start; value != nullptr;) {
    const ir::Use use = path.emplace_back(users_[value->id]);
    if (use.index >= 0 && is_shape_input(*use.node, use.index)) break;
    const auto next = std::ranges::find_if(
        use.node->outputs, [&](const ir::Value* output) { return output != nullptr && contains(*output); });
    value = next != use.node->outputs.end() ? *next : nullptr;
  }
  return path;
}

}  // namespace trtmend::analysis
