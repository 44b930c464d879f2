#pragma once

// On x86 CPUs without VNNI, ONNX Runtime multiplies uint8 by int8 with an instruction that saturates, so its
// results are not ONNX's. Its kernels for uint8 weights are exact on every CPU.

#include "ir/model.h"

namespace trtmend::verify {

/// While it lives, such weights and their zero points are uint8, and 128 higher.
class ExactProducts {
 public:
  ExactProducts(ir::Model& model, const ir::Graph& graph);
  ExactProducts(const ExactProducts&) = delete;
  ExactProducts& operator=(const ExactProducts&) = delete;
  ~ExactProducts();

  bool changed_anything() const { return !originals_.empty(); }

 private:
  std::vector<std::pair<ir::Node*, ir::Node>> originals_;
};

}  // namespace trtmend::verify
