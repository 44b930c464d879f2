#include "onnx/local_functions.h"

#include "onnx/fields.h"
#include "onnx/read.h"
#include "onnx/wire.h"

namespace trtmend::onnx {

using wire::find;

void LocalFunctions::add(std::string_view function) {
  using namespace field::function;
  functions_[{find(function, Domain), find(function, Name), find(function, Overload)}] = function;
}

std::optional<std::string_view> LocalFunctions::called_by(std::string_view node) const {
  using namespace field::node;
  if (functions_.empty()) return std::nullopt;
  const auto found =
      functions_.find({plain_domain(find(node, Domain)), find(node, OpType), find(node, Overload)});
  return found != functions_.end() ? std::optional(found->second) : std::nullopt;
}

double LocalFunctions::inlined_size(std::string_view function) {
  return inlined_size(function, field::function::Node, 0);
}

double LocalFunctions::inlined_size(std::string_view message, int node_field, int depth) {
  const auto [known, is_new] = sizes_.try_emplace(message.data(), 0);
  double& size = known->second;
  if (!is_new || depth > kMaxNesting) return size;
  for (const wire::Field& node : wire::Fields(message)) {
    if (node.number != node_field) continue;
    const auto callee = called_by(node.bytes);
    size += 1 + (callee ? inlined_size(*callee, field::function::Node, depth + 1) : 0);
    for (const wire::Field& part : wire::Fields(node.bytes)) {
      if (part.number == field::node::Attribute)
        size += inlined_size(find(part.bytes, field::attribute::Graph), field::graph::Node, depth + 1);
    }
  }
  return size;
}

}  // namespace trtmend::onnx
