#pragma once

#include "ir/model.h"

namespace trtmend::onnx {

/// The file's local functions of one name, whatever their domains and overloads.
struct Namesakes {
  int count = 0;
  size_t input_count = 0;  ///< Of the first.
};

std::map<std::string_view, Namesakes> local_functions(const ir::Model& model);

}  // namespace trtmend::onnx
