#include "api/check.h"

#include "cli/command.h"

namespace trtmend::cli {

void add_check(const AddCommand& add) {
  Command& command = add("check", "List everything that a release will refuse or compute wrongly",
                         "trtmend check model.onnx --target 8.6");
  const auto request = std::make_shared<api::ModelRequest>();
  command.model_options(*request);
  command.run = [&command, request] {
    const api::CheckResult result = api::check(*request);
    command.print(result, api::to_text, api::to_json);
    return result.blocks() ? kBlocked : kClear;
  };
}

}  // namespace trtmend::cli
