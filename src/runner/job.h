#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "support/files.h"

namespace trtmend::runner {

/// How a command ended. A crash and a hang are results like any other.
struct Ending {
  enum class Kind { Exit, Signal, Timeout };
  Kind kind = Kind::Exit;
  int code = 0;  ///< The status or the signal.
  std::string log;

  bool succeeded() const { return kind == Kind::Exit && code == 0; }
  /// "ended with status 1".
  std::string describe() const;
};

/// A command that runs to its end, with all that it prints going to `log`. It and its descendants are killed
/// with this object, and at the time limit.
class Job {
 public:
  Job(const std::vector<std::string>& command, fs::path log, std::chrono::seconds limit);
  ~Job();
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  Ending wait();

 private:
  fs::path log_;
  std::chrono::steady_clock::time_point deadline_;
  pid_t id_;
};

/// Where a shell would find the program.
std::optional<fs::path> find_program(const std::string& name);

}  // namespace trtmend::runner
