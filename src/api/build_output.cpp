#include <nlohmann/json.hpp>

#include <algorithm>

#include "api/build.h"
#include "api/verify.h"
#include "support/text.h"

namespace trtmend::api {
namespace {

using Tone = diag::Style::Tone;

std::string attempts_text(const std::vector<BuildResult::Attempt>& attempts, bool only_those_taken,
                          diag::Style style) {
  std::string text;
  std::string_view error;
  for (const BuildResult::Attempt& attempt : attempts) {
    if (std::exchange(error, attempt.error) != attempt.error)
      text += fmt::format("The builder failed: {}\n", printable(attempt.error));
    const bool was_taken = attempt.setback.empty();
    if (!was_taken && only_those_taken) continue;
    text += fmt::format("  {} {} {}: trtmend {}; {}.\n",
                        was_taken ? style.paint(Tone::Good, "way round") : style.paint(Tone::Margin, "tried"),
                        printable(attempt.op), code(attempt.node), attempt.summary,
                        was_taken ? counted(attempt.nodes.size(), "node") + " changed" : attempt.setback);
    for (const std::string& note : attempt.notes) text += fmt::format("  note: {}\n", printable(note));
    if (attempt.proof) text += "  " + to_text(*attempt.proof, style);
  }
  return attempts.empty() ? text : text + "\n";
}

diag::Json path_or_null(const fs::path& path) {
  return path.empty() ? diag::Json() : diag::Json(path.string());
}

}  // namespace

std::string to_text(const BuildResult& result, diag::Style style) {
  std::string text = fmt::format("Building {}\n\n", headline(result.request));
  for (const diag::Finding& finding : result.fixed.findings) {
    // The builder has had the last word on those.
    const bool is_moot = result.built && finding.remedy.status != diag::Remedy::Status::Applied &&
                         finding.severity != diag::Severity::WrongResult &&
                         std::ranges::count(profile::kFaultIds, finding.rule) == 0;
    if (!is_moot) text += to_text(finding, fix_command(result.request), style) + "\n";
  }
  if (result.fixed.proof) text += to_text(*result.fixed.proof, style) + "\n";
  text += attempts_text(result.attempts, result.built, style);
  if (!result.request.prove) text += style.paint(Tone::Doubtful, "Unproved") + ": --no-verify was given.\n";
  const std::string output = printable(result.output.string());
  if (result.reproducer) {
    return text + to_text(*result.reproducer, style) +
           fmt::format("{}: no way round was found in {}. {} holds what could be mended.\n",
                       style.paint(Tone::Bad, "Not built"), counted(result.builds, "build"), output);
  }
  const std::string engine =
      result.engine.empty()
          ? ""
          : printable(result.engine.string()) +
                (result.request.builder.ssh.empty() ? " from " : ", on the other machine, from ");
  text += fmt::format(
      "{} {}{}, in {}{}:\n  {}\n", style.paint(result.blocks() ? Tone::Doubtful : Tone::Good, "Built"), engine,
      output, counted(result.builds, "build"),
      result.blocks() ? ", but it is predicted to compute something else" : "", printable(result.command));
  if (profile::is_empty(result.request.shapes) && !result.fixed.ranges.empty())
    text += "It takes only those shapes, which trtmend proposed; give your own with the same flags.\n";
  text += "The engine was not run.";
  return text + (result.comparison.empty()
                     ? "\n"
                     : fmt::format(" To compare it with ONNX Runtime:\n  {}\n", printable(result.comparison)));
}

std::string to_json(const BuildResult& result) {
  const auto proof_of = [](const auto& proof) { return proof ? json_of(*proof) : diag::Json(); };
  diag::Json attempts = diag::Json::array();
  for (const BuildResult::Attempt& each : result.attempts) {
    attempts.push_back({{"error", each.error},
                        {"node", each.node},
                        {"op", each.op},
                        {"summary", each.summary},
                        {"taken", each.setback.empty()},
                        {"setback", each.setback},
                        {"nodes", each.nodes},
                        {"notes", each.notes},
                        {"proof", proof_of(each.proof)}});
  }
  return diag::dump({{"model", result.request.model.string()},
                     {"target", target_of(result.request).release().name},
                     {"built", result.built},
                     {"blocked", result.blocks()},
                     {"output", result.output.string()},
                     {"engine", path_or_null(result.built ? result.engine : fs::path())},
                     {"command", result.command},
                     {"comparison", result.comparison},
                     {"builds", result.builds},
                     {"findings", result.fixed.findings},
                     {"proof", proof_of(result.fixed.proof)},
                     {"attempts", attempts},
                     {"reproducer", result.reproducer ? diag::Json(*result.reproducer) : diag::Json()}});
}

}  // namespace trtmend::api
