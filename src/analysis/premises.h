#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace trtmend::analysis {

enum Point { kMin, kOpt, kMax };
inline constexpr std::array kPoints{kMin, kOpt, kMax};

/// An optimisation profile, by input name. It may leave inputs out.
struct Profile {
  struct Entry {
    std::array<std::vector<int64_t>, 3> points;
    bool holds_values = false;  ///< For a shape tensor the numbers are its contents, not its shape.
  };
  std::map<std::string, Entry, std::less<>> inputs;
};

/// What the user says of the model, beyond the file.
struct Premises {
  Profile profile;
  /// The plugins that the build will have, by op type, each with its signature (analysis/plugin.h) or "".
  std::map<std::string, std::string, std::less<>> plugins;
  /// Limits on sizes that depend on data and have none in the graph, by the node that makes one; "" for any.
  std::map<std::string, int64_t, std::less<>> bounds;
};

}  // namespace trtmend::analysis
