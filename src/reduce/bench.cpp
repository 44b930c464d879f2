#include "reduce/bench.h"

#include "onnx/read.h"
#include "onnx/write.h"
#include "profile/spelling.h"
#include "support/error.h"

namespace trtmend::reduce {
namespace {

/// For the inputs that the builder takes a range for.
std::vector<std::string> flags_for(const analysis::Facts& facts) {
  const auto& entries = facts.premises().profile.inputs;
  profile::Ranges ranges;
  for (const profile::Input& input : profile::inputs_of(facts)) {
    const auto entry = entries.find(input.name());
    if (entry != entries.end() && input.needs_profile() && entry->second.holds_values == input.is_shape_tensor)
      ranges.push_back({entry->first, entry->second.points});
  }
  if (ranges.empty()) return {};
  const auto [min, opt, max] = profile::shape_flags(ranges, target::Target::newest());
  return {"--minShapes=" + min, "--optShapes=" + opt, "--maxShapes=" + max};
}

}  // namespace

std::vector<ir::Node*> Specimen::nodes() const {
  std::vector<ir::Node*> all;
  ir::walk(model->graph, [&](ir::Node& node) { all.push_back(&node); });
  return all;
}

Bench::Bench(const runner::TensorRt& builder, Limits limits, std::function<void(const Specimen&, int)> progress)
    : builder_(builder), limits_(limits), progress_(std::move(progress)) {
  if (limits.jobs < 1 || limits.builds < 1) fail("--jobs and --budget must be at least 1");
}

Specimen Bench::stage(ir::Model& model, ir::Graph& graph, analysis::Premises premises) {
  Specimen specimen{.file = scratch_.path() / std::to_string(++staged_) / "model.onnx"};
  fs::create_directory(specimen.file.parent_path());
  onnx::write(model, graph, specimen.file);
  specimen.model = onnx::read(specimen.file);
  specimen.facts = std::make_unique<analysis::Facts>(*specimen.model, std::move(premises));
  specimen.shape_flags = flags_for(*specimen.facts);
  return specimen;
}

Specimen Bench::stage_control() {
  const auto model = onnx::read_text(
      R"(<ir_version: 7, opset_import: ["": 13]> control (float[1, 8] x) => (float[1, 8] y) { y = Neg(x) })");
  return stage(*model, model->graph, {});
}

void Bench::discard(const Specimen& specimen) { fs::remove_all(specimen.file.parent_path()); }

void Bench::build(std::span<Specimen> specimens, const fs::path& engine) {
  if (builds_ + std::ssize(specimens) > limits_.builds) throw BudgetSpent{};
  std::vector<std::unique_ptr<runner::Job>> jobs;
  for (const Specimen& specimen : specimens)
    jobs.push_back(builder_.start(specimen.file, specimen.shape_flags, engine));
  for (size_t i = 0; i < jobs.size(); ++i) {
    specimens[i].ending = builder_.finish(*jobs[i]);
    progress_(specimens[i], ++builds_);
  }
}

}  // namespace trtmend::reduce
