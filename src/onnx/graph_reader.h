#pragma once

#include "ir/model.h"

namespace trtmend::onnx {

/// Fills `model` from its `source`.
void read_model(ir::Model& model);

}  // namespace trtmend::onnx
