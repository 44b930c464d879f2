#pragma once

#include <optional>

#include "support/files.h"

namespace trtmend::runner {

/// The one given, or else the one beside this program, which is how pip installs it, or else `python3`.
inline std::string choose_python(const std::optional<fs::path>& given) {
  if (given) return given->string();
  const fs::path beside = own_executable().parent_path() / "python3";
  return fs::exists(beside) ? beside.string() : "python3";
}

}  // namespace trtmend::runner
