#pragma once

// Protobuf's integers. Its own streams count in `int`, so they cannot step through a file of over 2 GB.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace trtmend {

/// Removes one integer from the front of `bytes`; nothing if it is cut off or too long.
inline std::optional<uint64_t> take_varint(std::string_view& bytes) {
  uint64_t value = 0;
  for (size_t i = 0; i < bytes.size() && i < 10; ++i) {
    const auto byte = static_cast<uint8_t>(bytes[i]);
    value |= static_cast<uint64_t>(byte & 127) << (7 * i);
    if (byte < 128) {
      bytes.remove_prefix(i + 1);
      return value;
    }
  }
  return std::nullopt;
}

inline void append_varint(std::string& bytes, uint64_t value) {
  for (; value >= 128; value >>= 7) bytes += static_cast<char>(value | 128);
  bytes += static_cast<char>(value);
}

}  // namespace trtmend
