#pragma once

#include <functional>

#include "analysis/facts.h"

namespace trtmend::rewrite {

/// A copy of a part of a model, as a main graph of its own for onnx::write.
struct Extract {
  ir::Graph* graph;
  std::vector<ir::Value*> cuts;  ///< The model's values that its inputs stand for, in order.
};

/// Copies what computes `outputs`, back to the values at which `cut_at` holds, or that no node yields. A small
/// value that is the same on every run becomes a constant. Inputs are named in0, in1... and outputs out0,
/// out1...
Extract extract(ir::Model& model, const analysis::Facts& facts, std::span<ir::Value* const> outputs,
                const std::function<bool(const ir::Value&)>& cut_at = {});

}  // namespace trtmend::rewrite
