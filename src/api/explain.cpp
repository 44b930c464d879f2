#include "api/explain.h"

#include <algorithm>

#include "logs/blame.h"
#include "onnx/read.h"
#include "profile/command_line.h"
#include "profile/review.h"
#include "rules/core/rule.h"

namespace trtmend::api {
namespace {

logs::Reading read_log(const ExplainRequest& request) {
  if (request.log.extension() == ".onnx") fail("{} is a model; give the log first", code(request.log.string()));
  logs::Reading reading =
      logs::read(request.text ? logs::bytes_source(*request.text) : logs::file_source(request.log));
  if (reading.is_blank) fail("the log is empty; TensorRT writes its errors to standard error, so add 2>&1");
  return reading;
}

/// What is wrong with the command that the log shows. The request takes its shapes, unless it has its own.
std::vector<diag::Finding> faults_of_command(ExplainResult& result, ir::Model& model) {
  ExplainRequest& request = result.request;
  if (!profile::is_empty(request.shapes) || result.run.command.empty()) return {};
  try {
    const target::Target target = target_of(request);
    profile::CommandLine line = profile::read_command_line({&result.run.command, 1});
    if (line.tool != profile::Tool::Trtexec && profile::is_empty(line.profiles.front())) return {};
    profile::fit_to_release(line, target);
    const profile::Given given = profile::read_shapes(line.profiles.front(), model, target, line.tool);
    request.shapes = line.profiles.front();
    // Rules are told of shapes that were given. That none were is news only here.
    if (profile::is_empty(request.shapes))
      std::ranges::move(profile::review(model, analysis::Facts(model), target, given),
                        std::back_inserter(line.faults));
    return std::move(line.faults);
  } catch (const Error& error) {
    result.notes.push_back(fmt::format("the command's shapes cannot be read: {}", error.what()));
    return {};
  }
}

/// The releases that may have written the log, likeliest first.
std::vector<target::Target> possible_targets(const ExplainResult& result) {
  if (!result.request.target.empty()) return {target_of(result.request)};
  if (result.causes.empty()) return {target::Target::newest()};
  std::vector<target::Target> targets = target::Target::all();
  std::ranges::reverse(targets);
  std::ranges::stable_partition(targets,
                                [&](const auto& each) { return each.release().is_rtx() == result.run.is_rtx; });
  return targets;
}

/// An assertion, a crash or a bare "failed".
bool is_opaque(const logs::Cause& cause) {
  return !cause.is_warning &&
         (cause.kind == logs::Kind::BuilderInternal ||
          (cause.kind == logs::Kind::Other && (cause.weight == logs::Weight::Echo || cause.text.empty())));
}

void apply_tie(ExplainedCause& cause, const diag::Finding& finding, const logs::Tie& tie) {
  cause.finding = finding;
  if (!finding.places.empty()) cause.place = finding.places[tie.place];
  if (!cause.is_guess && cause.weight > logs::Weight::Unknown) return;
  // The log dropped the text, and the finding knows what it was.
  if (const logs::Pattern* pattern = logs::match(finding.message)) {
    cause.kind = pattern->kind;
    cause.advice = logs::info(cause.kind).advice;
  }
  cause.meaning = finding.title;
  cause.is_guess = false;
}

void consult_model(ExplainResult& result, ir::Model& model) {
  ExplainRequest& request = result.request;
  const auto known = request.target.empty() ? std::nullopt : std::optional(target_of(request));
  const std::vector<diag::Finding> of_command = faults_of_command(result, model);
  repair::Options options = repair_options(request, model);
  analysis::Facts facts(model, options.premises);
  std::vector<std::vector<const ir::Node*>> suspects;
  for (const ExplainedCause& cause : result.causes) suspects.push_back(logs::suspects(cause, model, known));

  std::vector<diag::Finding> findings;
  int best = -1;
  for (const target::Target& target : possible_targets(result)) {
    options.target = target;
    std::vector<diag::Finding> found = repair::diagnose(model, facts, options);
    found.insert(found.end(), of_command.begin(), of_command.end());
    const auto tie =
        suspects.empty() ? std::nullopt : logs::tie(result.causes.front(), suspects.front(), found);
    if ((tie ? tie->strength() : 0) <= best) continue;
    best = tie ? tie->strength() : 0;
    findings = std::move(found);
    request.target = target.release().name;
    if (tie && tie->is_certain()) break;
  }
  if (!known) {
    result.notes.push_back(fmt::format(
        "the log names no release that trtmend knows, so the model was checked for {}{}; choose with --target",
        target_of(request).title(), best > 0 ? ", the newest that fits the error" : ""));
  }

  std::vector<bool> is_tied(findings.size());
  const auto first_error = std::ranges::find(findings, diag::Severity::Error, &diag::Finding::severity);
  for (size_t i = 0; i < result.causes.size(); ++i) {
    ExplainedCause& cause = result.causes[i];
    if (!suspects[i].empty()) cause.place = rules::place_of(*suspects[i].front());
    if (const auto tie = logs::tie(cause, suspects[i], findings)) {
      apply_tie(cause, findings[tie->finding], *tie);
      is_tied[tie->finding] = true;
    } else if (i == 0 && cause.node().empty() && is_opaque(cause) && first_error != findings.end()) {
      result.notes.emplace_back(
          "the log does not say where the builder failed, so the model's first blocker is taken for the cause");
      apply_tie(cause, *first_error, {});
      is_tied[first_error - findings.begin()] = true;
    } else if (i == 0 && suspects[i].empty() && !cause.node().empty()) {
      result.notes.push_back(
          fmt::format("the model has no node {}; is it the model that was built?", code(cause.node())));
    }
  }
  for (size_t i = 0; i < findings.size(); ++i) {
    if (!is_tied[i] && findings[i].blocks()) result.next.push_back(std::move(findings[i]));
  }
}

}  // namespace

ExplainResult explain(const ExplainRequest& request) {
  logs::Reading reading = read_log(request);
  ExplainResult result{.request = request,
                       .run = std::move(reading.run),
                       .outcome = reading.outcome,
                       .warnings = std::move(reading.warnings)};
  result.request.text.reset();
  for (const logs::Cause& cause : reading.causes) {
    const bool is_parsers_node = cause.node() == cause.blamed.name;
    result.causes.push_back({cause, {.node = cause.node(), .op = is_parsers_node ? cause.blamed.op : ""}});
  }
  if (!request.target.empty()) {
    result.request.target = target_of(request).release().name;
  } else if (const auto target = result.run.target()) {
    result.request.target = target->release().name;
  }
  if (request.model.empty()) return result;

  std::unique_ptr<ir::Model> model;
  try {
    model = onnx::read(request.model);
  } catch (const Error& error) {
    // If the log says that the model cannot be read, this is the explanation.
    if (result.causes.empty() || result.causes.front().kind != logs::Kind::BadFile) throw;
    result.notes.push_back(fmt::format("trtmend cannot read it either: {}", error.what()));
    return result;
  }
  consult_model(result, *model);
  return result;
}

}  // namespace trtmend::api
