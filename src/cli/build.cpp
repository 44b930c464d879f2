// The commands that run a real builder.

#include "api/build.h"

#include "api/reduce.h"
#include "cli/command.h"
#include "support/text.h"

namespace trtmend::cli {
namespace {

void builder_options(Command& command, api::BuilderRequest& builder) {
  command.option("builder", builder.command,
                 "After --: flags for the builder that is found, or trtexec with flags, or any command, in "
                 "which {} is the model, {shapes} its shape flags and {engine} the file to write");
  command.option("--ssh", builder.ssh, "Build on this machine: a host, after any options for ssh");
  command.option("--match", builder.match,
                 "A regular expression that the failure's log matches; by default, the same first error");
  command.option("-j,--jobs", builder.jobs, "Builds to run side by side (1)");
  command.option("--budget", builder.budget, "The most builds to spend on the search (300)");
  command.option("--timeout", builder.timeout, "Seconds after which a build counts as hung (1800)");
  builder.progress = [](const std::string& line) { fmt::print(stderr, "{}\n", printable(line)); };
}

}  // namespace

void add_reduce(const AddCommand& add) {
  Command& command = add("reduce", "Cut a model down to the few nodes on which a real builder fails",
                         "trtmend reduce model.onnx --jobs 2 -- trtexec --fp16");
  const auto request = std::make_shared<api::ReduceRequest>();
  command.model_options(*request);
  builder_options(command, request->builder);
  command.option("-o,--output", request->output, "Where to write; MODEL.reduced.onnx by default");
  command.option("--python", request->python, "A Python that has the tensorrt or tensorrt_rtx package");
  command.run = [&command, request] {
    unwind_on_interrupt();
    command.print(api::reduce(*request), api::to_text, api::to_json);
    return kClear;
  };
}

void add_build(const AddCommand& add) {
  Command& command =
      add("build", "Mend a model and build it, finding a way round whatever the builder still refuses",
          "trtmend build model.onnx --ssh jetson -- --fp16");
  const auto request = std::make_shared<api::BuildRequest>();
  command.fix_options(*request);
  builder_options(command, request->builder);
  command.option("--engine", request->engine, "Where to write the engine; MODEL.engine by default");
  command.run = [&command, request] {
    unwind_on_interrupt();
    const api::BuildResult result = api::build(*request);
    command.print(result, api::to_text, api::to_json);
    return result.blocks() ? kBlocked : kClear;
  };
}

}  // namespace trtmend::cli
