#pragma once

#include "target/target.h"

namespace trtmend::target {

/// The flag that has trtexec stop once the engine is built.
inline std::string_view build_only_flag(const Target& target) {
  return target.is_in("8.0-8.5") ? "--buildOnly" : "--skipInference";
}

}  // namespace trtmend::target
