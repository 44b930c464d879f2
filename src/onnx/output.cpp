#include "onnx/output.h"

#include "onnx/write.h"
#include "support/error.h"
#include "support/text.h"

namespace trtmend::onnx {

Output::Output(fs::path path, const ir::Model& source) : path_(std::move(path)) {
  for (const MappedFile& file : source.files) {
    if (same_file(file.path(), path_) || same_file(file.path(), data_path(path_))) {
      fail("writing {} would overwrite the model's own {}; choose another output", code(path_.string()),
           code(file.path().string()));
    }
  }
  // Renaming would replace a device such as /dev/null.
  if (!path_.has_filename() || (fs::exists(path_) && !fs::is_regular_file(path_)))
    fail("the output {} is not a file", code(path_.string()));
  if (lower_case(path_.extension().string()) == ".onnxtxt")
    fail("the output is binary ONNX, so its name cannot end in .onnxtxt");
  folder_.emplace(fs::absolute(path_).parent_path());
}

fs::path Output::draft(ir::Model& model) {
  fs::path draft = folder_->path() / path_.filename();
  fs::remove(draft);
  fs::remove(data_path(draft));
  write(model, draft);
  return draft;
}

void Output::publish() {
  const fs::path draft = folder_->path() / path_.filename();
  if (fs::exists(data_path(draft))) {
    // At no moment may an earlier output stand beside the new weights.
    fs::remove(path_);
    fs::rename(data_path(draft), data_path(path_));
  }
  fs::rename(draft, path_);
}

}  // namespace trtmend::onnx
