#pragma once

#include "forms/core/indices.h"

namespace trtmend::forms {

/// A ScatterND or ScatterElements, seen as one that writes down the columns of a matrix.
class Scattering {
 public:
  /// Of the builder's anchor.
  explicit Scattering(Builder& b);

  Val data;     ///< [place, column].
  Val updates;  ///< [update, column].
  Val places;   ///< [update, column], or [update, 1] where whole rows move together.

  bool moves_rows() const { return places.dim(1) == 1; }
  /// A matrix like `data`, laid out as the node's output.
  Val restored(Val matrix) const;

 private:
  void view_elements(Builder& b);

  Shape shape_;         // Of the data, once transposed.
  Ints transposition_;  // Back from that.
};

/// `matrix` after a plain ScatterND of `values` to `places`, which are as in a Scattering.
Val written(Val matrix, Val places, Val values);
/// [place, update, column]: whether the update goes to the place.
Val hits(Val places, Expr place_count);

/// Comparing each update with each place is the quickest way up to this many elements.
constexpr int64_t kMostHits = int64_t{1} << 24;

}  // namespace trtmend::forms
