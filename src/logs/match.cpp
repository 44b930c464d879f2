#include <re2/set.h>

#include <algorithm>
#include <stdexcept>

#include "logs/patterns.h"

namespace trtmend::logs {
namespace {

RE2::Set compile() {
  RE2::Options options(RE2::Latin1);
  options.set_case_sensitive(false);
  options.set_max_mem(64 << 20);
  RE2::Set set(options, RE2::UNANCHORED);
  for (const Pattern& pattern : patterns()) {
    std::string error;
    if (set.Add({pattern.regex.data(), pattern.regex.size()}, &error) < 0) throw std::logic_error(error);
  }
  if (!set.Compile()) throw std::bad_alloc();
  return set;
}

}  // namespace

const Pattern* match(std::string_view message) {
  static const RE2::Set set = compile();
  std::vector<int> matched;
  return set.Match({message.data(), message.size()}, &matched) ? &patterns()[std::ranges::min(matched)]
                                                               : nullptr;
}

size_t position_of(const Pattern& pattern, const std::string& message) {
  const RE2 regex("(?i)(" + std::string(pattern.regex) + ")", RE2::Latin1);
  re2::StringPiece found;
  return RE2::PartialMatch(message, regex, &found) ? found.data() - message.data() : 0;
}

}  // namespace trtmend::logs
