#pragma once

// Bounding: tensors whose sizes depend on data are carried at their greatest sizes, with their true sizes
// beside them as data. See docs/data-dependent-shapes.md.

#include "forms/core/form.h"

namespace trtmend::forms {

/// What becomes of a padded tensor that the model gives out.
enum class Ends {
  Cut,     ///< It is cut to its true size at the last moment.
  Padded,  ///< It stays padded, and the model gains an output for each true size.
  None,    ///< There must be none, and little work on padding.
};

inline constexpr std::string_view kPadsRegion =
    "carries the tensors at their greatest sizes, and masks the padding";

/// Pads all that sizes which depend on data connect with the builder's anchor.
void pad_region(Builder& b, Ends ends);
/// Pads only inside the anchor, a Loop.
void pad_bodies(Builder& b);

}  // namespace trtmend::forms
