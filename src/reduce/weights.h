#pragma once

// A reproducer goes into bug reports, so the user's weights should not be in it.

#include "ir/model.h"

namespace trtmend::reduce {

/// A small tensor may carry structure, such as a shape or a scale; a larger one is weights.
bool is_weights(const ir::Tensor& tensor);

/// As many numbers, which follow from the tensor's name alone. All zeros stay, as a zero point's must.
std::vector<double> made_up_in_place_of(std::vector<double> values, ir::Type type, std::string_view name);

/// Whether any of its weights are not made up. What a repair derived from the user's is theirs too.
bool holds_real_weights(ir::Model& model);

}  // namespace trtmend::reduce
