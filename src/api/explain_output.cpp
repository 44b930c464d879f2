#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "api/explain.h"
#include "diag/json.h"
#include "profile/command_line.h"
#include "support/text.h"

namespace trtmend::api {
namespace {

using Tone = diag::Style::Tone;

std::string_view name(logs::Outcome outcome) {
  return outcome == logs::Outcome::Passed   ? "passed"
         : outcome == logs::Outcome::Failed ? "failed"
                                            : "unfinished";
}

/// The trtmend command that takes the matter further; empty if there is none.
std::string next_command(const logs::Cause& cause, const ExplainResult& result) {
  const ExplainRequest& request = result.request;
  const std::string_view verb = logs::info(cause.kind).command;
  if (verb.empty()) return {};
  const std::string& command = result.run.command;
  const std::string target = request.target.empty() ? "" : " --target " + request.target;
  const bool names_model = command.find(" --onnx=") != std::string::npos;
  if (verb == "profile" && names_model && request.model.empty())
    return fmt::format("trtmend profile{} {}", target, shell_word(command));
  const std::string path = !request.model.empty() ? request.model.string()
                           : names_model          ? profile::read_command_line({&command, 1}).model
                                                  : "";
  const std::string model =
      path.empty() ? "MODEL.onnx" : shell_word(path.starts_with('-') ? "./" + path : path);
  if (verb == "profile" && names_model)
    return fmt::format("trtmend profile {}{} {}", model, target, shell_word(command));
  if (verb == "reduce")
    return fmt::format("trtmend reduce {} -o small.onnx -- trtexec --onnx={{}} {{shapes}}", model);
  return fmt::format("trtmend {} {}{}", verb, model, target);
}

std::string field(std::string_view label, std::string_view content, diag::Style style) {
  if (content.empty()) return {};
  return fmt::format("  {} {:<6} {}\n", style.paint(Tone::Margin, "="), fmt::format("{}:", label),
                     printable(content));
}

std::string heading(std::string_view word, Tone tone, const logs::Cause& cause, diag::Style style) {
  return style.paint(tone, fmt::format("{}[{}]", word, logs::info(cause.kind).label)) +
         style.paint(Tone::Strong, ": " + printable(cause.meaning)) + "\n" +
         field("log", cause.text.empty() ? "" : fmt::format("line {}: {}", cause.line, cause.text), style);
}

/// Why the node at fault is not the one that the parser printed.
std::string misdirection(const ExplainedCause& cause, const ExplainResult& result) {
  const logs::ParserReport& blamed = cause.blamed;
  if (!blamed.name.empty() && blamed.name != cause.place.node) {
    const bool is_unrelated =
        !cause.place.inside.empty() && cause.place.inside != blamed.name && !blamed.name_is_reliable;
    return fmt::format("the log blames {}, {}", code(blamed.name),
                       is_unrelated
                           ? "which has the same position in the main graph as this node has in its body"
                           : "where the parser came upon the fault");
  }
  if (!result.request.model.empty() || blamed.op.empty() || blamed.failing_op() == blamed.op) return {};
  return fmt::format("that is a {}, but what failed is a {} in a body; give the model to find it", blamed.op,
                     blamed.failing_op());
}

std::string describe(const ExplainedCause& cause, bool is_first, const ExplainResult& result,
                     diag::Style style) {
  std::string text = heading(is_first ? "cause" : "also", is_first ? Tone::Bad : Tone::Doubtful, cause, style);
  const diag::Place& place = cause.place;
  if (!place.node.empty()) {
    text += field("node",
                  code(place.node) + (place.op.empty() ? "" : fmt::format(" ({})", place.op)) +
                      (place.inside.empty() ? "" : " in " + code(place.inside)),
                  style);
  }
  text += field("note", misdirection(cause, result), style);
  if (cause.finding || !is_first) return text;
  return text + field("help", cause.advice, style) + field("next", next_command(cause, result), style);
}

diag::Json or_null(std::string_view text) { return text.empty() ? diag::Json() : diag::Json(text); }

diag::Json json_of(const logs::Cause& cause, const ExplainResult& result) {
  return {{"kind", logs::info(cause.kind).label},
          {"node", or_null(cause.node())},
          {"meaning", cause.meaning},
          {"known", cause.weight != logs::Weight::Unknown && cause.weight != logs::Weight::Echo},
          {"message", cause.text},
          {"line", cause.line},
          {"advice", cause.advice},
          {"command", or_null(next_command(cause, result))},
          {"rule", or_null(cause.rule)}};
}

}  // namespace

std::string to_text(const ExplainResult& result, diag::Style style) {
  const logs::Run& run = result.run;
  std::string text = run.version.empty() ? "The log does not name its release.\n"
                                         : fmt::format("The log is from TensorRT{} {}.\n",
                                                       run.is_rtx ? "-RTX" : "", run.version);
  if (!run.command.empty()) text += printable(fmt::format("Its command: {}\n", run.command));
  for (const std::string& note : result.notes) text += printable(fmt::format("Note: {}.\n", note));
  text += "\n";

  std::vector<std::string> shown;
  for (const ExplainedCause& cause : result.causes) {
    text += describe(cause, &cause == result.causes.data(), result, style) + "\n";
    if (!cause.finding) continue;
    std::string finding = to_text(*cause.finding, fix_command(result.request), style);
    if (std::ranges::count(shown, finding) == 0)
      text += "In the model:\n" + shown.emplace_back(std::move(finding)) + "\n";
  }
  for (const logs::Cause& warning : result.warnings)
    text += heading("warning", Tone::Doubtful, warning, style) + field("help", warning.advice, style) + "\n";
  if (!result.next.empty())
    text += result.blocks() ? "What would fail next:\n" : "What trtmend finds in the model:\n";
  for (const diag::Finding& finding : result.next)
    text += to_text(finding, fix_command(result.request), style) + "\n";

  if (result.outcome == logs::Outcome::Passed) return text + style.paint(Tone::Good, "The run passed") + ".\n";
  if (result.outcome == logs::Outcome::Failed) return text + style.paint(Tone::Bad, "The run failed") + ".\n";
  return text + fmt::format("The log shows {}, and not how the run ended.\n",
                            result.blocks() ? "only warnings" : "no error");
}

std::string to_json(const ExplainResult& result) {
  diag::Json causes = diag::Json::array();
  for (const ExplainedCause& cause : result.causes) {
    diag::Json& json = causes.emplace_back(json_of(cause, result));
    json["node"] = or_null(cause.place.node);
    json["op"] = or_null(cause.place.op);
    json["inside"] = or_null(cause.place.inside);
    json["blamed"] = or_null(cause.blamed.name);
    json["finding"] = cause.finding ? diag::Json(*cause.finding) : diag::Json();
    if (!cause.finding) continue;
    json["rule"] = cause.finding->rule;
    json["known"] = true;
  }
  diag::Json warnings = diag::Json::array();
  for (const logs::Cause& warning : result.warnings) warnings.push_back(json_of(warning, result));
  return diag::dump({{"outcome", name(result.outcome)},
                     {"release", or_null(result.run.version)},
                     {"target", or_null(result.request.target)},
                     {"command", or_null(result.run.command)},
                     {"causes", causes},
                     {"warnings", warnings},
                     {"next", result.next},
                     {"notes", result.notes}});
}

}  // namespace trtmend::api
