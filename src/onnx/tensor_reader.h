#pragma once

#include <map>

#include "ir/model.h"

namespace trtmend::onnx {

/// Reads TensorProtos, and maps each external data file once.
class TensorReader {
 public:
  explicit TensorReader(ir::Model& model) : model_(model) {}

  struct Named {
    std::string_view name;
    const ir::Tensor* tensor;
  };
  Named read(std::string_view message);

 private:
  void attach_external_data(ir::Tensor& tensor, std::string_view name);
  const MappedFile& data_file(std::string_view location);

  ir::Model& model_;
  std::map<std::string_view, const MappedFile*> files_;
  uint64_t stepped_over_ = 0;
};

/// A TypeProto.
ir::Declaration read_declaration(std::string_view message);

}  // namespace trtmend::onnx
