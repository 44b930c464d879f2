#pragma once

#include <algorithm>

#include "target/profile_limits.h"

namespace trtmend::target {

/// `name` must be one of kTrtexecFlags.
consteval TrtexecFlag trtexec_flag(std::string_view name) {
  return *std::ranges::find(kTrtexecFlags, name, &TrtexecFlag::name);
}

}  // namespace trtmend::target
