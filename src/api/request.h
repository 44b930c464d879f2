#pragma once

#include "profile/shape_flags.h"
#include "repair/repair.h"

namespace trtmend::api {

/// What every command that judges a model is told, as the user typed it.
struct ModelRequest {
  fs::path model;
  std::string target;  ///< Empty for the newest.
  profile::ShapeFlags shapes;
  std::vector<std::string> ignored_rules;
  std::optional<fs::path> python;
  std::vector<std::string> plugins;  ///< NAME or NAME=SIGNATURE.
  std::vector<std::string> bounds;   ///< SIZE or NODE=SIZE.
};

/// The id of a rule, however it was typed.
std::string known_rule(std::string_view typed);
target::Target target_of(const ModelRequest& request);
repair::Options repair_options(const ModelRequest& request, const ir::Model& model);

/// "model.onnx for TensorRT 8.6".
std::string headline(const ModelRequest& request);
/// The `trtmend fix` command for the same request, quoted for a shell.
std::string fix_command(const ModelRequest& request);

}  // namespace trtmend::api
