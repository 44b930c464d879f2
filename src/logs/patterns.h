#pragma once

// The families of messages that TensorRT and the programs around it print.

#include <span>
#include <string>
#include <string_view>

#include "logs/kind.h"

namespace trtmend::logs {

/// How much a message says of why a run failed. The likeliest cause is the first of the greatest weight.
enum class Weight {
  Echo,     ///< It only says that something failed before.
  Hint,     ///< A warning that may explain a failure or a wrong result, and is also seen in good runs.
  Unknown,  ///< An error that no pattern knows.
  Symptom,  ///< A real error, though another message may give its reason.
  Root,
};

struct Pattern {
  Kind kind;
  std::string_view regex;  ///< RE2, without regard to case, on a flattened message.
  std::string_view meaning;
  std::string_view advice = {};  ///< Where its kind's would not do.
  Weight weight = Weight::Root;
  std::string_view rule = {};  ///< The rule of `check` that finds it in a model.
};

/// Of those that match one message, the first counts: particular ones come before their families.
std::span<const Pattern> patterns();

/// Null if none matches. The patterns are compiled on the first call.
const Pattern* match(std::string_view message);
/// Where a pattern's match begins in a message that has one.
size_t position_of(const Pattern& pattern, const std::string& message);

}  // namespace trtmend::logs
