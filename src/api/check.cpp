#include "api/check.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "diag/json.h"
#include "onnx/read.h"
#include "rules/core/rule.h"

namespace trtmend::api {
namespace {

/// Past this, asking other releases would be a good part of the time that `check` takes.
constexpr int kMostNodesToSeekOldest = 5000;

/// What blocks one release mostly blocks the next, so that rule is asked alone before all of them are.
std::optional<target::Target> oldest_taker(const analysis::Facts& facts, const repair::Options& options,
                                           bool target_is_blocked) {
  const auto blocker = [&](const target::Target& release, std::span<const std::string> ignored) {
    const std::deque<rules::Problem> problems = rules::Report(facts, release).run(ignored);
    const auto found = std::ranges::find_if(problems, &diag::Finding::blocks, &rules::Problem::finding);
    return found != problems.end() ? found->rule : nullptr;
  };
  std::vector<std::string> all_but_latest;
  for (const target::Target& release : target::Target::all()) {
    if (release.release().is_rtx() != options.target.release().is_rtx()) continue;
    if (&release.release() == &options.target.release()) {
      if (target_is_blocked) continue;
      return release;
    }
    if (!all_but_latest.empty() && blocker(release, all_but_latest) != nullptr) continue;
    const rules::Rule* latest = blocker(release, options.ignored_rules);
    if (latest == nullptr) return release;
    all_but_latest.clear();
    for (const rules::Rule* rule : rules::all_rules()) {
      if (rule != latest) all_but_latest.emplace_back(rule->id);
    }
  }
  return std::nullopt;
}

}  // namespace

bool CheckResult::blocks() const { return std::ranges::any_of(findings, &diag::Finding::blocks); }

CheckResult check(const ModelRequest& request) {
  const auto model = onnx::read(request.model);
  const repair::Options options = repair_options(request, *model);
  analysis::Facts facts(*model, options.premises);
  const bool is_small = model->node_count() <= kMostNodesToSeekOldest;
  CheckResult result{request, repair::diagnose(*model, facts, options)};
  if (is_small) result.oldest = oldest_taker(facts, options, result.blocks());
  return result;
}

std::string verdict(const CheckResult& result, diag::Style style) {
  using Tone = diag::Style::Tone;
  std::string text;
  if (result.oldest)
    text += fmt::format("The oldest release that takes it as it is: {}.\n", result.oldest->title());
  const std::string counts = diag::tally(result.findings);
  if (result.blocks()) return text + style.paint(Tone::Bad, "Blocked") + fmt::format(": {}.\n", counts);
  return text + style.paint(Tone::Good, "Nothing blocks") +
         fmt::format(": it is predicted to build{}.\n", counts.empty() ? "" : ", with " + counts);
}

std::string to_text(const CheckResult& result, diag::Style style) {
  std::string text = fmt::format("Checked {}\n\n", headline(result.request));
  for (const diag::Finding& finding : result.findings)
    text += to_text(finding, fix_command(result.request), style) + "\n";
  return text + verdict(result, style);
}

std::string to_json(const CheckResult& result) {
  return diag::dump(
      {{"model", result.request.model.string()},
       {"target", target_of(result.request).release().name},
       {"blocked", result.blocks()},
       {"oldest_release", result.oldest ? diag::Json(result.oldest->release().name) : diag::Json()},
       {"findings", result.findings}});
}

}  // namespace trtmend::api
