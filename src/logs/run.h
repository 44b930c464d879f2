#pragma once

#include <optional>
#include <string>

#include "logs/messages.h"
#include "target/target.h"

namespace trtmend::logs {

/// What a log says of the run itself.
struct Run {
  std::string version;  ///< "8.6.1". It may be one that trtmend does not know.
  bool is_rtx = false;
  bool version_is_hearsay = false;  ///< It is from a path, and a statement would overrule it.
  std::string command;
  std::string last_parsed;  ///< In a verbose log: the node that the parser last began to import.
  bool made_an_engine = false;

  /// The program's own last word on a run.
  enum class Verdict { None, MadeAnEngine, Passed, Failed };
  Verdict read(const Message& message);

  std::optional<target::Target> target() const;
};

}  // namespace trtmend::logs
