#pragma once

#include <vector>

#include "logs/parser_report.h"
#include "logs/patterns.h"
#include "logs/run.h"

namespace trtmend::logs {

struct Cause {
  Kind kind = Kind::Other;
  Weight weight = Weight::Unknown;
  std::string meaning;
  std::string_view advice, rule;
  std::string text;  ///< The message, without the logger's prefix.
  size_t line = 0;
  std::string last_parsed;  ///< In a verbose log: the node that the parser had last begun to import.
  std::string layer;        ///< The one that the builder's message names.
  ParserReport blamed;      ///< Where the parser stopped because of it.
  bool is_warning = false;
  bool is_guess = false;  ///< The log gives no reason, and `kind` is the usual one for the op.

  const std::string& node() const { return layer.empty() ? blamed.name : layer; }
};

enum class Outcome {
  Passed,
  Failed,
  Unfinished,  ///< The log shows neither an error nor an engine.
};

struct Reading {
  Run run;
  bool is_blank = true;
  Outcome outcome = Outcome::Unfinished;
  std::vector<Cause> causes;    ///< Likeliest first. None if it passed, and at least one if it failed.
  std::vector<Cause> warnings;  ///< Of a run that passed: those that are worth knowing of.
};

Reading read(const Source& log);
inline Reading read(std::string_view log) { return read(bytes_source(log)); }

}  // namespace trtmend::logs
