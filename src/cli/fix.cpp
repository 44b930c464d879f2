#include "api/fix.h"

#include "api/report.h"
#include "cli/command.h"

namespace trtmend::cli {

void Command::fix_options(api::FixRequest& request) {
  model_options(request);
  option("-o,--output", request.output, "Where to write; MODEL.trt.onnx by default");
  option("--allow", request.allow,
         "Repairs that are not exact: all, or any of interface, precision, profile, bound, reconstruct");
  option("--mend", request.mend, "Rules whose risks are to be mended too");
  flag("!--no-verify", request.prove, "Skip the proof");
  proof_options(request.inputs, request.python);
}

void add_fix(const AddCommand& add) {
  Command& command = add("fix", "Rewrite a model for a release, and prove that it computes the same",
                         "trtmend fix model.onnx --target 8.6");
  const auto request = std::make_shared<api::FixRequest>();
  command.fix_options(*request);
  command.offer_html_and_sarif();
  command.run = [&command, request] {
    unwind_on_interrupt();
    const api::FixResult result = api::fix(*request);
    const std::vector<api::Report> report{{*request, result.findings, verdict(result, {})}};
    command.print({.text = [&](diag::Style style) { return to_text(result, style); },
                   .json = [&] { return to_json(result); },
                   .html = [&] { return to_html(report); },
                   .sarif = [&] { return to_sarif(report); }});
    return !result.written ? kTrouble : result.blocks() ? kBlocked : kClear;
  };
}

}  // namespace trtmend::cli
