#pragma once

#include <memory>

#include "ir/model.h"

namespace trtmend::onnx {

/// Bodies and function calls, one inside another.
constexpr int kMaxNesting = 100;
/// With local functions inlined.
constexpr int kMaxNodes = 5'000'000;

/// Maps a model and its external data. A path that ends in .onnxtxt is read as ONNX's text syntax.
std::unique_ptr<ir::Model> read(const fs::path& path);

/// A model in memory. `name` is for messages, and its folder holds any external data.
std::unique_ptr<ir::Model> read_bytes(std::string bytes, const fs::path& name);
std::unique_ptr<ir::Model> read_text(const std::string& text, const fs::path& name = "model.onnxtxt");

/// The body of the FunctionProto `function`, as new nodes that compute `call`'s outputs from its inputs.
struct Inlined {
  std::vector<ir::Node*> nodes;
  std::vector<ir::Value*> outputs;
};
Inlined inline_function(ir::Model& model, std::string function, const ir::Node& call);

}  // namespace trtmend::onnx
