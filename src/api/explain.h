#pragma once

#include "api/request.h"
#include "diag/text.h"
#include "logs/reading.h"

namespace trtmend::api {

/// The model may be left empty. The target and the shapes are those of the log unless they are given.
struct ExplainRequest : ModelRequest {
  fs::path log;                     ///< "-" for standard input.
  std::optional<std::string> text;  ///< The log's bytes, in place of a file.
};

struct ExplainedCause : logs::Cause {
  diag::Place place;                     ///< The node at fault: the log's, or with a model the real one.
  std::optional<diag::Finding> finding;  ///< The one that accounts for it.
};

struct ExplainResult {
  ExplainRequest request;  ///< With the target and the shapes that were used.
  logs::Run run;
  logs::Outcome outcome = logs::Outcome::Unfinished;
  std::vector<ExplainedCause> causes;  ///< Likeliest first.
  std::vector<logs::Cause> warnings;
  std::vector<diag::Finding> next;  ///< What else blocks the model.
  std::vector<std::string> notes;

  bool blocks() const { return !causes.empty(); }
};

/// What a log's error means, which node is at fault, and what to do.
ExplainResult explain(const ExplainRequest& request);

std::string to_text(const ExplainResult& result, diag::Style style);
std::string to_json(const ExplainResult& result);

}  // namespace trtmend::api
