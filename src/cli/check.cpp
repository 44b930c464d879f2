#include "api/check.h"

#include "api/survey.h"
#include "cli/command.h"

namespace trtmend::cli {

void add_check(const AddCommand& add) {
  Command& command = add(
      "check", "List everything that a release will refuse or compute wrongly; --target all compares releases",
      "trtmend check model.onnx --target 8.6");
  const auto request = std::make_shared<api::ModelRequest>();
  command.model_options(*request);
  command.run = [&command, request] {
    if (api::asks_for_every_release(*request)) {
      const api::Survey survey = api::survey(*request);
      command.print(survey, api::to_text, api::to_json);
      return survey.blocks() ? kBlocked : kClear;
    }
    const api::CheckResult result = api::check(*request);
    command.print(result, api::to_text, api::to_json);
    return result.blocks() ? kBlocked : kClear;
  };
}

}  // namespace trtmend::cli
