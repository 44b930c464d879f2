#pragma once

#include <string>

namespace trtmend::ir {

/// Where in the user's program a node came from. Any part may be missing.
struct Origin {
  std::string file;
  int line = 0;
  std::string function;
  std::string code;    ///< The text of that line.
  std::string module;  ///< As `encoder.layer.0.attention`.
};

}  // namespace trtmend::ir
