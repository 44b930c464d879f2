#include "verify/proof.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "onnx/read.h"
#include "verify/steering.h"

namespace trtmend::verify {
namespace {

using Status = Proof::Status;

/// For a candidate whose inputs changed type, or that needs fewer.
runner::Arrays adapt_inputs(const runner::Arrays& inputs, const ir::Model& candidate) {
  runner::Arrays adapted;
  for (const ir::Value* input : candidate.inputs()) {
    const auto found = inputs.find(input->name);
    if (found == inputs.end()) continue;
    runner::Array& array = adapted[found->first] = found->second;
    const ir::Type type = input->declared->type;
    if (type != array.type && ir::bits(type) != 0)
      array = {type, array.dims, ir::encode(type, found->second.view().doubles())};
  }
  return adapted;
}

bool rounds_to_codes(const ir::Node& node) {
  return node.op_type.find("Quantize") != std::string_view::npos || node.op_type.starts_with("QLinear");
}

/// Whether a repair took apart an op that rounds inside itself, where no region can be cut.
bool replaces_fused_rounding(const ir::Model& edited) {
  bool found = false;
  ir::walk(edited.graph, [&](const ir::Node& node) {
    const ir::Node& original = node.original();
    const bool rounds = (rounds_to_codes(original) && original.op != ir::Op::QuantizeLinear &&
                         original.op != ir::Op::DynamicQuantizeLinear) ||
                        original.op == ir::Op::MsQGemm ||
                        (original.op == ir::Op::MsMatMulNBits && original.has("accuracy_level"));
    found |= rounds && node.op != original.op;
  });
  return found;
}

/// Its output jumps where a value crosses a threshold, so a difference in rounding can grow into any size.
bool amplifies_rounding(const ir::Model& model) {
  bool found = false;
  ir::walk(model.graph, [&](const ir::Node& node) {
    using enum ir::Op;
    const bool ranks =
        node.op == TopK || node.op == ArgMax || node.op == ArgMin || node.op == NonMaxSuppression;
    found |= ranks || rounds_to_codes(node);
  });
  return found;
}

bool changes_random_ops(const ir::Model& edited) {
  bool found = false;
  ir::walk(edited.graph,
           [&](const ir::Node& node) { found |= ir::is_random(node.op) && node.derived_from != nullptr; });
  return found;
}

/// A copy in which every uniform draw is one number, and every normal draw what Box and Muller make of it.
fs::path with_draws_held(const fs::path& file, const fs::path& scratch) {
  constexpr float kUniform = 0.125F;
  const auto normal =
      static_cast<float>(std::sqrt(-2 * std::log(kUniform)) * std::cos(2 * std::numbers::pi * kUniform));
  const auto model = onnx::read(file);
  ir::walk(model->graph, [&](ir::Node& node) {
    if (node.op == ir::Op::RandomNormal || node.op == ir::Op::RandomNormalLike) {
      node.set("mean", node.real("mean", 0) + normal * node.real("scale", 1));
      node.set("scale", std::numeric_limits<float>::min());  // ONNX Runtime aborts at zero.
    } else if (node.op == ir::Op::RandomUniform || node.op == ir::Op::RandomUniformLike) {
      node.set("low", std::lerp(node.real("low", 0), node.real("high", 1), kUniform));
      node.set("high", node.real("low", 0));
    }
    node.edited |= ir::is_random(node.op);
  });
  return runnable_file(*model, model->graph, {}, scratch);
}

Proof prove_whole(ir::Model& original, const analysis::Facts& facts, ir::Model& candidate,
                  const fs::path& candidate_file, const Options& options, Tolerance tolerance = {}) {
  constexpr int kFewNodes = 200;
  const TemporaryFolder scratch;
  Trial trial{
      .original = runnable_file(original, original.graph, original.path, scratch.path() / "original.onnx"),
      .candidate = runnable_file(candidate, candidate.graph, candidate_file, scratch.path() / "candidate.onnx"),
      .samples = samples_for(facts, options),
      .adapt = [&](const runner::Arrays& inputs) { return adapt_inputs(inputs, candidate); },
      .tolerance = tolerance,
      .may_ask_reference = original.node_count() <= kFewNodes && original.source.size() < 1 << 20};
  ir::walk(original.graph,
           [&](const ir::Node& node) { trial.excuses_rounding |= node.op == ir::Op::NonMaxSuppression; });
  Proof proof = run(trial, options);
  if (proof.status != Status::Failed && !proof.engine.empty() && !proof.machine_gave_out)
    try_hard_cases(trial, options, proof);
  if (proof.status != Status::Impossible) return proof;
  return prove_around_plugins(original, facts, candidate, options).value_or(proof);
}

/// The outputs differ. That is no fault of the repair if it stays within rounding, which the model magnifies.
Proof prove_despite(const Proof& whole, ir::Model& original, const analysis::Facts& facts, ir::Model& edited,
                    const fs::path& written, const Options& options) {
  const auto by_region = [&](Tolerance tolerance) {
    Proof regions = prove_regions(original, facts, edited, options, Obstacle::Differs, tolerance);
    regions.reason = "the whole model magnifies rounding: " + whole.reason;
    return regions;
  };
  Proof proof = by_region({amplifies_rounding(original) ? kTolerance : kRoundingTolerance});
  if (proof.status != Status::Passed && replaces_fused_rounding(edited)) {
    proof = prove_whole(original, facts, edited, written, options, {.allows_noise = true});
    if (proof.status != Status::Passed) proof = by_region({.allows_noise = true});
  }
  return proof.status == Status::Passed ? proof : whole;
}

}  // namespace

Proof prove(const fs::path& original_file, const fs::path& candidate_file, const Options& options) {
  const auto original = onnx::read(original_file);
  const auto candidate = onnx::read(candidate_file);
  return prove_whole(*original, analysis::Facts(*original, options.premises), *candidate, candidate_file,
                     options);
}

Proof prove_edits(const fs::path& original_file, ir::Model& edited, const fs::path& written,
                  const Options& options) {
  const auto original = onnx::read(original_file);
  const analysis::Facts facts(*original, options.premises);
  Proof whole = prove_whole(*original, facts, edited, written, options);
  const bool only_values_differ = whole.status == Status::Failed && whole.reason.starts_with("the output");
  if (only_values_differ && changes_random_ops(edited)) {
    const TemporaryFolder scratch;
    Proof held = prove(with_draws_held(original_file, scratch.path() / "original.onnx"),
                       with_draws_held(written, scratch.path() / "candidate.onnx"), options);
    held.holds_draws = true;
    if (held.status == Status::Passed) return held;
  }
  if (only_values_differ && !whole.fails_hard_case)
    return prove_despite(whole, *original, facts, edited, written, options);
  if (whole.status != Status::Impossible) return whole;
  Proof regions = prove_regions(*original, facts, edited, options,
                                whole.machine_gave_out ? Obstacle::TooLarge : Obstacle::CannotRun);
  if (regions.status == Status::Impossible && !regions.by_region) return whole;
  if (regions.status == Status::Passed) regions.reason = whole.reason;
  return regions;
}

}  // namespace trtmend::verify
