#pragma once

#include "profile/inputs.h"

namespace trtmend::profile {

/// The nearest profile that is whole, and at whose three points the graph runs. What was given stays where it
/// is legal; from nothing, it is a proposal. Where no legal sizes are found, it holds the best guess.
Ranges complete(const analysis::Facts& facts, const target::Target& target, const Given& given);

struct Advice {
  Faults faults;  ///< None if no shapes were given.
  Ranges ranges;  ///< Complete.

  /// Less those of the rules that are ignored.
  void add_faults_to(std::vector<diag::Finding>& findings, std::span<const std::string> ignored) const;
};

/// `review` and `complete`, for a command whose subject is the model. The flags were typed for trtmend, so a
/// spelling that trtexec would refuse is only a risk.
Advice advise(ir::Model& model, const analysis::Facts& facts, const target::Target& target,
              const ShapeFlags& flags);

}  // namespace trtmend::profile
