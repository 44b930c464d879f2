#pragma once

#include <set>

#include "analysis/facts.h"

namespace trtmend::reduce {

/// A way to make a model smaller.
struct Cut {
  /// What these gave becomes inputs of the model, with the symbolic shapes that it had.
  std::set<const ir::Node*> removed;
  /// Their users read their first input instead.
  std::set<const ir::Node*> bypassed;
  /// An If, Loop or Scan gives way to one run of this body.
  std::map<const ir::Node*, const ir::Graph*> unwrapped;
  /// Each static size, wherever it stands, becomes another.
  std::map<int64_t, int64_t> resized;
  bool replaces_weights = false;
  bool narrows_profile = false;  ///< To just above its minimum.
};

struct Candidate {
  ir::Graph* graph;  ///< Made of new nodes of the model, for onnx::write.
  analysis::Profile profile;
};

/// Declines if a value at the cut cannot be an input, or nothing is left.
Candidate apply(const Cut& cut, ir::Model& model, const analysis::Facts& facts);

/// Whether a value can become a graph input: its type and rank are known.
bool can_be_input(const analysis::Fact& fact);

}  // namespace trtmend::reduce
