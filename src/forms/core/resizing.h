#pragma once

// Where the pixels of a Resize's result come from.

#include "forms/core/form.h"

namespace trtmend::forms {

/// The places in the input of these float32 `pixels`, along an axis that goes `from` one size `to` another. It
/// declines for `tf_crop_and_resize`.
Val resize_sources(const ir::Node& resize, Val pixels, Expr from, Expr to, Val scale);

/// The int32 pixels that the node's `nearest_mode` takes at those places.
Val nearest_pixels(const ir::Node& resize, Val places);

}  // namespace trtmend::forms
