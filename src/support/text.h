#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace trtmend {

/// Escapes control characters other than newline, so that a model's text cannot drive a terminal.
std::string printable(std::string_view text);

/// A name from a model, in backticks and on one line.
std::string code(std::string_view name);

/// One word for a POSIX shell.
std::string shell_word(std::string_view text);

/// "1 node", "2 nodes".
std::string counted(size_t count, std::string_view noun);

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text, std::string_view characters = " \t\r\n");

/// The non-empty pieces between separators.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The integer that is all of `text`.
std::optional<int64_t> parse_integer(std::string_view text);

/// The candidate that `typed` is most likely a slip for, if any is close.
std::optional<std::string_view> nearest(std::string_view typed, std::span<const std::string_view> candidates);

}  // namespace trtmend
