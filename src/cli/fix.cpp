#include "api/fix.h"

#include "cli/command.h"

namespace trtmend::cli {

void add_fix(const AddCommand& add) {
  Command& command = add("fix", "Rewrite a model for a release, and prove that it computes the same",
                         "trtmend fix model.onnx --target 8.6");
  const auto request = std::make_shared<api::FixRequest>();
  command.model_options(*request);
  command.option("-o,--output", request->output, "Where to write; MODEL.trt.onnx by default");
  command.option(
      "--allow", request->allow,
      "Repairs that are not exact: all, or any of interface, precision, profile, bound, reconstruct");
  command.option("--mend", request->mend, "Rules whose risks are to be mended too");
  command.flag("!--no-verify", request->prove, "Skip the proof");
  command.proof_options(request->inputs, request->python);
  command.run = [&command, request] {
    unwind_on_interrupt();
    const api::FixResult result = api::fix(*request);
    command.print(result, api::to_text, api::to_json);
    return !result.written ? kTrouble : result.blocks() ? kBlocked : kClear;
  };
}

}  // namespace trtmend::cli
