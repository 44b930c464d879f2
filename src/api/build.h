#pragma once

#include "api/fix.h"
#include "api/workshop.h"

namespace trtmend::api {

struct BuildRequest : FixRequest {
  BuilderRequest builder;
  fs::path engine;  ///< Empty for the name of the output, if given, or of the model. Over ssh, a path on the
                    ///< other machine.
};

struct BuildResult {
  /// A form that was tried in place of a guilty node.
  struct Attempt {
    std::string error;  ///< That it was to get round.
    std::string node, op;
    std::string summary;
    std::string setback;             ///< Empty if it was taken.
    std::vector<std::string> nodes;  ///< That were given the form.
    std::vector<std::string> notes;
    std::optional<trtmend::verify::Proof> proof;  ///< Of forms that were taken together, on the last.
  };

  BuildRequest request;  ///< With the target that was used.
  FixResult fixed;
  std::vector<Attempt> attempts;
  int builds = 0;

  bool built = false;
  fs::path output, engine;  ///< `engine` is empty if the builder's command wrote none.
  std::string command;      ///< That builds `output`.
  std::string comparison;   ///< The command that compares the engine with ONNX Runtime.
  std::optional<Reproducer> reproducer;

  /// An engine that is known to compute something else is no success.
  bool blocks() const;
};

/// Mends and builds. If the builder fails all the same, finds the guilty nodes and a form of them that it
/// takes.
BuildResult build(const BuildRequest& request);

std::string to_text(const BuildResult& result, diag::Style style);
std::string to_json(const BuildResult& result);

}  // namespace trtmend::api
