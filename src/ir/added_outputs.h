#pragma once

// The outputs that a repair may add to a model.

#include "ir/model.h"

namespace trtmend::ir {

/// True where a size was greater than the bound that was assumed for it.
inline constexpr std::string_view kExcessOutput = "bound_exceeded";

/// The output that says how much of a padded output is real along `axis`.
std::string count_output(std::string_view padded, int axis);

/// Makes a value of shape [1] an output of the main graph.
void add_output(Model& model, Value& value, std::string name, Type type);

}  // namespace trtmend::ir
