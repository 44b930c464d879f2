#include "api/profile.h"

#include <algorithm>

#include "analysis/plugin.h"
#include "onnx/read.h"
#include "profile/command_line.h"
#include "profile/complete.h"
#include "profile/review.h"
#include "support/error.h"
#include "support/text.h"
#include "target/profile_limits.h"

namespace trtmend::api {
namespace {

using profile::Given;
using profile::Ranges;

profile::CommandLine command_line_of(const ProfileRequest& request) {
  profile::CommandLine line = profile::read_command_line(request.line);
  for (const analysis::Point point : profile::kPoints) {
    if (!request.shapes[point].empty()) line.profiles.front()[point] = request.shapes[point];
  }
  const size_t words_for_model = request.model.empty() ? 1 : 0;
  if (request.line.size() > words_for_model && !line.is_whole &&
      std::ranges::all_of(line.profiles, profile::is_empty))
    fail("{} holds no shapes; give --optShapes=name:1x3x224x224 and the like, or a whole trtexec line",
         code(request.line.back()));
  profile::fit_to_release(line, target_of(request));
  return line;
}

profile::Tool tool_named(std::string_view name) {
  const auto* found = std::ranges::find(kStyleNames, name);
  if (found == kStyleNames.end()) fail("there is no style {}", code(name));
  return static_cast<profile::Tool>(found - kStyleNames.begin());
}

/// trtexec's --shapes stands in for an input's missing profile, and must otherwise lie within it.
bool take_inference_shapes(const Given& inference, Given& given) {
  bool is_within = true;
  for (const auto& [name, entry] : inference.inputs) {
    const auto& range = given.inputs.try_emplace(name, entry).first->second.points;
    if (profile::is_ordered({range[analysis::kMin], entry.points[analysis::kOpt], range[analysis::kMax]}) ||
        !profile::is_ordered(range))
      continue;
    given.faults.add(false, profile::kMisfit, target::kShapeGrammar,
                     fmt::format("--shapes puts {} outside its profile, so trtexec's run fails after the build",
                                 code(name)));
    is_within = false;
  }
  return is_within;
}

/// What the rules find only because of these shapes, such as an If that they leave undecided.
std::vector<diag::Finding> blockers_due_to(analysis::Premises premises, ir::Model& model,
                                           const target::Target& target) {
  const auto blockers = [&] {
    analysis::Facts facts(model, premises);
    std::vector<diag::Finding> findings = repair::diagnose(model, facts, {target, premises});
    std::erase_if(findings,
                  [](const diag::Finding& finding) { return finding.severity != diag::Severity::Error; });
    return findings;
  };
  std::vector<diag::Finding> findings = blockers();
  if (findings.empty()) return findings;
  for (auto& [name, entry] : premises.profile.inputs)
    entry.points.fill(profile::Numbers(entry.points[analysis::kOpt]));
  const std::vector<diag::Finding> at_opt = blockers();
  premises.profile = {};
  const std::vector<diag::Finding> at_any = blockers();
  std::erase_if(findings, [&](const diag::Finding& finding) {
    return std::ranges::count(at_opt, finding.title, &diag::Finding::title) != 0 &&
           std::ranges::count(at_any, finding.title, &diag::Finding::title) != 0;
  });
  return findings;
}

Given as_given(const Ranges& ranges) {
  Given given;
  for (const profile::Range& range : ranges) given.inputs[range.input] = {range.points};
  return given;
}

}  // namespace

bool ProfileResult::blocks() const {
  return std::ranges::any_of(findings, &diag::Finding::blocks) ||
         (origin == Origin::Proposed && std::ranges::any_of(unsolved, [](const diag::Finding& fault) {
            return fault.blocks() && fault.rule != profile::kNamedDimension;
          }));
}

ProfileResult check_profile(const ProfileRequest& request) {
  const target::Target target = target_of(request);
  const profile::CommandLine line = command_line_of(request);
  const fs::path path = request.model.empty() ? fs::path(line.model) : request.model;
  if (path.empty()) fail("give a model: trtmend profile model.onnx");
  const auto model = onnx::read(path);
  const analysis::Facts facts(*model, {.plugins = analysis::parse_plugins(request.plugins)});
  const std::vector<profile::Input> inputs = profile::inputs_of(facts);

  ProfileResult result{
      .request = request, .findings = line.faults, .command = {path, target, {}, line.other_flags}};
  result.request.model = path;
  result.tool = request.style.empty() ? line.tool : tool_named(request.style);
  const bool has_shapes = !std::ranges::all_of(line.profiles, profile::is_empty);
  for (const profile::ShapeFlags& flags : line.profiles) {
    Given given = profile::read_shapes(flags, *model, target, line.tool);
    const bool is_first = result.command.profiles.empty();
    const bool runs_as_asked =
        is_first &&
        take_inference_shapes(profile::read_shapes({"", line.inference_shapes, ""}, *model, target), given);
    if (has_shapes || line.is_whole) {
      for (diag::Finding& fault : profile::review(*model, facts, target, given)) {
        if (line.profiles.size() > 1)
          fault.title = fmt::format("profile {}: {}", result.command.profiles.size(), fault.title);
        result.findings.push_back(std::move(fault));
      }
    }
    if (has_shapes && result.findings.empty())
      result.unsolved = result.findings =
          blockers_due_to({profile::usable_part(given, *model), facts.premises().plugins}, *model, target);
    if (runs_as_asked && !line.inference_shapes.empty() &&
        std::ranges::count(result.findings, profile::kSyntax, &diag::Finding::rule) ==
            std::ssize(result.findings))
      result.command.other_flags.push_back("--shapes=" + line.inference_shapes);

    const Ranges& ranges = result.command.profiles.emplace_back(profile::complete(facts, target, given));
    std::ranges::move(profile::review(*model, facts, target, as_given(ranges)),
                      std::back_inserter(result.unsolved));
    const profile::Points points = profile::points_of(ranges, inputs, facts);
    if (!result.gap) result.gap = profile::gap_in(facts, points);
    if (!is_first) continue;
    for (profile::Constraint& each : profile::constraints_of(facts, points.values[analysis::kOpt]))
      result.constraints.push_back(
          {std::move(each.text), std::move(each.sizes), each.node->original().label()});
  }
  using enum ProfileResult::Origin;
  result.origin = !has_shapes ? Proposed : result.findings.empty() ? Given : Mended;
  return result;
}

}  // namespace trtmend::api
