#include "api/verify.h"

#include "cli/command.h"

namespace trtmend::cli {

void add_verify(const AddCommand& add) {
  Command& command = add("verify", "Test whether two models compute the same, over a range of shapes",
                         "trtmend verify model.onnx model.trt.onnx");
  const auto request = std::make_shared<api::VerifyRequest>();
  command.option("original", request->original, "The model that is right", true);
  command.option("candidate", request->candidate, "The model to test against it", true);
  command.shape_options(request->shapes);
  command.plugin_option(request->plugins);
  command.proof_options(request->inputs, request->python);
  command.run = [&command, request] {
    unwind_on_interrupt();
    const verify::Proof proof = api::verify(*request);
    command.print(proof, api::to_text, api::to_json);
    using Outcome = verify::Proof::Status;
    return proof.status == Outcome::Passed ? kClear : proof.status == Outcome::Failed ? kBlocked : kTrouble;
  };
}

}  // namespace trtmend::cli
