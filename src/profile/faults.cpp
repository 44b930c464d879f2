#include "profile/faults.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "support/text.h"
#include "target/target.h"

namespace trtmend::profile {

diag::Finding& Faults::add(bool stops_the_build, std::string_view id, const target::Limit& limit,
                           std::string title, std::string cause) {
  return emplace_back(diag::Finding{.rule = std::string(id),
                                    .severity = stops_the_build ? diag::Severity::Error : diag::Severity::Risk,
                                    .title = std::move(title),
                                    .cause = std::move(cause),
                                    .message = std::string(limit.message),
                                    .basis = describe(limit.evidence)});
}

bool Faults::has(std::string_view id) const { return std::ranges::count(*this, id, &diag::Finding::rule) != 0; }

bool Faults::blocks() const { return std::ranges::any_of(*this, &diag::Finding::blocks); }

void Faults::abridge() {
  constexpr size_t kMostAlike = 6;
  std::ranges::stable_sort(*this, {}, &diag::Finding::severity);
  std::map<std::string, size_t> counts, last_shown;
  Faults shown;
  for (diag::Finding& fault : *this) {
    if (++counts[fault.rule] > kMostAlike) continue;
    last_shown[fault.rule] = shown.size();
    shown.push_back(std::move(fault));
  }
  for (const auto& [id, count] : counts) {
    if (count > kMostAlike)
      shown[last_shown[id]].notes.push_back(fmt::format("and {} more like it", count - kMostAlike));
  }
  *this = std::move(shown);
}

std::string some_names(const std::vector<std::string_view>& names) {
  constexpr size_t kMostNamed = 6;
  std::vector<std::string> words;
  for (size_t i = 0; i < std::min(names.size(), kMostNamed); ++i) words.push_back(code(names[i]));
  if (names.size() > kMostNamed) words.push_back(fmt::format("{} more", names.size() - kMostNamed));
  if (words.size() < 2) return words.empty() ? "none" : words.front();
  return fmt::format("{} and {}", fmt::join(words.begin(), words.end() - 1, ", "), words.back());
}

}  // namespace trtmend::profile
