#pragma once

// What `reduce` and `build` share.

#include "diag/json.h"
#include "diag/text.h"
#include "reduce/failure.h"
#include "repair/repair.h"

namespace trtmend::api {

/// How to run a real builder, as the user typed it.
struct BuilderRequest {
  std::vector<std::string> command;  ///< See runner::BuilderChoice.
  std::string ssh;                   ///< A host, after any options for ssh.
  std::string match;                 ///< A regular expression that the log of the failure matches.
  int jobs = 1;
  int budget = 300;
  int timeout = 1800;
  std::function<void(const std::string&)> progress = [](const std::string&) {};
};

/// A small model that fails as the user's did.
struct Reproducer {
  fs::path model, log;
  std::string command;
  std::string error;
  struct Node {
    diag::Place place;
    ir::Origin origin;
  };
  std::vector<Node> nodes;
  bool holds_weights = false;  ///< The user's own.
};

std::string to_text(const Reproducer& reproducer, diag::Style style);
void to_json(diag::Json& json, const Reproducer& reproducer);

/// The builder, and the bench that counts its builds.
class Workshop {
 public:
  Workshop(const BuilderRequest& request, const std::optional<fs::path>& python);

  /// Builds a harmless model, and fails if the builder cannot. Returns its release.
  std::optional<target::Target> try_builder();
  /// The release that a log names. From then on trtexec is asked only to build, in that release's words.
  std::optional<target::Target> learn_release(const runner::Ending& ending);

  /// Writes the model to `path`, and its log beside it. `source` is the user's model.
  Reproducer save(const reduce::Specimen& specimen, const fs::path& path, const ir::Model& source) const;

  runner::TensorRt builder;
  reduce::Bench bench;
};

/// Where the log and the analysis point.
std::vector<std::string> suspects_of(const reduce::Failure& failure, const reduce::Specimen& specimen,
                                     const repair::Options& options);

}  // namespace trtmend::api
