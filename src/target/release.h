#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace trtmend::target {

struct Release {
  std::string_view name;
  /// The newest opset that it reads correctly. 9.x claims 19, but ignores the `axes` input of opset 18's
  /// reductions.
  int opset;
  /// For TensorRT-RTX: the TensorRT release whose limits it is taken to share, where none were observed.
  std::string_view cousin;

  constexpr bool is_rtx() const { return !cousin.empty(); }
};

/// TensorRT from oldest to newest, then TensorRT-RTX likewise.
inline constexpr auto kReleases = std::to_array<Release>({
    {"8.0", 13},
    {"8.2", 13},
    {"8.4", 17},
    {"8.5", 17},
    {"8.6", 17},
    {"9.0", 17},
    {"9.1", 17},
    {"9.2", 17},
    {"9.3", 17},
    {"10.0", 20},
    {"10.1", 20},
    {"10.2", 20},
    {"10.3", 20},
    {"10.4", 20},
    {"10.5", 20},
    {"10.6", 22},
    {"10.7", 22},
    {"10.8", 22},
    {"10.9", 22},
    {"10.10", 22},
    {"10.11", 22},
    {"10.12", 22},
    {"10.13", 24},
    {"10.14", 24},
    {"10.15", 24},
    {"10.16", 24},
    {"11.0", 24},
    {"11.1", 24},
    {"11.2", 24},
    {"11.3", 24},
    {"11.4", 24},
    {"rtx-1.4", 24, "10.16"},
    {"rtx-1.5", 24, "11.0"},
    {"rtx-1.6", 24, "11.1"},
    {"rtx-1.7", 24, "11.4"},
});

/// A set of releases, written as words that apply from left to right: `all`, `8.6`, `8.0-10.2`, `10.3+`, `rtx`,
/// `rtx-1.4`, `rtx-1.5+`. A word that starts with `!` takes away. TensorRT-RTX follows its cousin unless it is
/// named. A slip in one does not compile.
class Releases {
 public:
  consteval Releases(const char* text) {  // NOLINT(google-explicit-constructor)
    for (std::string_view rest = text; !rest.empty();) {
      const std::string_view word = rest.substr(0, rest.find(' '));
      rest.remove_prefix(std::min(word.size() + 1, rest.size()));
      mask_ = word.starts_with('!') ? mask_ & ~mask_of(word.substr(1)) : mask_ | mask_of(word);
    }
  }

  constexpr bool contains(size_t index) const { return (mask_ >> index & 1) != 0; }

 private:
  static_assert(kReleases.size() <= 64);

  static consteval size_t index_of(std::string_view name) {
    size_t index = 0;
    while (kReleases.at(index).name != name) ++index;
    return index;
  }

  static consteval uint64_t mask_of(std::string_view word) {
    if (word == "all") return mask_of("8.0+");
    if (word == "rtx") return mask_of("rtx-1.4+");
    const bool is_rtx = word.starts_with("rtx");
    const size_t end = word.find_first_of("-+", is_rtx ? 4 : 0);
    const size_t first = index_of(word.substr(0, end));
    size_t last = first;
    if (end != std::string_view::npos)
      last = word[end] == '+' ? kReleases.size() : index_of(word.substr(end + 1));
    uint64_t mask = 0;
    for (size_t i = 0; i < kReleases.size(); ++i) {
      const size_t place = kReleases[i].is_rtx() && !is_rtx ? index_of(kReleases[i].cousin) : i;
      if (first <= place && place <= last) mask |= uint64_t{1} << i;
    }
    return mask;
  }

  uint64_t mask_ = 0;
};

}  // namespace trtmend::target
