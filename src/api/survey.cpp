#include "api/survey.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "diag/json.h"
#include "onnx/read.h"
#include "support/text.h"

namespace trtmend::api {
namespace {

using target::Target;
using Status = diag::Remedy::Status;
using Tone = diag::Style::Tone;
using Verdict = Survey::Verdict;

Verdict verdict_of(const diag::Finding& finding) {
  if (!finding.blocks()) return Verdict::AsItIs;
  if (finding.remedy.status == Status::Available) return Verdict::AfterFix;
  return finding.remedy.status == Status::NeedsAllow ? Verdict::AfterFixWithAllow : Verdict::NotAtAll;
}

std::string without_release(std::string title, const Target& target) {
  const std::string name = target.title();
  if (const size_t at = title.find(name); at != std::string::npos)
    title.replace(at, name.size(), "the release");
  return title;
}

void share(diag::Finding finding, const Target& target, std::vector<Survey::Shared>& findings) {
  finding.title = without_release(std::move(finding.title), target);
  const auto key = [](const diag::Finding& each) {
    return std::tuple(std::string_view(each.title), each.severity, each.remedy.status, each.places.size());
  };
  auto same = std::ranges::find_if(
      findings, [&](const Survey::Shared& each) { return key(each.finding) == key(finding); });
  if (same == findings.end()) same = findings.insert(same, {std::move(finding)});
  same->targets.push_back(target);
}

bool follows(const Target& later, const Target& earlier) {
  return &later.release() == &earlier.release() + 1 && later.release().is_rtx() == earlier.release().is_rtx();
}

/// "8.0 to 8.6, 10.3, rtx-1.4".
std::string ranges_of(const std::vector<Target>& targets) {
  std::vector<std::string> ranges;
  for (size_t first = 0, last = 0; first < targets.size(); first = ++last) {
    while (last + 1 < targets.size() && follows(targets[last + 1], targets[last])) ++last;
    ranges.emplace_back(targets[first].release().name);
    if (last != first) ranges.back() += fmt::format(" to {}", targets[last].release().name);
  }
  return fmt::format("{}", fmt::join(ranges, ", "));
}

std::string in_words(Verdict verdict, ir::Safety allow) {
  switch (verdict) {
    case Verdict::AsItIs: return "as it is";
    case Verdict::AfterFix: return "after fix";
    case Verdict::AfterFixWithAllow: return "after fix --allow " + to_string(allow);
    case Verdict::NotAtAll: return "not at all";
  }
  return {};
}

Tone tone_of(Verdict verdict) {
  return verdict == Verdict::AsItIs ? Tone::Good : verdict == Verdict::NotAtAll ? Tone::Bad : Tone::Doubtful;
}

std::string finding_lines(const Survey::Shared& shared, diag::Style style) {
  const diag::Finding& finding = shared.finding;
  std::string details = ranges_of(shared.targets);
  if (!finding.places.empty())
    details += "; " + (finding.places.size() == 1 ? code(finding.places[0].node)
                                                  : counted(finding.places.size(), "node"));
  if (finding.remedy.status == Status::Available) details += "; fix mends it";
  if (finding.remedy.status == Status::NeedsAllow)
    details += fmt::format("; fix --allow {} mends it", to_string(finding.remedy.safety));
  if (finding.remedy.status == Status::Unavailable && finding.blocks()) details += "; no fix";
  const std::string label = fmt::format("{}[{}]", name(finding.severity), finding.rule);
  return fmt::format("{}: {}\n  {} on {}\n", style.paint(finding.blocks() ? Tone::Bad : Tone::Doubtful, label),
                     printable(finding.title), style.paint(Tone::Margin, "="), details);
}

std::string verdict_lines(const std::vector<Survey::Row>& rows, diag::Style style) {
  size_t width = 0;
  for (const Survey::Row& row : rows) width = std::max(width, row.words.size());
  std::string text;
  for (const auto& [verdict, words, releases] : rows)
    text +=
        fmt::format("  {}  {}\n", style.paint(tone_of(verdict), fmt::format("{:<{}}", words, width)), releases);
  return text;
}

}  // namespace

std::vector<Survey::Row> Survey::rows() const {
  std::map<std::pair<Verdict, std::string>, std::vector<Target>> groups;
  for (const Release& release : releases)
    groups[{release.verdict, in_words(release.verdict, release.allow)}].push_back(release.target);
  std::vector<Row> rows;
  rows.reserve(groups.size());
  for (const auto& [key, targets] : groups) rows.push_back({key.first, key.second, ranges_of(targets)});
  return rows;
}

bool Survey::blocks() const { return std::ranges::any_of(findings, &diag::Finding::blocks, &Shared::finding); }

bool asks_for_every_release(const ModelRequest& request) {
  return lower_case(trim(request.target, " \t\r\n'\"")) == "all";
}

Survey survey(const ModelRequest& request) {
  Survey result{request};
  result.request.target.clear();
  const auto model = onnx::read(request.model);
  repair::Options options = repair_options(result.request, *model);
  analysis::Facts facts(*model, options.premises);
  for (const Target& target : Target::all()) {
    options.target = target;
    Survey::Release& release = result.releases.emplace_back(Survey::Release{target});
    for (diag::Finding& finding : repair::diagnose(*model, facts, options)) {
      release.verdict = std::max(release.verdict, verdict_of(finding));
      if (verdict_of(finding) == Verdict::AfterFixWithAllow) release.allow.add(finding.remedy.safety);
      share(std::move(finding), target, result.findings);
    }
  }
  std::ranges::stable_sort(result.findings, {},
                           [](const Survey::Shared& each) { return each.finding.severity; });
  return result;
}

std::string to_text(const Survey& survey, diag::Style style) {
  std::string text = fmt::format("Checked {} for every release\n\n", printable(survey.request.model.string()));
  for (const Survey::Shared& shared : survey.findings) text += finding_lines(shared, style);
  if (!survey.findings.empty()) text += "\n";
  return text + "It is predicted to build:\n" + verdict_lines(survey.rows(), style);
}

std::string to_json(const Survey& survey) {
  constexpr const char* kVerdicts[] = {"as-it-is", "after-fix", "after-fix-with-allow", "not-at-all"};
  diag::Json releases = diag::Json::array();
  for (const auto& [target, verdict, allow] : survey.releases) {
    releases.push_back(
        {{"release", target.release().name},
         {"verdict", kVerdicts[static_cast<int>(verdict)]},
         {"allow", verdict == Verdict::AfterFixWithAllow ? diag::Json(to_string(allow)) : diag::Json()}});
  }
  diag::Json findings = diag::Json::array();
  for (const auto& [finding, targets] : survey.findings) {
    diag::Json& entry = findings.emplace_back(finding);
    for (const Target& target : targets) entry["releases"].push_back(target.release().name);
  }
  return diag::dump({{"model", survey.request.model.string()},
                     {"target", "all"},
                     {"blocked", survey.blocks()},
                     {"releases", releases},
                     {"findings", findings}});
}

}  // namespace trtmend::api
