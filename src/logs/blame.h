#pragma once

// Finds a log's error in the model.

#include "diag/finding.h"
#include "ir/model.h"
#include "logs/reading.h"

namespace trtmend::logs {

/// The nodes that a cause may be about, likeliest first. `target` is the release that wrote the log, if known.
std::vector<const ir::Node*> suspects(const Cause& cause, const ir::Model& model,
                                      const std::optional<target::Target>& target);

/// How well a finding accounts for a cause.
struct Tie {
  size_t finding = 0;
  size_t place = 0;  ///< Among the finding's.
  bool same_node = false, same_words = false, same_kind = false;

  int strength() const { return (same_node ? 3 : 0) + (same_words ? 3 : 0) + (same_kind ? 1 : 0); }
  bool is_certain() const { return same_node && same_words; }
};

/// The finding that accounts best for the cause, if any does.
std::optional<Tie> tie(const Cause& cause, std::span<const ir::Node* const> suspects,
                       std::span<const diag::Finding> findings);

}  // namespace trtmend::logs
