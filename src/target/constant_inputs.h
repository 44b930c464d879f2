#pragma once

#include <span>

#include "ir/op.h"
#include "target/limit.h"

namespace trtmend::target {

enum class Constness {
  Weights,    ///< An initializer or a Constant. The parser folds nothing.
  BuildTime,  ///< Anything that the builder can work out from constants and static sizes.
  Absent,     ///< Not even a constant will do.
};

/// An input that must be a constant.
struct ConstantInput {
  ir::Op op;
  int index;
  std::string_view name;
  Constness needs;
  Limit limit;
};

std::span<const ConstantInput> constant_inputs();

}  // namespace trtmend::target
