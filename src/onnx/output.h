#pragma once

#include "ir/model.h"

namespace trtmend::onnx {

/// A model file for the user. It is drafted in a hidden folder beside its place, and moved there whole.
class Output {
 public:
  /// Fails at once if `path` cannot be written, or if that would overwrite any file of `source`.
  Output(fs::path path, const ir::Model& source);

  /// Returns where the draft is. A later draft replaces it.
  fs::path draft(ir::Model& model);
  void publish();

 private:
  fs::path path_;
  std::optional<TemporaryFolder> folder_;
};

}  // namespace trtmend::onnx
