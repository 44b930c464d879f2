#include "api/build.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "onnx/output.h"
#include "onnx/read.h"
#include "onnx/write.h"
#include "reduce/reduce.h"
#include "search/way_round.h"
#include "support/text.h"

namespace trtmend::api {
namespace {

using reduce::Failure;
using reduce::Specimen;
using Proof = trtmend::verify::Proof;

class Campaign {
 public:
  explicit Campaign(const BuildRequest& request)
      : result_{request},
        request_(result_.request),
        source_(onnx::read(request.model)),
        output_(result_.output = output_path(request), *source_),
        shop_(request.builder, request.python) {
    if (shop_.builder.writes_engine()) choose_engine_path();
  }

  BuildResult run() {
    const auto release = shop_.try_builder();
    if (release && request_.target.empty()) request_.target = release->release().name;
    mend();
    while (!result_.built && !result_.reproducer) attempt();
    output_.draft(*onnx::read(current_));
    output_.publish();
    result_.builds = shop_.bench.builds();
    return std::move(result_);
  }

 private:
  bool is_remote() const { return !shop_.builder.ssh().empty(); }

  void choose_engine_path() {
    const fs::path beside =
        fs::path(request_.output.empty() ? request_.model : request_.output).replace_extension(".engine");
    result_.engine = !request_.engine.empty() ? request_.engine : is_remote() ? beside.filename() : beside;
    if (is_remote()) return;
    const auto is_engine = [&](const MappedFile& file) { return same_file(file.path(), result_.engine); };
    if (same_file(request_.model, result_.engine) || std::ranges::any_of(source_->files, is_engine) ||
        result_.engine == result_.output) {
      fail("the engine would overwrite a model; choose another --engine");
    }
    engine_folder_.emplace(fs::absolute(result_.engine).parent_path());
  }

  void mend() {
    FixRequest step = request_;
    step.output = current_ = next_file();
    result_.fixed = fix(step);
    if (!result_.fixed.written)
      fail("a repair failed its proof, which is a fault in trtmend: {}", result_.fixed.proof.value().reason);
    for (const std::string& flag : result_.fixed.trtexec_flags) shop_.builder.add_trtexec_flag(flag);
    options_ = fix_options(request_, *source_);
    options_.shapes = {};
    for (const auto& [input, points, holds_values] : result_.fixed.ranges)
      options_.premises.profile.inputs[input] = {points, holds_values};
  }

  void attempt() {
    const auto model = onnx::read(current_);
    Specimen whole = shop_.bench.stage(*model, model->graph, options_.premises);
    result_.command = shop_.builder.command_line(result_.output, whole.shape_flags);
    const fs::path engine = engine_folder_ ? engine_folder_->path() / "engine" : result_.engine;
    shop_.bench.grant(1);
    shop_.bench.build(whole, engine);
    if (whole.ending.succeeded()) return succeed(whole, engine);

    // Once the failure that was asked about is gone, the next is pursued for what it is.
    const auto matched = Failure::of(whole.ending, request_.builder.match);
    const Failure failure = matched ? *matched : Failure::of(whole.ending).value();
    const std::vector<std::string> suspects = suspects_of(failure, whole, options_);
    const Specimen reduced = reduce::reduce(std::move(whole), shop_.bench, failure, suspects).specimen;
    if (get_round(reduced, failure, suspects)) return;
    result_.reproducer =
        shop_.save(reduced, fs::path(result_.output).replace_extension(".reduced.onnx"), *source_);
    result_.reproducer->error = failure.text();
  }

  void succeed(const Specimen& whole, const fs::path& engine) {
    if (engine_folder_ && !fs::exists(engine)) fail("the builder ended well, but wrote no engine");
    if (engine_folder_) fs::rename(engine, result_.engine);
    result_.built = true;
    std::string shapes;
    for (const auto& [name, entry] : whole.facts->premises().profile.inputs) {
      if (!entry.holds_values)
        shapes += " " + shell_word(fmt::format("{}:[{}]", name, fmt::join(entry.points[analysis::kOpt], ",")));
    }
    if (result_.engine.empty()) return;
    result_.comparison = fmt::format(
        "polygraphy run {} --onnxrt{}{} --save-inputs in.json --save-outputs out.json && polygraphy run {} "
        "--model-type engine --trt --load-inputs in.json --load-outputs out.json",
        shell_word(result_.output.string()), shapes.empty() ? "" : " --input-shapes", shapes,
        shell_word(result_.engine.string()));
  }

  bool get_round(const Specimen& reduced, const Failure& failure, const std::vector<std::string>& suspects) {
    repair::Options small = options_;
    small.premises = reduced.facts->premises();
    std::vector<search::WayRound> promising;
    try {
      for (const search::WayRound& way : search::ways_round(reduced, suspects)) {
        if (taken_.contains({way.form, way.likeness})) continue;
        const search::Taken trial = search::take({&way, 1}, reduced.file, small);
        if (!trial.changes_anything()) continue;
        Specimen specimen =
            shop_.bench.stage(*trial.repaired.model, trial.repaired.model->graph, small.premises);
        shop_.bench.build(specimen);
        if (specimen.ending.succeeded()) {
          if (take_in_whole({&way, 1}, failure)) return true;
          continue;
        }
        const bool recurs = failure.recurs_in(specimen.ending);
        record(way, failure).setback = recurs ? "it fails as before" : "alone, it fails otherwise";
        if (!recurs && way.form->cost != forms::Cost::More) promising.push_back(way);
      }
    } catch (const reduce::BudgetSpent&) {
      return false;
    }
    // Each of these ends the failure. The one that follows may be the work of the cut, or end with the others.
    return take_in_whole(promising, failure);
  }

  bool take_in_whole(std::span<const search::WayRound> ways, const Failure& failure) {
    if (ways.empty()) return false;
    for (const search::WayRound& way : ways) taken_.emplace(way.form, way.likeness);
    search::Taken taken = search::take(ways, current_, options_);
    if (!taken.changes_anything()) return false;
    const fs::path next = next_file();
    onnx::write(*taken.repaired.model, next);
    std::optional<Proof> proof;
    if (request_.prove)
      proof = trtmend::verify::prove_edits(current_, *taken.repaired.model, next,
                                           {options_.premises, request_.inputs, request_.python});
    const bool is_sound = !proof || proof->status != Proof::Status::Failed;
    for (size_t i = 0; i < ways.size(); ++i) {
      if (taken.uses[i].nodes.empty()) continue;
      BuildResult::Attempt& attempt = record(ways[i], failure);
      attempt.nodes = std::move(taken.uses[i].nodes);
      attempt.notes = std::move(taken.uses[i].notes);
      if (!is_sound) attempt.setback = "the model then computes something else";
    }
    result_.attempts.back().proof = proof;
    if (is_sound) current_ = next;
    return is_sound;
  }

  BuildResult::Attempt& record(const search::WayRound& way, const Failure& failure) {
    return result_.attempts.emplace_back(
        BuildResult::Attempt{failure.text(), way.guilty, way.op, std::string(way.form->summary)});
  }

  fs::path next_file() { return scratch_.path() / fmt::format("step{}.onnx", ++steps_); }

  BuildResult result_;
  BuildRequest& request_;
  std::unique_ptr<ir::Model> source_;
  onnx::Output output_;
  Workshop shop_;
  repair::Options options_;
  TemporaryFolder scratch_;
  std::optional<TemporaryFolder> engine_folder_;
  fs::path current_;
  int steps_ = 0;
  std::set<std::pair<const forms::Form*, std::string>> taken_;
};

}  // namespace

bool BuildResult::blocks() const {
  return !built || std::ranges::any_of(fixed.findings, [](const diag::Finding& finding) {
    return finding.blocks() && finding.severity == diag::Severity::WrongResult;
  });
}

BuildResult build(const BuildRequest& request) { return Campaign(request).run(); }

}  // namespace trtmend::api
