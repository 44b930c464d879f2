#pragma once

#include <memory>

#include "runner/job.h"

namespace trtmend::runner {

struct BuilderChoice {
  /// Any command, in which `{}` is the model, `{shapes}` its shape flags and `{engine}` the file to write. Or
  /// trtexec or tensorrt_rtx with flags of the user's. Or only flags, for whichever builder is found.
  std::vector<std::string> command;
  std::vector<std::string> ssh;  ///< The words after `ssh`, ending with the host. Empty for this machine.
  std::optional<fs::path> python;
  std::chrono::seconds time_limit{1800};
};

/// A real TensorRT, or whatever the user puts in its place.
class TensorRt {
 public:
  /// Fails if no command is given and no builder is found.
  explicit TensorRt(BuilderChoice choice);

  /// trtexec's own flags differ by release, so the caller supplies those that it needs.
  void add_trtexec_flag(std::string flag);
  bool is_trtexec() const { return kind_ == Kind::Trtexec; }
  bool writes_engine() const;
  const std::vector<std::string>& ssh() const { return choice_.ssh; }

  /// `model` and its external data must be alone in their folder, beside which the log is kept. Over ssh,
  /// `engine` is a path on the other machine.
  std::unique_ptr<Job> start(const fs::path& model, const std::vector<std::string>& shapes,
                             const fs::path& engine = {}) const;
  /// Fails if it was ssh that failed, not the builder.
  Ending finish(Job& job) const;

  /// A command line that does the same, for the user to read and run.
  std::string command_line(const fs::path& model, const std::vector<std::string>& shapes) const;

 private:
  enum class Kind { Trtexec, TensorRtRtx, Package, Custom };

  void find_builder();
  std::vector<std::string> words_for(const fs::path& model, const std::vector<std::string>& shapes,
                                     const fs::path& engine) const;
  std::vector<std::string> over_ssh(const std::string& remote_command,
                                    const std::optional<fs::path>& folder_to_send) const;

  BuilderChoice choice_;
  Kind kind_ = Kind::Custom;
  std::vector<std::string> program_;  ///< What goes before the user's flags, for a builder that was found.
};

}  // namespace trtmend::runner
