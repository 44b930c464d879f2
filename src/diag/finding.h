#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ir/origin.h"
#include "ir/safety.h"

namespace trtmend::diag {

enum class Severity {
  Error,        ///< TensorRT refuses the model.
  WrongResult,  ///< It builds, and computes something else.
  Risk,         ///< Undecided. It does not block.
};

std::string_view name(Severity severity);

struct Place {
  std::string node;
  std::string op;
  std::string inside;  ///< The If, Loop or Scan whose body holds it.
};

/// What `fix` does, did or would do about a finding.
struct Remedy {
  enum class Status { Unavailable, Available, NeedsAllow, Applied };
  Status status = Status::Unavailable;
  std::string summary;  ///< What it does; if it is unavailable, why.
  ir::Safety safety;
  std::vector<std::string> notes;
};

/// One cause, and every node that has it.
struct Finding {
  std::string rule;
  Severity severity = Severity::Error;
  std::string title;
  std::vector<Place> places;  ///< The rest describes the first.
  ir::Origin origin;
  std::string cause;
  std::vector<Place> path;  ///< From the cause to the node that TensorRT would blame.
  std::string message;      ///< A part of what TensorRT would print.
  std::vector<std::string> notes;
  std::string basis;
  std::string help;  ///< What the user can do in the model's source.
  Remedy remedy;

  bool blocks() const { return severity != Severity::Risk && remedy.status != Remedy::Status::Applied; }
};

}  // namespace trtmend::diag
