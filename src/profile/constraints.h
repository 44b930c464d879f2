#pragma once

// Puts the graph's requirements into words.

#include "profile/inputs.h"

namespace trtmend::profile {

struct Constraint {
  std::string text;                ///< "`height` is a multiple of 32".
  std::vector<std::string> sizes;  ///< The names that it is about.
  const ir::Node* node = nullptr;  ///< The first that needs it.
};

/// `base` is a legal point: each size is varied with the others held there.
std::vector<Constraint> constraints_of(const analysis::Facts& facts, const sym::Assignment& base);

/// A point within a profile at which the graph cannot run.
struct Gap {
  std::string sizes;  ///< "`height` is 33".
  std::string reason;
};
std::optional<Gap> gap_in(const analysis::Facts& facts, const Points& points);

/// "`height` is 33 and `width` is 64".
std::string sizes_in(const analysis::Requirement& requirement, const analysis::Facts& facts,
                     const sym::Assignment& values);
/// "the Concat `/cat` needs two sizes to be equal, and they are 32 and 33".
std::string why_broken(const analysis::Requirement& requirement, const sym::Assignment& values);

}  // namespace trtmend::profile
