#pragma once

#include "forms/core/form.h"

namespace trtmend::forms {

/// PyTorch's `x[..., i] = y` as it exports when it takes some sizes of `x` for 1: a ScatterND whose indices
/// hold one broadcast range for each axis, and whose updates cannot be reshaped to fit them.
struct FrozenIndexPut {
  ir::Node* reshape;
  ir::Node* scatter;
  std::vector<ir::Value*> ranges;  ///< For each indexed axis, before it is broadcast.
  std::vector<int> frozen_axes;

  /// Given the Reshape of the updates. It matches only if whole ranges make the sizes fit.
  static std::optional<FrozenIndexPut> match(ir::Node& reshape, const analysis::Facts& facts);
  void rebuild(Builder& b) const;
};

}  // namespace trtmend::forms
