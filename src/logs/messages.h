#pragma once

// Cuts a log into messages. Every byte of a log passes through here, so it uses no regular expression.

#include <functional>
#include <string>
#include <string_view>

#include "logs/lines.h"

namespace trtmend::logs {

enum class Level {
  Chatter,  ///< Verbose or informational.
  Warning,
  Plain,  ///< No logger marked it: a traceback, an abort, or a line pasted without its prefix.
  Error,
  Banner,  ///< trtexec's `&&&&` lines.
};

struct Message {
  Level level;
  std::string_view text;  ///< From after its mark, with any lines that continue it.
  size_t line;            ///< From 1.
};

/// A message starts at each logger's mark, also in the middle of a line, where a paste has joined lines.
void for_each_message(const Source& log, const std::function<void(const Message&)>& visit);

/// On one line with single spaces and straight quotes, without colour codes.
std::string flatten(std::string_view text);

}  // namespace trtmend::logs
