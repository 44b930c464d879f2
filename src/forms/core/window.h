#pragma once

// The sliding window of a pool or a convolution, one axis at a time.

#include "forms/core/indices.h"

namespace trtmend::forms {

struct Window {
  Expr size;  ///< Of the image that it slides over.
  Expr kernel;
  int64_t stride, dilation;
  Expr pad_before, pad_after;

  Expr reach() const { return (kernel - 1) * dilation + 1; }
  /// How many places it takes, leaving out one that would pass the padding's end.
  Expr whole_steps() const { return sym::floor_div(size + pad_before + pad_after - reach(), stride) + 1; }
  /// [step, tap]: where in the image each tap falls.
  Val places(Builder& b, Expr steps) const;
  /// `x` with `axis` replaced by [step, tap]. A tap that falls outside reads `fill`.
  Val unfold(Val x, int axis, Expr steps, double fill) const;
};

/// From the node's attributes, with `auto_pad` worked out. `image` and `kernel` hold spatial sizes only.
std::vector<Window> windows_of(const ir::Node& node, const Shape& image, const Shape& kernel);
/// Those of a ConvTranspose, which slide over its output. A pad is negative where the output goes on past the
/// last.
std::vector<Window> transposed_windows_of(const ir::Node& node, const Shape& input, const Shape& kernel,
                                          const Shape& output);
/// All but the batch and the channels.
Shape spatial(const Shape& shape);
Shape kernel_shape_of(const ir::Node& node);

}  // namespace trtmend::forms
