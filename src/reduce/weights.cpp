#include "reduce/weights.h"

#include <algorithm>
#include <random>

#include "support/error.h"

namespace trtmend::reduce {
namespace {

constexpr int64_t kMostStructure = 16;

bool is_made_up(const ir::Tensor& tensor, std::string_view name) {
  try {
    const std::vector<double> values = tensor.doubles();
    return ir::encode(tensor.type, values) ==
           ir::encode(tensor.type, made_up_in_place_of(values, tensor.type, name));
  } catch (const Declined&) {  // No cut can replace it either.
    return false;
  }
}

bool is_real(const ir::Value& initializer) {
  const ir::Tensor& whole = *initializer.initializer;
  ir::Tensor start = whole;  // Nearly always enough to tell, without reading gigabytes.
  start.dims = {kMostStructure};
  return is_weights(whole) && !(is_made_up(start, initializer.name) && is_made_up(whole, initializer.name));
}

/// The classical models keep their weights in lists. No cut replaces those.
bool holds_weights(const ir::Attribute& attribute) {
  if (const auto* tensor = std::get_if<const ir::Tensor*>(&attribute.value)) return is_weights(**tensor);
  if (const auto* texts = std::get_if<std::vector<std::string_view>>(&attribute.value))
    return std::ssize(*texts) > kMostStructure;
  const auto* numbers = std::get_if<std::vector<float>>(&attribute.value);
  return numbers != nullptr && std::ssize(*numbers) > kMostStructure;
}

}  // namespace

bool is_weights(const ir::Tensor& tensor) {
  return tensor.size() > kMostStructure && tensor.type != ir::Type::Int64;
}

std::vector<double> made_up_in_place_of(std::vector<double> values, ir::Type type, std::string_view name) {
  if (std::ranges::count(values, 0.0) == std::ssize(values)) return values;
  std::minstd_rand random(std::hash<std::string_view>()(name));
  // Positive, as a scale or a variance must be.
  for (double& value : values) value = static_cast<double>(1 + random() % 7) / (ir::is_float(type) ? 8 : 1);
  return values;
}

bool holds_real_weights(ir::Model& model) {
  for (const ir::Graph* graph : ir::graphs_in(model.graph)) {
    for (const ir::Value* value : graph->initializers) {
      if (is_real(*value)) return true;
    }
    for (const ir::Node* node : graph->nodes) {
      const auto is_sparse = [](const ir::Value* input) { return input != nullptr && input->is_sparse; };
      if (std::ranges::any_of(node->attributes, holds_weights) || std::ranges::any_of(node->inputs, is_sparse))
        return true;
    }
  }
  return false;
}

}  // namespace trtmend::reduce
