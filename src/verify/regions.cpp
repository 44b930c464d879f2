// Proof by region. A value keeps its name through every rewrite, so the names that both models have are the
// places where they can be cut apart: each changed region reads the original's values, and must give the
// original's.

#include <algorithm>
#include <unordered_map>

#include "profile/legal_sizes.h"
#include "rewrite/extract.h"
#include "verify/trial.h"

namespace trtmend::verify {
namespace {

using runner::Arrays;
using ValuesByName = std::unordered_map<std::string_view, ir::Value*>;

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

bool has_changed(const ir::Node& node) {
  return node.edited || node.derived_from != nullptr ||
         std::ranges::any_of(node.bodies(), [](const ir::Graph* body) {
           return std::ranges::any_of(body->nodes, [](const ir::Node* inner) { return has_changed(*inner); });
         });
}

/// The values of the original at which the regions are cut, for one run of it.
class CutValues {
 public:
  CutValues(ir::Model& original, const analysis::Facts& facts, std::vector<ir::Value*> cuts,
            const Options& options, const fs::path& scratch)
      : facts_(facts),
        cuts_(std::move(cuts)),
        probe_(rewrite::extract(original, facts, cuts_)),
        worker_(options.python) {
    worker_.ask_to_load(runnable_file(original, *probe_.graph, {}, scratch));
    try {
      worker_.answer();
    } catch (const runner::RunFailed&) {
      runs_ = false;
    }
  }

  bool runs() const { return runs_; }

  Arrays computed_from(const Arrays& inputs) {
    Arrays fed;
    for (const ir::Value* input : probe_.cuts)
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

  Arrays made_up(sym::Assignment sizes, Filling filling) const {
    constexpr int64_t kAnySize = 3;
    sizes.resize(facts_.scope().symbol_count());
    for (int symbol = facts_.input_symbol_count(); symbol < std::ssize(sizes); ++symbol) {
      if (!facts_.source(symbol).is_element) sizes[symbol] = kAnySize;
    }
    Arrays by_name;
    for (const ir::Value* cut : cuts_)
      by_name.emplace(cut->name, make_input(*cut, facts_, sizes, filling, by_name.size()));
    return by_name;
  }

 private:
  const analysis::Facts& facts_;
  std::vector<ir::Value*> cuts_;
  rewrite::Extract probe_;
  runner::OrtWorker worker_;
  bool runs_ = true;
};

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

Proof prove_regions(ir::Model& original, const analysis::Facts& facts, ir::Model& edited,
                    const Options& options) {
  const ValuesByName before = named_values(original);
  const ValuesByName after = named_values(edited);
  const analysis::Facts edited_facts(edited, options.premises);
  const auto is_shared = [&](const ir::Value& value) {
    const auto old_value = before.find(value.name);
    const auto new_value = after.find(value.name);
    return value.name_is_fixed && old_value != before.end() && new_value != after.end() &&
           facts[*old_value->second].container == ir::Container::Tensor &&
           facts[*old_value->second].type == edited_facts[*new_value->second].type;
  };
  const auto is_cut = [&](const ir::Value& value) {
    return is_shared(value) && facts[*before.at(value.name)].level > analysis::Level::Constant;
  };

  std::vector<ir::Value*> old_outputs, new_outputs;
  for (const ir::Node* node : edited.graph.nodes) {
    for (ir::Value* output : node->outputs) {
      if (output == nullptr || !has_changed(*node)) continue;
      if (output->is_output && !is_shared(*output)) return {.reason = "the outputs have changed"};
      if (!is_shared(*output)) continue;
      new_outputs.push_back(output);
      old_outputs.push_back(before.at(output->name));
    }
  }
  if (old_outputs.empty()) return {.reason = "no region can be compared"};
  const rewrite::Extract old_part = rewrite::extract(original, facts, old_outputs, is_cut);
  const rewrite::Extract new_part = rewrite::extract(edited, edited_facts, new_outputs, is_cut);
  name_ports(original, old_part, old_outputs);
  name_ports(edited, new_part, new_outputs);
  std::vector<ir::Value*> cuts = old_part.cuts;
  for (const ir::Value* cut : new_part.cuts) {
    if (!is_shared(*cut)) return {.reason = "the inputs have changed"};
    if (std::ranges::count(cuts, before.at(cut->name)) == 0) cuts.push_back(before.at(cut->name));
  }

  const TemporaryFolder scratch;
  CutValues values(original, facts, cuts, options, scratch.path() / "probe.onnx");
  Arrays latest;
  Trial trial{.original = runnable_file(original, *old_part.graph, {}, scratch.path() / "original.onnx"),
              .candidate = runnable_file(edited, *new_part.graph, {}, scratch.path() / "candidate.onnx"),
              .adapt = [&](const Arrays&) { return only(latest, new_part); }};
  if (values.runs()) {
    for (const Sample& sample : samples_for(facts, options)) {
      trial.samples.emplace_back([&, sample](Filling filling) {
        const auto inputs = sample(filling);
        return inputs ? std::optional(only(latest = values.computed_from(*inputs), old_part)) : std::nullopt;
      });
    }
  } else {
    for (const sym::Assignment& sizes : profile::sample_sizes(facts)) {
      trial.samples.emplace_back(
          [&, sizes](Filling filling) { return only(latest = values.made_up(sizes, filling), old_part); });
    }
  }
  Proof proof = run(trial, options);
  proof.by_region = true;
  return proof;
}

}  // namespace trtmend::verify
