// Proof of a model with plugins, which ONNX Runtime cannot run.

#include <algorithm>

#include "support/text.h"
#include "verify/pair.h"

namespace trtmend::verify {
namespace {

bool comes_from_plugin(const ir::Value& value) {
  return value.producer != nullptr && value.producer->op == ir::Op::Other;
}

bool is_same_plugin(const ir::Node& a, const ir::Node& b) {
  const auto name = [](const ir::Value* value) { return value != nullptr ? value->name : ""; };
  return a.op_type == b.op_type && a.inputs.size() == b.inputs.size() &&
         std::ranges::equal(a.outputs, b.outputs, {}, name, name) &&
         std::ranges::equal(a.attributes, b.attributes, {}, &ir::Attribute::source, &ir::Attribute::source);
}

}  // namespace

std::optional<Proof> prove_around_plugins(ir::Model& original, const analysis::Facts& facts,
                                          ir::Model& candidate, const Options& options) {
  if (std::ranges::count(original.graph.nodes, ir::Op::Other, &ir::Node::op) == 0) return std::nullopt;
  Pair pair(original, facts, candidate, options);
  const auto match = [&](ir::Value* old_value, ir::Value* new_value) {
    if (old_value == nullptr || new_value == nullptr) return old_value == new_value;
    if (comes_from_plugin(*old_value) || comes_from_plugin(*new_value))
      return old_value->name == new_value->name;
    pair.add(old_value, new_value);
    return pair.are_alike(*old_value, *new_value);
  };
  bool matches = std::ranges::equal(original.graph.outputs, candidate.graph.outputs, match, &ir::Port::value,
                                    &ir::Port::value);
  for (const ir::Node* node : original.graph.nodes) {
    if (node->op != ir::Op::Other || node->output() == nullptr) continue;
    const ir::Node* twin = pair.is_shared(*node->output()) ? pair.after(*node->output())->producer : nullptr;
    matches = matches && twin != nullptr && is_same_plugin(*node, *twin) &&
              std::ranges::equal(node->inputs, twin->inputs, match);
  }
  if (!matches)
    return Proof{.reason =
                     "ONNX Runtime cannot run plugins, and the two models differ in their plugins or outputs"};
  for (const ir::Node* node : original.graph.nodes) {
    for (const ir::Value* output : node->outputs) {
      if (output == nullptr || !comes_from_plugin(*output) || output->uses.empty() || facts[*output].shape)
        continue;
      return Proof{.reason = fmt::format(
                       "ONNX Runtime cannot run the plugin {}; say what it gives, as in --plugin {}=in0",
                       code(node->op_type), shell_word(node->op_type))};
    }
  }
  Proof proof = pair.compare(comes_from_plugin);
  if (proof.status == Proof::Status::Passed)
    proof.reason =
        "ONNX Runtime cannot run plugins: both models were given the same made-up results for them, and "
        "the plugins' inputs were compared along with the outputs";
  return proof;
}

}  // namespace trtmend::verify
