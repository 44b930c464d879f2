#pragma once

// What trtmend takes from ONNX's own library. Its registry of schemas takes longer to set up than a small model
// takes to check, so nothing on the usual path of `check` calls in here.

#include "ir/model.h"

namespace trtmend::onnx {

/// From ONNX's text syntax to a serialised model.
std::string parse_text(const std::string& text);

int newest_opset();

/// A canonical node as the model's opset spells it, less the attributes that this opset lacks and that are at
/// their defaults. The node must be valid there: see `why_invalid`.
ir::Node spell(ir::Model& model, const ir::Node& node);

/// Why `node`, with such inputs, cannot be written in `opset`; nothing if it can.
std::optional<std::string> why_invalid(ir::Model& model, const ir::Node& node,
                                       std::span<const ir::Declaration> inputs, int opset);

/// The name of an op's input in the specification.
std::string input_name(ir::Op op, int index);

/// ONNX's own inference. Empty if it has none for this op, or fails.
std::vector<ir::Declaration> infer_outputs(ir::Model& model, const ir::Node& node,
                                           std::span<const ir::Declaration> inputs);

/// The FunctionProto by which ONNX defines this op, if it does.
std::optional<std::string> function_body(ir::Model& model, const ir::Node& node,
                                         std::span<const ir::Declaration> inputs);

}  // namespace trtmend::onnx
