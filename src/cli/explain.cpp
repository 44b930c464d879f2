#include "api/explain.h"

#include "cli/command.h"

namespace trtmend::cli {

void add_explain(const AddCommand& add) {
  Command& command = add("explain", "Say what a log's error means, which node is at fault, and what to do",
                         "trtexec --onnx=model.onnx 2>&1 | trtmend explain - model.onnx");
  const auto request = std::make_shared<api::ExplainRequest>();
  request->log = "-";
  command.option("log", request->log, "A log, or a part of one; - or nothing for standard input");
  command.option("model", request->model, "The ONNX model that was being built");
  command.option("-t,--target", request->target, "The release that wrote the log, if the log does not say");
  command.shape_options(request->shapes);
  command.plugin_option(request->plugins);
  command.run = [&command, request] {
    const api::ExplainResult result = api::explain(*request);
    command.print(result, api::to_text, api::to_json);
    return result.blocks() ? kBlocked : kClear;
  };
}

}  // namespace trtmend::cli
