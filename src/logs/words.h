#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace trtmend::logs {

/// Looks for any of a few words at once. It is several times quicker than a regular expression, whose every
/// step waits for the one before.
class Words {
 public:
  enum class Case { Exact, Any };
  /// At most 16, of four bytes or more.
  Words(std::vector<std::string_view> words, Case letter_case);

  bool occur_in(std::string_view text) const;

 private:
  bool starts_one(std::string_view text) const;

  std::vector<std::string_view> words_;
  Case case_;
  std::array<uint16_t, 1 << 12>
      starters_{};  // By the hash of four bytes: a bit for each word that may start so.
};

}  // namespace trtmend::logs
