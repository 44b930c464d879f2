#pragma once

#include "onnx/tensor_reader.h"

namespace trtmend::onnx {

/// An AttributeProto. A body or a reference is left to the caller, who knows the scope.
struct ReadAttribute {
  ir::Attribute attribute;
  std::optional<std::string_view> body;
  std::string_view reference;  ///< The attribute of the enclosing function that it stands for.
};

ReadAttribute read_attribute(std::string_view message, TensorReader& tensors);

}  // namespace trtmend::onnx
