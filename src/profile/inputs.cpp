#include "profile/inputs.h"

#include <algorithm>

#include "analysis/shape_tensors.h"

namespace trtmend::profile {
namespace {

bool is_small(const analysis::Fact& fact) {
  return fact.static_size().value_or(analysis::kMostIntegers + 1) <= analysis::kMostIntegers;
}

int symbol_of(sym::Expr e) { return e.atom() != nullptr ? e.atom()->symbol : -1; }

}  // namespace

bool Input::needs_profile() const {
  return std::ranges::any_of(slots, [](const Slot& slot) { return !slot.fixed; });
}

std::vector<Input> inputs_of(const analysis::Facts& facts) {
  std::optional<analysis::ShapeTensors> shape_tensors;
  const auto is_shape_tensor = [&](const ir::Value& value) {
    const analysis::Fact& fact = facts[value];
    if ((fact.type != ir::Type::Int32 && fact.type != ir::Type::Int64) || !is_small(fact)) return false;
    // A size that comes by way of a large tensor depends on data, and asks nothing of the profile.
    if (!shape_tensors) {
      shape_tensors.emplace(facts, [&](const ir::Node& node) {
        return node.output() != nullptr && is_small(facts[*node.output()]);
      });
    }
    return shape_tensors->contains(value);
  };

  std::vector<Input> inputs;
  for (const ir::Value* value : facts.model().inputs()) {
    const analysis::Fact& fact = facts[*value];
    if (!fact.shape || fact.container != ir::Container::Tensor) continue;
    Input& input = inputs.emplace_back(Input{value, is_shape_tensor(*value)});
    if (input.is_shape_tensor) {
      const auto elements = fact.exprs();
      for (int64_t i = 0; i < *fact.static_size(); ++i)
        input.slots.push_back({.symbol = elements ? symbol_of((*elements)[i]) : -1});
      continue;
    }
    for (int axis = 0; axis < fact.rank(); ++axis) {
      const ir::DeclaredDim& dim = (*value->declared->shape)[axis];
      input.slots.push_back({dim.size, symbol_of((*fact.shape)[axis]), dim.name});
    }
  }
  return inputs;
}

Points points_of(const Ranges& ranges, std::span<const Input> inputs, const analysis::Facts& facts) {
  Points points;
  points.values.fill(sym::Assignment(facts.input_symbol_count()));
  auto input = inputs.begin();
  for (const Range& range : ranges) {
    input = std::ranges::find(input, inputs.end(), range.input, &Input::name);
    for (const analysis::Point point : analysis::kPoints) {
      for (size_t i = 0; i < input->slots.size(); ++i) {
        if (input->slots[i].symbol < 0) continue;
        std::optional<int64_t>& value = points.values[point][input->slots[i].symbol];
        if (!value) value = range.points[point][i];
        points.disagrees |= value != range.points[point][i];
      }
    }
  }
  return points;
}

}  // namespace trtmend::profile
