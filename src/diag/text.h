#pragma once

#include "diag/finding.h"

namespace trtmend::diag {

/// How to write for a terminal.
struct Style {
  bool colour = false;

  enum class Tone { Bad, Doubtful, Good, Margin, Strong };
  std::string paint(Tone tone, std::string_view text) const;
};

/// A finding, in the manner of a compiler's diagnostic. `fix_command` is the command that would mend it.
std::string to_text(const Finding& finding, std::string_view fix_command, Style style);

/// "2 errors, 1 risk", of those that stand.
std::string tally(const std::vector<Finding>& findings);

}  // namespace trtmend::diag
