#pragma once

// Writes profiles as each program takes them.

#include "profile/inputs.h"

namespace trtmend::profile {

struct BuildCommand {
  fs::path model;
  target::Target target;
  std::vector<Ranges> profiles;
  std::vector<std::string> other_flags;  ///< For trtexec.
};

/// For trtexec and Polygraphy a command, quoted for a POSIX shell; for Python, code; for ONNX Runtime, the
/// provider's options. Nothing if the program has no way to write one of the names.
std::optional<std::string> spell(const BuildCommand& command, Tool tool);

/// The texts of the three flags, unquoted; empty for a static model.
ShapeFlags shape_flags(const Ranges& ranges, const target::Target& target);
/// "--minShapes=... --optShapes=... --maxShapes=...", quoted for a shell.
std::string trtexec_shapes(const Ranges& ranges, const target::Target& target);

}  // namespace trtmend::profile
