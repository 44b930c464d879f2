#pragma once

#include <cstdlib>
#include <string_view>

namespace trtmend {

/// "model", "log" or "shapes"; see scripts/fuzz.
inline std::string_view fuzzed_parser() {
  static const char* const chosen = std::getenv("FUZZ");
  return chosen != nullptr ? chosen : "model";
}

}  // namespace trtmend
