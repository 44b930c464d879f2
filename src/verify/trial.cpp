#include "verify/trial.h"

#include <fmt/ranges.h>

#include "onnx/write.h"
#include "profile/legal_sizes.h"
#include "support/text.h"
#include "verify/exact_products.h"

namespace trtmend::verify {
namespace {

using runner::Arrays;
using runner::OrtWorker;
using runner::RunFailed;
using Status = Proof::Status;

std::string describe_shapes(const Arrays& inputs) {
  std::vector<std::string> shapes;
  for (const auto& [name, array] : inputs)
    shapes.push_back(fmt::format("{}:{}", name, fmt::join(array.dims, "x")));
  return fmt::format("{}", fmt::join(shapes, ","));
}

Arrays read_inputs(const fs::path& npz, const ir::Model& model, const Options& options) {
  OrtWorker reader(options.python);
  reader.ask_to_read(npz);
  Arrays stored;
  try {
    stored = reader.answer();
  } catch (const RunFailed& error) {
    fail("cannot read the inputs in {}: {}", code(npz.string()), error.what());
  }
  Arrays inputs;
  for (const ir::Value* input : model.inputs()) {
    const auto found = stored.find(input->name);
    if (found == stored.end()) fail("{} has no array for the input {}", code(npz.string()), code(input->name));
    if (found->second.type != input->declared->type) {
      fail("{} in {} is {}, but the model takes {}", code(input->name), code(npz.string()),
           name(found->second.type), name(input->declared->type));
    }
    inputs.insert(stored.extract(found));
  }
  return inputs;
}

/// Moves each float32 by about a millionth of itself. Equal ones stay equal.
Arrays nudged(Arrays inputs) {
  for (auto& [name, array] : inputs) {
    if (array.type != ir::Type::Float) continue;
    std::vector<double> values = array.view().doubles();
    for (double& value : values) value *= 1 + (static_cast<double>(std::hash<double>()(value) % 9) - 4) * 1e-6;
    array.bytes = ir::encode(array.type, values);
  }
  return inputs;
}

/// One side's answer.
struct Outcome {
  Arrays outputs;
  std::optional<RunFailed> failure;
};

Outcome outcome_of(OrtWorker& worker) {
  Outcome outcome;
  try {
    outcome.outputs = worker.answer();
  } catch (const RunFailed& error) {
    outcome.failure = error;
  }
  return outcome;
}

class Runs {
 public:
  Runs(const Trial& trial, const Options& options)
      : trial_(trial), options_(options), original_(options.python, 2), candidate_(options.python, 2) {}

  Proof run() {
    original_.ask_to_load(trial_.original);
    candidate_.ask_to_load(trial_.candidate);
    if (!both_ran(outcome_of(original_), outcome_of(candidate_), "load")) return proof_;
    proof_.engine = original_.engine() == candidate_.engine()
                        ? original_.engine()
                        : original_.engine() + " and " + candidate_.engine();
    for (const Sample& sample : trial_.samples) {
      try_sample(sample);
      if (proof_.status == Status::Failed || proof_.machine_gave_out) break;
    }
    if (proof_.status == Status::Passed) proof_.reason.clear();
    proof_.within_noise = trial_.tolerance.allows_noise;
    return proof_;
  }

 private:
  bool both_ran(const Outcome& expected, const Outcome& actual, std::string_view what) {
    if (!expected.failure && !actual.failure) return true;
    const RunFailed& failure = expected.failure ? *expected.failure : *actual.failure;
    proof_.machine_gave_out = failure.fault == RunFailed::Fault::Machine;
    proof_.reason = proof_.machine_gave_out
                        ? failure.what()
                        : fmt::format("the {} model does not {}: {}", expected.failure ? "original" : "new",
                                      what, failure.what());
    if (!expected.failure && !proof_.machine_gave_out) proof_.status = Status::Failed;
    return false;
  }

  void try_sample(const Sample& sample) {
    for (auto filling = first_filling_; filling <= Filling::Zeros && !proof_.machine_gave_out;
         filling = static_cast<Filling>(static_cast<int>(filling) + 1)) {
      std::optional<Arrays> inputs;
      try {
        inputs = sample(filling);
      } catch (const Declined& reason) {
        proof_.reason = reason.what();
      }
      if (inputs && try_inputs(*inputs)) {
        first_filling_ = filling;
        return;
      }
    }
  }

  /// Returns whether the inputs settled anything.
  bool try_inputs(const Arrays& inputs) {
    original_.ask_to_run(inputs);
    candidate_.ask_to_run(trial_.adapt ? trial_.adapt(inputs) : inputs);
    const Outcome expected = outcome_of(original_);
    const Outcome actual = outcome_of(candidate_);
    const std::string shapes = describe_shapes(inputs);
    if (!both_ran(expected, actual, "run at " + shapes)) return proof_.status == Status::Failed;
    Comparison comparison = trial_.tolerance.allows_noise
                                ? compare_within_noise(expected.outputs, actual.outputs)
                                : compare(expected.outputs, actual.outputs, trial_.tolerance.share);
    if (!comparison.mismatch.empty()) comparison = second_opinion(inputs, actual.outputs).value_or(comparison);
    if (comparison.exceeds_bound) {
      proof_.reason = "every input that was tried gives a size past the assumed bound";
      return false;
    }
    if (!comparison.mismatch.empty() && trial_.excuses_rounding && is_unsteady(inputs, expected.outputs)) {
      proof_.reason = "the original's own outputs change with the last bits of its inputs";
      return false;
    }
    if (!comparison.mismatch.empty()) {
      proof_.status = Status::Failed;
      proof_.reason = fmt::format("{}, at {}", comparison.mismatch, shapes);
      return true;
    }
    if (trial_.on_agreement) trial_.on_agreement();
    if (comparison.elements == 0) {
      proof_.reason =
          "every output was empty or not finite, which proves nothing; give real inputs with --inputs";
      return trial_.accepts_empty;
    }
    if (proof_.shapes.empty()) proof_.empty_outputs = comparison.empty_outputs;
    std::erase_if(proof_.empty_outputs,
                  [&](const auto& name) { return !comparison.empty_outputs.contains(name); });
    proof_.status = Status::Passed;
    proof_.shapes.push_back(shapes);
    proof_.largest_difference = std::max(proof_.largest_difference, comparison.largest_difference);
    return true;
  }

  bool is_unsteady(const Arrays& inputs, const Arrays& outputs) {
    original_.ask_to_run(nudged(inputs));
    const Outcome again = outcome_of(original_);
    return !again.failure && !compare(outputs, again.outputs, trial_.tolerance.share).mismatch.empty();
  }

  /// Where ONNX Runtime departs from the specification, a correct rewrite agrees with the specification.
  std::optional<Comparison> second_opinion(const Arrays& inputs, const Arrays& actual) {
    if (!trial_.may_ask_reference) return std::nullopt;
    OrtWorker reference(options_.python);
    reference.ask_to_load(trial_.original, OrtWorker::Engine::Reference);
    if (outcome_of(reference).failure) return std::nullopt;
    reference.ask_to_run(inputs);
    const Outcome expected = outcome_of(reference);
    const Comparison comparison = compare(expected.outputs, actual, trial_.tolerance.share);
    if (expected.failure || !comparison.mismatch.empty()) return std::nullopt;
    proof_.engine = reference.engine() + " and " + candidate_.engine();
    return comparison;
  }

  const Trial& trial_;
  const Options& options_;
  OrtWorker original_, candidate_;
  Proof proof_;
  Filling first_filling_ = Filling::Varied;
};

}  // namespace

fs::path runnable_file(ir::Model& model, ir::Graph& graph, const std::optional<fs::path>& existing,
                       const fs::path& scratch) {
  std::vector<ir::Node*> unseeded;
  ir::walk(graph, [&](ir::Node& node) {
    if (ir::is_random(node.op) && !node.has("seed")) unseeded.push_back(&node);
  });
  const ExactProducts exact(model, graph);
  if (existing && unseeded.empty() && !exact.changed_anything() &&
      lower_case(existing->extension().string()) != ".onnxtxt")
    return *existing;
  for (ir::Node* node : unseeded) {
    node->set("seed", 1.0F);
    node->edited = true;
  }
  onnx::write(model, graph, scratch);
  for (ir::Node* node : unseeded) node->erase("seed");
  return scratch;
}

std::vector<Sample> samples_for(const analysis::Facts& facts, const Options& options) {
  std::vector<Sample> samples;
  for (const fs::path& npz : options.inputs) {
    samples.emplace_back([inputs = read_inputs(npz, facts.model(), options)](Filling filling) {
      return filling == Filling::Varied ? std::optional(inputs) : std::nullopt;
    });
  }
  if (!samples.empty()) return samples;
  std::vector<sym::Assignment> all_sizes = profile::sample_sizes(facts);
  // With one shape there is still other data to try.
  if (all_sizes.size() == 1) all_sizes.push_back(all_sizes.front());
  for (const sym::Assignment& sizes : all_sizes) {
    samples.emplace_back([&facts, sizes, seed = samples.size() << 32](Filling filling) {
      Arrays inputs;
      for (const ir::Value* input : facts.model().inputs())
        inputs.emplace(input->name, make_input(*input, facts, sizes, filling, seed + inputs.size()));
      return inputs;
    });
  }
  return samples;
}

Proof run(const Trial& trial, const Options& options) { return Runs(trial, options).run(); }

}  // namespace trtmend::verify
