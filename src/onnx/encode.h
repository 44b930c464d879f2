#pragma once

// The leaves of a model as messages.

#include "ir/graph.h"
#include "onnx/wire.h"

namespace trtmend::onnx {

/// Where a tensor's bytes were put, if not in its message.
struct ExternalPlace {
  std::string_view location;
  uint64_t offset;
};

/// `name` replaces the tensor's own unless it is empty.
wire::Message encode_tensor(const ir::Tensor& tensor, std::string_view name,
                            std::optional<ExternalPlace> place = {});
/// A TypeProto.
wire::Message encode_declaration(const ir::Declaration& declared);
/// Any attribute but a graph.
wire::Message encode_attribute(const ir::Attribute& attribute);

}  // namespace trtmend::onnx
