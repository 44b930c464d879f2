#include "onnx/name_table.h"
#include "onnx/write.h"
#include "support/error.h"

namespace trtmend::onnx {
namespace {

class Namer {
 public:
  explicit Namer(ir::Model& model) : model_(model) {}
  void reserve(std::string_view name) { last_suffixes_.try_emplace(name); }

  std::string_view unique(std::string_view hint) {
    std::string_view name = hint;
    while (!last_suffixes_.try_emplace(name).second)
      name = model_.keep(fmt::format("{}_{}", hint, ++last_suffixes_[hint]));
    return name;
  }

 private:
  ir::Model& model_;
  NameTable<int> last_suffixes_;  // Of every name that is taken.
};

template <class Visit>
void for_each_value(ir::Graph& main, Visit visit) {
  for (const ir::Graph* graph : ir::graphs_in(main)) {
    for (const ir::Port& input : graph->inputs) visit(input.value);
    for (ir::Value* initializer : graph->initializers) visit(initializer);
    for (const ir::Node* node : graph->nodes) {
      for (ir::Value* input : node->inputs) visit(input);
      for (ir::Value* output : node->outputs) visit(output);
    }
    for (const ir::Port& output : graph->outputs) visit(output.value);
  }
}

}  // namespace

void assign_names(ir::Model& model, ir::Graph& graph) {
  Namer values(model);
  std::vector<ir::Value*> unnamed;
  std::vector<bool> seen(model.value_count());
  for_each_value(graph, [&](ir::Value* value) {
    if (value == nullptr || seen[value->id]) return;
    seen[value->id] = true;
    value->name_is_fixed ? values.reserve(value->name) : unnamed.push_back(value);
  });

  Namer nodes(model);
  const auto is_ours = [](const ir::Node& node) {
    return node.source.empty() || node.call != nullptr || !node.graph->source.data();
  };
  ir::walk(graph, [&](const ir::Node& node) {
    if (!is_ours(node)) nodes.reserve(node.name);
  });
  ir::walk(graph, [&](ir::Node& node) {
    if (!is_ours(node)) return;
    if (node.name.empty() && node.derived_from != nullptr) {
      node.name = model.keep(fmt::format("{}/{}", node.derived_from->label(), node.op_type));
    }
    node.name = nodes.unique(node.name.empty() ? node.op_type : node.name);
  });

  for (ir::Value* value : unnamed) {
    if (value->name.empty()) {
      const bool has_stem = value->producer != nullptr && !value->producer->name.empty();
      value->name = has_stem ? model.keep(fmt::format("{}_output", value->producer->name)) : "trtmend_value";
    }
    value->name = values.unique(value->name);
  }
}

}  // namespace trtmend::onnx
