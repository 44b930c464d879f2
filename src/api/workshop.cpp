#include "api/workshop.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "logs/reading.h"
#include "onnx/origin.h"
#include "onnx/output.h"
#include "reduce/weights.h"
#include "rules/core/rule.h"
#include "target/trtexec_flag.h"

namespace trtmend::api {
namespace {

runner::BuilderChoice choice_of(const BuilderRequest& request, const std::optional<fs::path>& python) {
  if (request.timeout < 1) fail("--timeout must be at least 1");
  reduce::Failure::of({}, request.match);  // A slip in it should not cost a build.
  runner::BuilderChoice choice{
      .command = request.command, .python = python, .time_limit = std::chrono::seconds(request.timeout)};
  for (const std::string_view word : split(request.ssh, ' ')) choice.ssh.emplace_back(word);
  return choice;
}

}  // namespace

Workshop::Workshop(const BuilderRequest& request, const std::optional<fs::path>& python)
    : builder(choice_of(request, python)),
      bench(builder, {request.jobs, request.budget}, [request](const reduce::Specimen& specimen, int number) {
        constexpr size_t kShown = 90;
        const auto failure = reduce::Failure::of(specimen.ending, request.match);
        request.progress(fmt::format("build {}: {}: {}", number, counted(specimen.nodes().size(), "node"),
                                     failure                 ? "fails: " + failure->text().substr(0, kShown)
                                     : request.match.empty() ? "builds"
                                                             : "no match"));
      }) {}

std::optional<target::Target> Workshop::try_builder() {
  reduce::Specimen control = bench.stage_control();
  bench.grant(1);
  bench.build(control);
  if (const auto failure = reduce::Failure::of(control.ending))
    fail("the builder fails even on a model of one Neg, so the model is not at fault: {}", failure->text());
  return learn_release(control.ending);
}

std::optional<target::Target> Workshop::learn_release(const runner::Ending& ending) {
  const logs::Run run = logs::read(ending.log).run;
  // A failure that comes after the engine is made would vanish.
  if (run.target() && (ending.succeeded() || !run.made_an_engine)) {
    const auto& flag = target::trtexec_flag("--skipInference");
    builder.add_trtexec_flag(std::string(run.target()->is_in(flag.releases) ? flag.name : flag.instead));
  }
  return run.target();
}

Reproducer Workshop::save(const reduce::Specimen& specimen, const fs::path& path,
                          const ir::Model& source) const {
  Reproducer saved{.model = path,
                   .log = path.string() + ".log",
                   .command = builder.command_line(path, specimen.shape_flags)};
  onnx::Output output(path, source);
  output.draft(*specimen.model);
  output.publish();
  replace_file(saved.log, fmt::format("$ {}\n{}\nThe builder {}.\n", saved.command, specimen.ending.log,
                                      specimen.ending.describe()));

  std::map<std::string, const ir::Node*> originals;
  ir::walk(source.graph, [&](const ir::Node& node) { originals.emplace(node.label(), &node); });
  for (const ir::Node* node : specimen.nodes()) {
    const auto original = originals.find(node->label());
    if (original == originals.end())
      saved.nodes.push_back({rules::place_of(*node)});
    else
      saved.nodes.push_back({rules::place_of(*original->second), onnx::origin_of(*original->second)});
  }
  saved.holds_weights = reduce::holds_real_weights(*specimen.model);
  return saved;
}

std::vector<std::string> suspects_of(const reduce::Failure& failure, const reduce::Specimen& specimen,
                                     const repair::Options& options) {
  std::vector<std::string> flagged;
  for (const rules::Problem& problem :
       rules::Report(*specimen.facts, options.target).run(options.ignored_rules)) {
    if (problem.node != nullptr) flagged.push_back(problem.node->label());
  }
  return failure.suspects(specimen, flagged);
}

std::string to_text(const Reproducer& reproducer, diag::Style style) {
  constexpr size_t kMostShown = 20;
  std::string text =
      fmt::format("{}: {}\n", style.paint(diag::Style::Tone::Bad, "The failure"), printable(reproducer.error));
  text += fmt::format("It needs only {}:\n", counted(reproducer.nodes.size(), "node"));
  for (const auto& [place, origin] :
       std::span(reproducer.nodes).first(std::min(reproducer.nodes.size(), kMostShown))) {
    text += fmt::format("  {} {}", printable(place.op), code(place.node));
    if (origin.line > 0) text += fmt::format(", from {}:{}", printable(origin.file), origin.line);
    text += "\n";
  }
  if (reproducer.nodes.size() > kMostShown)
    text += fmt::format("  and {} more\n", reproducer.nodes.size() - kMostShown);
  return text + fmt::format("For a bug report: {}, which holds {}, and {}. To repeat it:\n  {}\n",
                            printable(reproducer.model.string()),
                            reproducer.holds_weights ? "some of your weights" : "none of your weights",
                            printable(reproducer.log.string()), printable(reproducer.command));
}

void to_json(diag::Json& json, const Reproducer& reproducer) {
  diag::Json nodes = diag::Json::array();
  for (const auto& [place, origin] : reproducer.nodes)
    nodes.emplace_back(place)["origin"] = diag::json_of(origin);
  json = {{"model", reproducer.model.string()},
          {"log", reproducer.log.string()},
          {"command", reproducer.command},
          {"error", reproducer.error},
          {"nodes", nodes},
          {"holds_weights", reproducer.holds_weights}};
}

}  // namespace trtmend::api
