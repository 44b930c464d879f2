#include "api/listings.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "api/request.h"
#include "diag/json.h"
#include "rules/core/rule.h"

namespace trtmend::api {
namespace {

using Tone = diag::Style::Tone;

constexpr size_t kLineWidth = 100;

std::vector<std::string_view> platforms_with(const target::Target& target) {
  std::vector<std::string_view> names;
  for (const target::Platform& platform : target::platforms()) {
    if (platform.release == target.release().name) names.push_back(platform.name);
  }
  return names;
}

std::string_view first_sentence(std::string_view doc) {
  const size_t end = std::min(doc.find(". "), doc.find(".\n"));
  return end == std::string_view::npos ? doc : doc.substr(0, end + 1);
}

/// Breaks each line of `text` between words. Tables and indented code stay as they are.
std::string wrapped(std::string_view text, size_t indent) {
  std::string result;
  size_t column = indent;
  const auto new_line = [&] {
    result += "\n" + std::string(indent, ' ');
    column = indent;
  };
  for (size_t start = 0; start < text.size();) {
    const std::string_view line = text.substr(start, text.find('\n', start) - start);
    if (start != 0) new_line();
    start += line.size() + 1;
    const bool is_verbatim = line.starts_with('|') || line.starts_with(' ');
    for (const std::string_view word : is_verbatim ? std::vector{line} : split(line, ' ')) {
      if (column != indent && column + word.size() >= kLineWidth) new_line();
      const std::string_view space = column != indent ? " " : "";
      result.append(space).append(word);
      column += space.size() + word.size();
    }
  }
  return result + "\n";
}

}  // namespace

std::string to_text(const TargetList& list, diag::Style style) {
  std::string text = style.paint(Tone::Strong, "Release  Opset  Platforms") + "\n";
  for (const target::Target& target : list.targets) {
    const std::string line = fmt::format("{:<8} {:<6} {}", target.release().name, target.release().opset,
                                         fmt::join(platforms_with(target), ", "));
    text.append(trim(line)).append("\n");
  }
  return text + fmt::format(
                    "\n--target takes a release or a platform; the default is {}. Opset is the newest that the "
                    "release\n"
                    "reads correctly. DeepStream is for x86; on a Jetson, give its JetPack.\n",
                    target::Target::newest().release().name);
}

std::string to_json(const TargetList& list) {
  diag::Json targets;
  for (const target::Target& target : list.targets) {
    targets.push_back({{"release", target.release().name},
                       {"title", target.title()},
                       {"opset", target.release().opset},
                       {"platforms", platforms_with(target)}});
  }
  return diag::dump({{"default", target::Target::newest().release().name}, {"targets", targets}});
}

RuleList list_rules(std::string_view id) {
  const std::string wanted = id.empty() ? "" : known_rule(id);
  RuleList list{.in_full = !wanted.empty()};
  for (const rules::Rule* rule : rules::all_rules()) {
    if (wanted.empty() || rule->id == wanted)
      list.rules.push_back({rule->id, first_sentence(rule->doc), rule->doc});
  }
  return list;
}

std::string to_text(const RuleList& list, diag::Style style) {
  constexpr size_t kIndent = 4;
  std::string text;
  for (const auto& [id, summary, doc] : list.rules) {
    text += style.paint(Tone::Strong, id) + "\n";
    text += list.in_full ? "\n" + wrapped(doc, 0) : std::string(kIndent, ' ') + wrapped(summary, kIndent);
  }
  if (list.in_full) return text + fmt::format("\nTo leave it out: --ignore {}\n", list.rules.front().id);
  return text + "\n`trtmend rules ID` says more of one, and --ignore ID leaves it out.\n";
}

std::string to_json(const RuleList& list) {
  diag::Json rules;
  for (const auto& [id, summary, doc] : list.rules)
    rules.push_back({{"id", id}, {"summary", summary}, {"doc", doc}});
  return diag::dump({{"rules", rules}});
}

}  // namespace trtmend::api
