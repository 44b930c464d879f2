#pragma once

// A log's bytes as lines of UTF-8, in memory that does not grow with the log.

#include <functional>
#include <string_view>

#include "support/files.h"

namespace trtmend::logs {

/// Yields the next bytes, which last until it is called again; none at the end.
using Source = std::function<std::string_view()>;

Source bytes_source(std::string_view bytes);
/// A file or a pipe; "-" is standard input.
Source file_source(const fs::path& path);

/// Takes UTF-8 or UTF-16, and any line ending. A line of megabytes comes in pieces.
void for_each_line(const Source& source, const std::function<void(std::string_view)>& visit);

}  // namespace trtmend::logs
