#pragma once

// Takes apart what people paste: trtexec's flags, a whole trtexec or Polygraphy line, or ONNX Runtime's
// options.

#include "profile/shape_flags.h"

namespace trtmend::profile {

struct CommandLine {
  Tool tool = Tool::Trtexec;
  bool is_whole = false;  ///< It is a program's own line, so what it leaves out was really left out.
  std::string model;
  std::vector<ShapeFlags> profiles{1};
  std::string inference_shapes;          ///< trtexec's --shapes.
  std::vector<std::string> other_flags;  ///< Of trtexec.
  Faults faults;
};

/// Each word is one argument, or a whole line in quotes.
CommandLine read_command_line(std::span<const std::string> words);

/// Notes the flags that the release's trtexec lacks or misreads, and puts them as it wants them.
void fit_to_release(CommandLine& line, const target::Target& target);

}  // namespace trtmend::profile
