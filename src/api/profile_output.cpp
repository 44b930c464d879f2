#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "api/profile.h"
#include "diag/json.h"
#include "support/text.h"

namespace trtmend::api {
namespace {

using Origin = ProfileResult::Origin;
using Tone = diag::Style::Tone;

std::string_view introduction(const ProfileResult& result) {
  if (result.command.profiles.front().empty()) return "Every input is static, so it needs no profile";
  if (result.origin == Origin::Proposed)
    return "A profile to start from; set your own sizes, and check them here again";
  if (result.origin == Origin::Given) return "The profile";
  return result.unsolved.empty() ? "The nearest profile that is complete and legal" : "The nearest profile";
}

std::string verdict(const ProfileResult& result, diag::Style style) {
  const std::string counts = diag::tally(result.findings);
  if (result.blocks()) return style.paint(Tone::Bad, "Blocked") + (counts.empty() ? "" : ": " + counts) + ".\n";
  if (!counts.empty())
    return style.paint(Tone::Doubtful, "Nothing stops the build") +
           fmt::format(", but see {} above.\n", counts);
  return result.origin == Origin::Given
             ? style.paint(Tone::Good, "Nothing blocks") + ": the shapes are complete and legal.\n"
             : "";
}

}  // namespace

std::string to_text(const ProfileResult& result, diag::Style style) {
  std::string text = fmt::format("Shapes of {}\n\n", headline(result.request));
  for (const diag::Finding& finding : result.findings)
    text += to_text(finding, fix_command(result.request), style) + "\n";
  if (!result.constraints.empty()) text += "The graph runs where:\n";
  for (const ProfileResult::Constraint& each : result.constraints)
    text += fmt::format("  {} (for {})\n{}", each.text, code(each.node),
                        &each == &result.constraints.back() ? "\n" : "");
  if (const std::string line = verdict(result, style); !line.empty()) text += line;
  for (const diag::Finding& fault : result.unsolved) {
    const bool is_the_models = fault.rule == profile::kNamedDimension;
    text +=
        printable(fmt::format("Even with the profile below, {}{}.\n", fault.title,
                              is_the_models ? "; that name is the model's fault, see `trtmend check`" : ""));
  }
  if (result.gap)
    text += fmt::format("Between min and max it cannot run where {}: {}.\n", result.gap->sizes,
                        printable(result.gap->reason));

  const auto spelt = spell(result.command, result.tool);
  if (!spelt)
    text += fmt::format("An input's name cannot be written for {}, so this is for the Python API.\n",
                        kStyleNames[static_cast<size_t>(result.tool)]);
  return text + fmt::format("{}:\n{}\n", introduction(result),
                            spelt ? *spelt : *spell(result.command, profile::Tool::Python));
}

std::string to_json(const ProfileResult& result) {
  using diag::Json;
  Json profiles = Json::array();
  for (const profile::Ranges& ranges : result.command.profiles) {
    Json& inputs = profiles.emplace_back(Json::object());
    for (const auto& [input, points, holds_values] : ranges)
      inputs[input] = {
          {"min", points[0]}, {"opt", points[1]}, {"max", points[2]}, {"shape_tensor", holds_values}};
  }
  Json constraints = Json::array();
  for (const auto& [text, sizes, node] : result.constraints)
    constraints.push_back({{"text", text}, {"sizes", sizes}, {"node", node}});
  Json flags = Json::array();
  const profile::ShapeFlags texts =
      profile::shape_flags(result.command.profiles.front(), result.command.target);
  for (const analysis::Point point : analysis::kPoints) {
    if (!texts[point].empty())
      flags.push_back(fmt::format("--{}Shapes={}", profile::kPointNames[point], texts[point]));
  }
  Json styles;
  for (size_t i = 0; i < kStyleNames.size(); ++i) {
    const auto spelt = spell(result.command, static_cast<profile::Tool>(i));
    styles[kStyleNames[i]] = spelt ? Json(*spelt) : Json();
  }
  return diag::dump(
      {{"model", result.request.model.string()},
       {"target", result.command.target.release().name},
       {"blocked", result.blocks()},
       {"findings", result.findings},
       {"constraints", constraints},
       {"origin", result.origin == Origin::Given    ? "given"
                  : result.origin == Origin::Mended ? "mended"
                                                    : "proposed"},
       {"profiles", profiles},
       {"gap", result.gap ? Json{{"sizes", result.gap->sizes}, {"reason", result.gap->reason}} : Json()},
       {"unsolved", result.unsolved},
       {"flags", flags},
       {"styles", styles}});
}

}  // namespace trtmend::api
