#include "verify/pair.h"

#include <algorithm>
#include <set>
#include <utility>

#include "profile/legal_sizes.h"
#include "rewrite/extract.h"

namespace trtmend::verify {
namespace {

using runner::Arrays;

ValuesByName named_values(const ir::Model& model) {
  ValuesByName values;
  for (ir::Value* input : model.inputs()) values[input->name] = input;
  for (const ir::Node* node : model.graph.nodes) {
    for (ir::Value* output : node->outputs) {
      if (output != nullptr && output->name_is_fixed) values[output->name] = output;
    }
  }
  return values;
}

/// Runs the original as far as the cuts.
class Probe {
 public:
  /// Throws RunFailed.
  Probe(ir::Model& original, const analysis::Facts& facts, const std::vector<ir::Value*>& cuts,
        const Options& options, const fs::path& scratch)
      : cuts_(cuts), part_(rewrite::extract(original, facts, cuts)), worker_(options.python) {
    worker_.ask_to_load(runnable_file(original, *part_.graph, {}, scratch));
    worker_.answer();
  }

  Arrays values_at_cuts(const Arrays& inputs) {
    Arrays fed;
    for (const ir::Value* input : part_.cuts)
      fed.emplace(fmt::format("in{}", fed.size()), inputs.find(input->name)->second);
    worker_.ask_to_run(fed);
    try {
      Arrays outputs = worker_.answer();
      Arrays by_name;
      for (size_t i = 0; i < cuts_.size(); ++i)
        by_name.emplace(cuts_[i]->name, std::move(outputs[fmt::format("out{}", i)]));
      return by_name;
    } catch (const runner::RunFailed& error) {
      decline("the original model does not run: {}", error.what());
    }
  }

 private:
  const std::vector<ir::Value*>& cuts_;
  rewrite::Extract part_;
  runner::OrtWorker worker_;
};

Arrays made_up(const std::vector<ir::Value*>& cuts, const analysis::Facts& facts, sym::Assignment sizes,
               Filling filling) {
  constexpr int64_t kAnySize = 3;
  sizes.resize(facts.scope().symbol_count());
  for (int symbol = facts.input_symbol_count(); symbol < std::ssize(sizes); ++symbol) {
    if (!facts.source(symbol).is_element) sizes[symbol] = kAnySize;
  }
  Arrays by_name;
  for (const ir::Value* cut : cuts)
    by_name.emplace(cut->name, make_input(*cut, facts, sizes, filling, by_name.size()));
  return by_name;
}

/// Gives an extract's inputs and outputs the names of the values that they stand for.
void name_ports(ir::Model& model, const rewrite::Extract& part, std::span<ir::Value* const> outputs) {
  for (size_t i = 0; i < part.cuts.size(); ++i) part.graph->inputs[i].value->name = part.cuts[i]->name;
  for (size_t i = 0; i < outputs.size(); ++i)
    part.graph->outputs[i].value->name = model.keep(fmt::format("{} (of its region)", outputs[i]->name));
}

Arrays only(const Arrays& arrays, const rewrite::Extract& part) {
  Arrays kept;
  for (const ir::Value* cut : part.cuts) {
    const auto found = arrays.find(cut->name);
    if (found != arrays.end()) kept.insert(*found);
  }
  return kept;
}

}  // namespace

Pair::Pair(ir::Model& original, const analysis::Facts& facts, ir::Model& edited, const Options& options)
    : original_(original),
      edited_(edited),
      facts_(facts),
      edited_facts_(edited, options.premises),
      options_(options),
      before_(named_values(original)),
      after_(named_values(edited)) {}

bool Pair::is_shared(const ir::Value& value) const {
  const auto old_value = before_.find(value.name);
  const auto new_value = after_.find(value.name);
  return value.name_is_fixed && old_value != before_.end() && new_value != after_.end() &&
         facts_[*old_value->second].container == ir::Container::Tensor &&
         are_alike(*old_value->second, *new_value->second);
}

Proof Pair::compare(const IsCut& is_cut, Obstacle obstacle, Tolerance tolerance) {
  if (old_outputs_.empty()) return {.reason = "no region can be compared"};
  const rewrite::Extract old_part = rewrite::extract(original_, facts_, old_outputs_, is_cut);
  const rewrite::Extract new_part = rewrite::extract(edited_, edited_facts_, new_outputs_, is_cut);
  name_ports(original_, old_part, old_outputs_);
  name_ports(edited_, new_part, new_outputs_);
  std::vector<ir::Value*> cuts = old_part.cuts;
  for (const ir::Value* cut : new_part.cuts) {
    if (!is_shared(*cut)) return {.reason = "the inputs have changed"};
    if (std::ranges::count(cuts, before_.at(cut->name)) == 0) cuts.push_back(before_.at(cut->name));
  }

  const TemporaryFolder scratch;
  std::optional<Probe> probe;
  try {
    if (obstacle != Obstacle::TooLarge)
      probe.emplace(original_, facts_, cuts, options_, scratch.path() / "probe.onnx");
  } catch (const runner::RunFailed&) {  // Made-up values will do.
  }
  Arrays latest;
  Trial trial{.original = runnable_file(original_, *old_part.graph, {}, scratch.path() / "original.onnx"),
              .candidate = runnable_file(edited_, *new_part.graph, {}, scratch.path() / "candidate.onnx"),
              .adapt = [&](const Arrays&) { return only(latest, new_part); },
              .tolerance = tolerance};
  if (probe) {
    for (const Sample& sample : samples_for(facts_, options_)) {
      trial.samples.emplace_back([&, sample](Filling filling) {
        const auto inputs = sample(filling);
        return inputs ? std::optional(only(latest = probe->values_at_cuts(*inputs), old_part)) : std::nullopt;
      });
    }
  } else {
    for (const sym::Assignment& sizes : profile::sample_sizes(facts_)) {
      trial.samples.emplace_back([&, sizes](Filling filling) {
        return only(latest = made_up(cuts, facts_, sizes, filling), old_part);
      });
    }
  }
  Proof proof = run(trial, options_);
  proof.by_region = proof.status != Proof::Status::Impossible;
  return proof;
}

bool Pair::the_rest_agrees() {
  std::set<std::string_view> compared;
  for (const ir::Value* value : std::exchange(old_outputs_, {})) compared.insert(value->name);
  new_outputs_.clear();
  const auto is_cut = [&](const ir::Value& value) { return is_shared(value) && compared.contains(value.name); };
  for (const ir::Port& output : original_.graph.outputs) {
    if (!is_shared(*output.value)) return false;
    if (!is_cut(*output.value)) add(output.value, after(*output.value));
  }
  return old_outputs_.empty() || compare(is_cut).status == Proof::Status::Passed;
}

}  // namespace trtmend::verify
