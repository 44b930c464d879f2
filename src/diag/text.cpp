#include "diag/text.h"

#include <fmt/color.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/text.h"

namespace trtmend::diag {
namespace {

using Tone = Style::Tone;
using Status = Remedy::Status;

constexpr size_t kMostNamed = 10;
constexpr size_t kLongestPath = 6;

std::string mention(const Place& place) {
  return place.inside.empty() ? code(place.node)
                              : fmt::format("{} in {}", code(place.node), code(place.inside));
}

std::string list_places(const std::vector<Place>& places) {
  std::vector<std::string> names;
  size_t length = 0;
  for (const Place& place : places) {
    if (names.size() == kMostNamed || length > 300) break;
    length += names.emplace_back(mention(place)).size();
  }
  if (names.size() < places.size()) names.push_back(fmt::format("and {} more", places.size() - names.size()));
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string list_path(const std::vector<Place>& path) {
  std::vector<std::string> steps;
  for (const Place& place : path) steps.push_back(code(place.node));
  if (steps.size() > kLongestPath) steps.insert(steps.erase(steps.begin() + 2, steps.end() - 2), "...");
  return fmt::format("{}", fmt::join(steps, " -> "));
}

std::string describe(const Remedy& remedy, std::string_view fix_command) {
  switch (remedy.status) {
    case Status::Unavailable: return remedy.summary.empty() ? "" : "none: " + remedy.summary;
    case Status::Available:
      return fmt::format("`{}` {} ({})", fix_command, remedy.summary, to_string(remedy.safety));
    case Status::NeedsAllow:
      return fmt::format("`{} --allow {}` {}", fix_command, to_string(remedy.safety), remedy.summary);
    case Status::Applied: return fmt::format("trtmend {} ({})", remedy.summary, to_string(remedy.safety));
  }
  return {};
}

}  // namespace

std::string_view name(Severity severity) {
  return severity == Severity::Error ? "error" : severity == Severity::WrongResult ? "wrong-result" : "risk";
}

std::string Style::paint(Tone tone, std::string_view text) const {
  if (!colour) return std::string(text);
  using fmt::terminal_color;
  constexpr terminal_color kColours[] = {terminal_color::red, terminal_color::yellow, terminal_color::green,
                                         terminal_color::blue};
  const fmt::text_style bold = fmt::emphasis::bold;
  return fmt::format(tone == Tone::Strong ? bold : bold | fg(kColours[static_cast<int>(tone)]), "{}", text);
}

std::string to_text(const Finding& finding, std::string_view fix_command, Style style) {
  const bool is_mended = finding.remedy.status == Status::Applied;
  const Tone tone = is_mended ? Tone::Good : finding.blocks() ? Tone::Bad : Tone::Doubtful;
  std::string text =
      style.paint(tone, fmt::format("{}[{}]", is_mended ? "mended" : name(finding.severity), finding.rule)) +
      style.paint(Tone::Strong, ": " + printable(finding.title)) + "\n";

  const ir::Origin& origin = finding.origin;
  const std::string number = origin.code.empty() ? "" : std::to_string(origin.line);
  const std::string margin(std::max<size_t>(number.size(), 1), ' ');
  if (!origin.file.empty()) {
    const std::string_view scope = origin.module.empty() ? origin.function : origin.module;
    text += margin + style.paint(Tone::Margin, "--> ") +
            printable(fmt::format("{}:{} in {}\n", origin.file, origin.line, scope));
  } else if (!origin.module.empty()) {
    text += margin + style.paint(Tone::Margin, "--> ") + "module " + code(origin.module) + "\n";
  }
  if (!origin.code.empty()) text += style.paint(Tone::Margin, number + " | ") + printable(origin.code) + "\n";

  const auto line = [&](std::string_view label, std::string_view content) {
    if (content.empty()) return;
    text += fmt::format("{} {} {:<6} {}\n", margin, style.paint(Tone::Margin, "="), fmt::format("{}:", label),
                        printable(content));
  };
  line(finding.places.size() > 1 ? "nodes" : "node", list_places(finding.places));
  line("cause", finding.cause);
  if (finding.path.size() > 1) line("path", list_path(finding.path));
  if (!is_mended) {
    if (!finding.message.empty()) line("log", fmt::format("TensorRT would print \"{}\"", finding.message));
    for (const std::string& note : finding.notes) line("note", note);
    line("basis", finding.basis);
  }
  const std::string asking = finding.severity == Severity::Risk ? " --mend " + finding.rule : "";
  line("fix", describe(finding.remedy, std::string(fix_command) + asking));
  for (const std::string& note : finding.remedy.notes) line("note", note);
  if (finding.remedy.status != Status::Available && !is_mended) line("help", finding.help);
  return text;
}

std::string tally(const std::vector<Finding>& findings) {
  std::vector<std::string> counts;
  for (const auto& [severity, noun] : {std::pair(Severity::Error, "error"),
                                       {Severity::WrongResult, "wrong result"},
                                       {Severity::Risk, "risk"}}) {
    const size_t count = std::ranges::count_if(findings, [severity = severity](const Finding& finding) {
      return finding.severity == severity && finding.remedy.status != Status::Applied;
    });
    if (count != 0) counts.push_back(counted(count, noun));
  }
  return fmt::format("{}", fmt::join(counts, ", "));
}

}  // namespace trtmend::diag
