#pragma once

// The search for a way round a fault of the builder: which equivalent form of which node does it take?

#include "forms/core/form.h"
#include "reduce/bench.h"
#include "repair/repair.h"

namespace trtmend::search {

/// One form, for every node that is like a guilty one.
struct WayRound {
  const forms::Form* form;
  std::string likeness;
  std::string guilty;  ///< The label of that node.
  std::string op;
};

/// The candidates for a reduced model, likeliest first.
std::vector<WayRound> ways_round(const reduce::Specimen& reduced, const std::vector<std::string>& suspects);

struct Taken {
  struct Use {
    std::vector<std::string> nodes;  ///< Those that were given the form.
    std::vector<std::string> notes;
  };
  repair::Repaired repaired;
  std::vector<Use> uses;  ///< One for each way.

  bool changes_anything() const;
};

/// Reads `file`, gives each node the first of the ways that fits it, and makes what they emit legal for the
/// target.
Taken take(std::span<const WayRound> ways, const fs::path& file, const repair::Options& options);

}  // namespace trtmend::search
