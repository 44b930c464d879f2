#pragma once

#include "analysis/facts.h"

namespace trtmend::repair {

/// Has ONNX Runtime compute values that depend on constants alone, all in one run. Throws runner::RunFailed.
std::vector<const ir::Tensor*> evaluate_constants(ir::Model& model, std::span<ir::Value* const> values,
                                                  const std::optional<fs::path>& python);

}  // namespace trtmend::repair
