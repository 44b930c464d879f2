#pragma once

// Reading a tensor between its elements, with Gather. A place is a float32, in pixels: 0 is the first's centre.

#include "forms/core/indices.h"

namespace trtmend::forms {

struct Filter {
  enum class Kind { Nearest, Linear, Cubic };
  Kind kind;
  double cubic_a = -0.75;

  /// From an op's `mode`.
  static Filter named(std::string_view mode);
  /// It gives no weight to a pixel this far away.
  int radius() const { return kind == Kind::Cubic ? 2 : 1; }
  Val weight_at(Val offset) const;
};

/// Samples `image`, [batch, channel, ...], at `places`: one tensor of [batch, ...] for each spatial axis. The
/// result is [batch, channel, ...]. Without a border the image lies among zeros. Nearest rounds halves to even.
Val sample(Val image, const Vals& places, Filter filter, std::optional<Border> border);

}  // namespace trtmend::forms
