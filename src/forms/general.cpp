// Forms that serve any op.

#include "forms/core/form.h"
#include "onnx/library.h"
#include "onnx/read.h"

namespace trtmend::forms {
namespace {

void resynthesize(Builder& b) {
  Vals outputs;
  for (ir::Value* output : b.anchor().outputs) {
    outputs.push_back(output != nullptr && output->is_used() ? b.emit(b(output).fact()) : Val{});
  }
  b.replace(outputs);
}

/// Not for weights stored narrow or small, which would grow.
void precompute(Builder& b) {
  constexpr double kAlwaysSmall = 1 << 16;
  const auto elements = [](Val x) { return x ? static_cast<double>(x.fact().static_size().value_or(0)) : 0; };
  double read = 0;
  for (const Val input : b.inputs()) {
    if (input && input.fact().level > analysis::Level::Constant) decline("it changes with the model's inputs");
    if (input) read += elements(input) * ir::bits(input.type());
  }
  if (!b.anchor().bodies().empty() || b.anchor().op == Op::DequantizeLinear || b.anchor().op == Op::Constant)
    decline("it is not worth storing");
  Vals outputs = b.again(b.inputs());
  for (Val& output : outputs) {
    const double size = elements(output);
    if (size > kAlwaysSmall && size * ir::bits(output.type()) > 2 * read) decline("it is not worth storing");
    if (output) output = b.fold(output);
  }
  b.replace(outputs);
}

void expand_definition(Builder& b) {
  const ir::Node& node = b.anchor();
  auto function = node.op != Op::Other
                      ? onnx::function_body(b.model(), node, b.facts().input_declarations(node))
                      : std::nullopt;
  if (!function) decline("trtmend knows no other form of it");
  const onnx::Inlined body = onnx::inline_function(b.model(), std::move(*function), node);
  b.adopt(body.nodes);
  Vals outputs;
  for (ir::Value* output : body.outputs) outputs.push_back(b(output));
  b.replace(outputs);
}

}  // namespace

extern const Family general{
    {Op::Other, "computes it from shapes and constants", resynthesize, Cost::Less},
    {Op::Other, "stores its result, which never changes", precompute, Cost::Less},
    {Op::Other, "writes out ONNX's own definition of it", expand_definition, Cost::Generic},
};

}  // namespace trtmend::forms
