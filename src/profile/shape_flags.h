#pragma once

#include "analysis/premises.h"
#include "ir/model.h"

namespace trtmend::profile {

/// The texts of trtexec's --minShapes, --optShapes and --maxShapes. Any may be empty.
using ShapeFlags = std::array<std::string, 3>;

/// Fails, naming the cause, if the flags cannot be read or cannot describe this model's inputs.
analysis::Profile parse_shape_flags(const ShapeFlags& flags, const ir::Model& model);

}  // namespace trtmend::profile
