#pragma once

#include "ir/graph.h"
#include "ir/origin.h"

namespace trtmend::onnx {

/// What the exporter recorded of a node, or of the node that it came from.
ir::Origin origin_of(const ir::Node& node);

}  // namespace trtmend::onnx
