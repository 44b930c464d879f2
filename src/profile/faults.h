#pragma once

// A profile's faults are findings. What stops the build is an error; what builds and then cannot run is a risk.

#include <array>

#include "diag/finding.h"
#include "target/limit.h"

namespace trtmend::profile {

inline constexpr std::string_view kSyntax = "profile-syntax";
inline constexpr std::string_view kUnknownInput = "profile-unknown-input";
inline constexpr std::string_view kOmittedInput = "profile-omitted-input";
inline constexpr std::string_view kMisfit = "profile-misfit";
inline constexpr std::string_view kShapeInput = "profile-shape-input";
inline constexpr std::string_view kNamedDimension = "profile-named-dimension";
inline constexpr std::string_view kConstraint = "profile-constraint";
inline constexpr std::string_view kVolume = "profile-volume";
inline constexpr std::array kFaultIds{kSyntax,     kUnknownInput,   kOmittedInput, kMisfit,
                                      kShapeInput, kNamedDimension, kConstraint,   kVolume};

struct Faults : std::vector<diag::Finding> {
  diag::Finding& add(bool stops_the_build, std::string_view id, const target::Limit& limit, std::string title,
                     std::string cause = {});
  bool has(std::string_view id) const;
  bool blocks() const;
  /// Errors first. A slip that a hundred inputs share is shown for a few.
  void abridge();
};

/// "`a`, `b` and 7 more".
std::string some_names(const std::vector<std::string_view>& names);

}  // namespace trtmend::profile
