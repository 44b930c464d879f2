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
  for (const analysis::Point point : analysis::kPoints) {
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
void take_inference_shapes(const Given& inference, Given& given) {
  for (const auto& [name, entry] : inference.inputs) {
    const auto& range = given.inputs.try_emplace(name, entry).first->second.points;
    if (profile::is_ordered({range[analysis::kMin], entry.points[analysis::kOpt], range[analysis::kMax]}) ||
        !profile::is_ordered(range))
      continue;
    given.faults.add(false, profile::kMisfit, target::kShapeGrammar,
                     fmt::format("--shapes puts {} outside its profile, so trtexec's run fails after the build",
                                 code(name)));
  }
}

/// What the rules find only because of these shapes, such as an If that they leave undecided.
std::vector<diag::Finding> blockers_due_to(analysis::Premises premises, ir::Model& model,
                                           const target::Target& target) {
  const auto blockers = [&] {
    analysis::Facts facts(model, premises);
    // The review has judged the names already.
    std::vector<diag::Finding> findings = repair::diagnose(
        model, facts, {.target = target, .premises = premises, .ignored_rules = {"dimension-name"}});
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

/// Adds a whole profile to the result, with what can be said of it.
void offer(Ranges ranges, ir::Model& model, const analysis::Facts& facts, ProfileResult& result) {
  Given given;
  for (const profile::Range& range : ranges) given.inputs[range.input] = {range.points};
  std::ranges::move(profile::review(model, facts, result.command.target, given),
                    std::back_inserter(result.unsolved));
  const profile::Points points = profile::points_of(ranges, profile::inputs_of(facts), facts);
  if (!result.gap) result.gap = profile::gap_in(facts, points);
  if (result.command.profiles.empty()) {
    for (auto& [text, sizes, node] : profile::constraints_of(facts, points.values[analysis::kOpt]))
      result.constraints.push_back({std::move(text), std::move(sizes), node->original().label()});
  }
  result.command.profiles.push_back(std::move(ranges));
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

  ProfileResult result{
      .request = request, .findings = line.faults, .command = {path, target, {}, line.other_flags}};
  result.request.model = path;
  result.tool = request.style.empty() ? line.tool : tool_named(request.style);
  const bool has_shapes = !std::ranges::all_of(line.profiles, profile::is_empty);
  for (size_t i = 0; i < line.profiles.size(); ++i) {
    Given given = profile::read_shapes(line.profiles[i], *model, target, line.tool);
    const std::string inference = i == 0 ? line.inference_shapes : "";
    take_inference_shapes(profile::read_shapes({"", inference, ""}, *model, target), given);
    profile::Faults faults;
    if (has_shapes || line.is_whole) faults = profile::review(*model, facts, target, given);
    if (faults.empty() && !inference.empty()) result.command.other_flags.push_back("--shapes=" + inference);
    if (has_shapes && !faults.blocks()) {
      for (const diag::Finding& blocker :
           blockers_due_to({profile::usable_part(given, *model), facts.premises().plugins}, *model, target))
        faults.push_back(result.unsolved.emplace_back(blocker));
    }
    for (diag::Finding& fault : faults) {
      if (line.profiles.size() > 1) fault.title = fmt::format("profile {}: {}", i, fault.title);
      result.findings.push_back(std::move(fault));
    }
    offer(profile::complete(facts, target, given), *model, facts, result);
  }
  using enum ProfileResult::Origin;
  result.origin = !has_shapes ? Proposed : result.findings.empty() ? Given : Mended;
  return result;
}

}  // namespace trtmend::api
