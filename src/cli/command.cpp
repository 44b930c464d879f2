// The options that several commands share.

#include "cli/command.h"

namespace trtmend::cli {

void Command::shape_options(profile::ShapeFlags& shapes) {
  option("--minShapes", shapes[analysis::kMin],
         "The smallest input shapes, as for trtexec: name:1x3x224x224,...");
  option("--optShapes,--shapes", shapes[analysis::kOpt], "The usual input shapes");
  option("--maxShapes", shapes[analysis::kMax], "The largest input shapes");
}

void Command::plugin_option(std::vector<std::string>& plugins) {
  option("--plugin", plugins,
         "A plugin that the build will have: NAME, or with its outputs, 'NAME=in0,int32[in0.0,100]'");
}

void Command::model_options(api::ModelRequest& request) {
  option("model", request.model, "An ONNX model", true);
  target_options(request);
}

void Command::target_options(api::ModelRequest& request) {
  option("-t,--target", request.target,
         "A release (8.6, 10.3.0, rtx-1.4) or a platform (jetpack-5.1.2); the newest by default");
  shape_options(request.shapes);
  plugin_option(request.plugins);
  option("--bound", request.bounds,
         "SIZE or NODE=SIZE: the most that a size can be where only the data decides, as for generated audio");
  option("--ignore", request.ignored_rules, "Rules to leave out, by id");
}

void Command::proof_options(std::vector<fs::path>& inputs, std::optional<fs::path>& python) {
  option("--inputs", inputs, "An .npz file with an array for each input, to compare on; may be repeated");
  option("--python", python, "A Python that has onnxruntime");
}

}  // namespace trtmend::cli
