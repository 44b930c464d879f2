#pragma once

// A layer on asymmetric codes, in symmetric int8. Adding a constant to its input centres the grid; the layer is
// linear, so what that adds to the result is a constant too, and comes off the bias.

#include "forms/core/grid.h"

namespace trtmend::forms {

/// Whether it is a Conv, Gemm or MatMul of its first input with weights that can be symmetric int8.
bool can_shift(Builder& b, const ir::Node& layer);
/// The layer's result for the input `real`, whose elements are all on `grid`.
Val shifted_layer(const ir::Node& layer, Val real, const Grid& grid);

}  // namespace trtmend::forms
