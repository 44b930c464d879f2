#pragma once

#include "ir/model.h"

namespace trtmend::onnx {

/// Writes `model` to the new file `path`. Whatever was not edited comes out as it went in. Weights that were
/// external go to `data_path(path)`, and so do all large ones if the file would otherwise pass protobuf's 2 GB.
/// Values and nodes of our own get their final, unique names.
void write(ir::Model& model, const fs::path& path);

/// The same for `graph` in place of the main graph: a part or variant of it, made of the model's own nodes.
void write(ir::Model& model, ir::Graph& graph, const fs::path& path);

fs::path data_path(const fs::path& model_path);

/// Gives each value and node of our own a name that nothing else in `graph` has.
void assign_names(ir::Model& model, ir::Graph& graph);

}  // namespace trtmend::onnx
