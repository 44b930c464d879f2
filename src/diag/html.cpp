#include "diag/html.h"

#include <algorithm>

#include "diag/text.h"
#include "support/error.h"
#include "support/text.h"

namespace trtmend::diag {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>trtmend</title>
<style>
:root { color-scheme: light dark; --bad: #d1242f; --good: #1a8f3f; --doubt: #b07d00; --line: #8886; --soft: #8881 }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 64rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.3rem } h2 { font-size: 1.05rem; margin: 0 0 .5rem }
section { border: 1px solid var(--line); border-left: 4px solid var(--tone); border-radius: 6px; padding: 1rem; margin: 1rem 0 }
.bad { --tone: var(--bad) } .good { --tone: var(--good) } .doubt { --tone: var(--doubt) }
b { color: var(--tone) } .verdict { white-space: pre-line }
pre { white-space: pre-wrap; font-size: 13px; margin: 0 }
table { border-collapse: collapse } td, th { border-bottom: 1px solid var(--line); padding: .2rem 2rem .2rem 0; text-align: left }
.sketches { display: flex; flex-wrap: wrap; gap: 1rem 2rem; margin-top: 1rem }
figure { margin: 0; max-width: 100%; overflow-x: auto } figcaption { opacity: .7 }
svg text { font: 11px monospace; fill: currentColor } svg .op { font: bold 13px system-ui, sans-serif }
svg rect { fill: Canvas; stroke: var(--line) } svg .marked rect { stroke: var(--tone); stroke-width: 2 }
svg path { fill: none; stroke: #888 }
</style>
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : printable(text)) {
    html += std::string_view("<>&\"'").find(c) != std::string_view::npos
                ? fmt::format("&#{};", static_cast<int>(c))
                : std::string(1, c);
  }
  return html;
}

/// Cuts between characters, not inside one.
std::string shortened(std::string_view text) {
  constexpr size_t kLongest = 40;
  if (text.size() <= kLongest) return escaped(text);
  size_t end = kLongest - 1;
  while (end > 0 && (text[end] & 0xc0) == 0x80) --end;
  return escaped(text.substr(0, end)) + "…";
}

/// In rows from the top, each box below all that it reads.
std::string draw(const Sketch& sketch, std::string_view caption, std::string_view tone) {
  constexpr size_t kWidth = 280, kHeight = 54, kAcross = kWidth + 14, kDown = kHeight + 22;
  if (sketch.boxes.empty()) return {};
  std::vector<std::pair<size_t, size_t>> corners;
  std::vector<size_t> rows;
  std::string edges, boxes;
  size_t width = 0, height = 0;
  for (const Sketch::Box& box : sketch.boxes) {
    size_t row = 0;
    for (const size_t source : box.reads) row = std::max(row, rows[source] + 1);
    const auto [x, y] = corners.emplace_back(2 + kAcross * std::ranges::count(rows, row), 2 + kDown * row);
    rows.push_back(row);
    width = std::max(width, x + kWidth + 2);
    height = std::max(height, y + kHeight + 2);
    for (const size_t source : box.reads) {
      const auto [from_x, from_y] =
          std::pair(corners[source].first + kWidth / 2, corners[source].second + kHeight);
      edges += fmt::format(R"(<path d="M{0} {1}C{0} {2} {3} {4} {3} {5}m-4 -6l4 6l4 -6"/>)", from_x, from_y,
                           from_y + 14, x + kWidth / 2, y - 16, y);
    }
    boxes += fmt::format(
        R"svg(<g class="{}" transform="translate({} {})"><title>{} {}</title><rect width="{}" height="{}" rx="5"/>)svg"
        R"(<text class="op" x="8" y="17">{}</text><text x="8" y="32">{}</text><text x="8" y="46">{}</text></g>)",
        box.is_marked ? "marked" : "", x, y, escaped(box.name), escaped(box.result), kWidth, kHeight,
        shortened(box.op), shortened(box.name), shortened(box.result));
  }
  return fmt::format(
      R"(<figure class="{}"><figcaption>{}{}</figcaption><svg role="img" width="{}" height="{}">{}{}</svg></figure>)",
      tone, caption,
      sketch.left_out != 0 ? fmt::format(" ({} not shown)", counted(sketch.left_out, "node")) : "", width,
      height, edges, boxes);
}

std::string section_of(const Page::Entry& entry, std::string_view fix_command) {
  const Finding& finding = entry.finding;
  const std::string text = to_text(finding, fix_command, {});
  const bool is_mended = finding.remedy.status == Remedy::Status::Applied;
  return fmt::format(
      "<section class=\"{}\"><h2><b>{}</b> {}</h2><pre>  = rule:  {}{}</pre><div "
      "class=\"sketches\">{}{}</div></section>\n",
      is_mended          ? "good"
      : finding.blocks() ? "bad"
                         : "doubt",
      is_mended ? "mended" : name(finding.severity), escaped(finding.title), finding.rule,
      escaped(text.substr(text.find('\n'))), draw(entry.before, "Before", "bad"),
      draw(entry.after, "After", "good"));
}

}  // namespace

std::string to_html(const std::vector<Page>& pages) {
  std::string html(kHead);
  for (const Page& page : pages) {
    html += fmt::format("<h1>{}</h1>\n<p class=\"verdict {}\"><b>{}</b></p>\n", escaped(page.headline),
                        page.is_blocked ? "bad" : "good", escaped(page.verdict));
    html += "<table><tr><th>Release<th>Predicted\n";
    for (const auto& [releases, verdict] : page.releases)
      html += fmt::format("<tr><td>{}<td>{}\n", escaped(releases), escaped(verdict));
    html += "</table>\n";
    for (const Page::Entry& entry : page.entries) html += section_of(entry, page.fix_command);
  }
  return html + "</html>\n";
}

}  // namespace trtmend::diag
