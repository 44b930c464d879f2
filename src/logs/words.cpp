#include "logs/words.h"

#include <strings.h>

#include <bit>
#include <cstring>
#include <stdexcept>

namespace trtmend::logs {
namespace {

constexpr size_t kHashed = sizeof(uint32_t);

/// Twelve bits, the same in any letter case.
uint32_t hash_at(const char* text) {
  uint32_t bytes = 0;
  std::memcpy(&bytes, text, kHashed);
  return (bytes | 0x20202020) * 0x9e3779b1 >> 20;
}

}  // namespace

Words::Words(std::vector<std::string_view> words, Case letter_case)
    : words_(std::move(words)), case_(letter_case) {
  for (size_t i = 0; i < words_.size(); ++i) {
    if (i >= 16 || words_[i].size() < kHashed) throw std::logic_error("too many words, or too short a word");
    starters_[hash_at(words_[i].data())] |= 1U << i;
  }
}

bool Words::starts_one(std::string_view text) const {
  const auto compare = case_ == Case::Any ? ::strncasecmp : std::strncmp;
  for (unsigned rest = starters_[hash_at(text.data())]; rest != 0; rest &= rest - 1) {
    const std::string_view word = words_[std::countr_zero(rest)];
    if (word.size() <= text.size() && compare(text.data(), word.data(), word.size()) == 0) return true;
  }
  return false;
}

bool Words::occur_in(std::string_view text) const {
  constexpr size_t kStride = 8;
  while (text.size() >= kHashed) {
    if (text.size() >= kStride + kHashed) {  // One branch for several places.
      unsigned candidates = 0;
#pragma GCC unroll 8
      for (size_t at = 0; at < kStride; ++at) candidates |= starters_[hash_at(&text[at])];
      if (candidates == 0) {
        text.remove_prefix(kStride);
        continue;
      }
    }
    for (size_t at = 0; at < kStride && text.size() >= kHashed; ++at, text.remove_prefix(1)) {
      if (starters_[hash_at(text.data())] != 0 && starts_one(text)) return true;
    }
  }
  return false;
}

}  // namespace trtmend::logs
