#include "ir/added_outputs.h"

#include <fmt/format.h>

namespace trtmend::ir {

std::string count_output(std::string_view padded, int axis) {
  return axis == 0 ? fmt::format("{}_count", padded) : fmt::format("{}_count_{}", padded, axis);
}

void add_output(Model& model, Value& value, std::string name, Type type) {
  // An inner value that has the name gives it up.
  walk(model.graph, [&](Node& node) {
    for (Value* other : node.outputs) {
      if (other == nullptr || other->name != name || other->is_output) continue;
      other->name_is_fixed = false;
      node.edited = true;
      for (const Use& use : other->uses) use.node->edited = true;
    }
  });
  value.name = model.keep(std::move(name));
  value.name_is_fixed = true;
  value.declared = &model.keep(Declaration{.type = type, .shape = std::vector<DeclaredDim>{{1}}});
  model.graph.outputs.push_back({&value, value.declared});
}

}  // namespace trtmend::ir
