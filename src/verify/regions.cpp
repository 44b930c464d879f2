// Proof by region. A value keeps its name through every rewrite, so the names that both models have are the
// places where they can be cut apart: each changed region reads the original's values, and must give the
// original's.

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "profile/legal_sizes.h"
#include "rewrite/extract.h"
#include "support/text.h"
#include "verify/trial.h"

namespace trtmend::verify {
namespace {

using runner::Arrays;
using IsCut = std::function<bool(const ir::Value&)>;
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

/// Two models, and the values that they share.
class Pair {
 public:
  Pair(ir::Model& original, const analysis::Facts& facts, ir::Model& edited, const Options& options)
      : original_(original),
        edited_(edited),
        facts_(facts),
        edited_facts_(edited, options.premises),
        options_(options),
        before_(named_values(original)),
        after_(named_values(edited)) {}

  bool is_shared(const ir::Value& value) const {
    const auto old_value = before_.find(value.name);
    const auto new_value = after_.find(value.name);
    return value.name_is_fixed && old_value != before_.end() && new_value != after_.end() &&
           facts_[*old_value->second].container == ir::Container::Tensor &&
           are_alike(*old_value->second, *new_value->second);
  }
  bool are_alike(const ir::Value& old_value, const ir::Value& new_value) const {
    return facts_[old_value].type == edited_facts_[new_value].type;
  }
  // Of a shared value.
  ir::Value* before(const ir::Value& value) const { return before_.at(value.name); }
  ir::Value* after(const ir::Value& value) const { return after_.at(value.name); }

  void add(ir::Value* old_value, ir::Value* new_value) {
    old_outputs_.push_back(old_value);
    new_outputs_.push_back(new_value);
  }

  /// Compares the values that were added, each computed from the nearest cuts.
  Proof compare(const IsCut& is_cut, Obstacle obstacle = Obstacle::CannotRun, Tolerance tolerance = {}) {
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

  /// After `compare`: whether the models' outputs agree once both are given the same for the compared values.
  bool the_rest_agrees() {
    std::set<std::string_view> compared;
    for (const ir::Value* value : std::exchange(old_outputs_, {})) compared.insert(value->name);
    new_outputs_.clear();
    const auto is_cut = [&](const ir::Value& value) {
      return is_shared(value) && compared.contains(value.name);
    };
    for (const ir::Port& output : original_.graph.outputs) {
      if (!is_shared(*output.value)) return false;
      if (!is_cut(*output.value)) add(output.value, after(*output.value));
    }
    return old_outputs_.empty() || compare(is_cut).status == Proof::Status::Passed;
  }

 private:
  ir::Model& original_;
  ir::Model& edited_;
  const analysis::Facts& facts_;
  const analysis::Facts edited_facts_;
  const Options& options_;
  const ValuesByName before_, after_;
  std::vector<ir::Value*> old_outputs_, new_outputs_;
};

/// By value id: a node that fails on every input, if the value needs one that lies after the nearest cuts.
std::vector<const ir::Node*> broken_nodes_behind(const analysis::Facts& facts, const IsCut& is_cut) {
  std::set<const ir::Node*> broken;
  for (const analysis::Requirement& each : facts.requirements()) {
    if (each.always_runs && each.is_refuted()) broken.insert(each.node);
  }
  std::vector<const ir::Node*> behind(facts.model().value_count());
  if (broken.empty()) return behind;
  for (const ir::Node* node : facts.model().graph.nodes) {
    const ir::Node* culprit = broken.contains(node) ? node : nullptr;
    for (const ir::Value* input : ir::values_read(*node)) {
      if (behind[input->id] != nullptr && !is_cut(*input)) culprit = behind[input->id];
    }
    for (const ir::Value* output : node->outputs) {
      if (output != nullptr) behind[output->id] = culprit;
    }
  }
  return behind;
}

bool comes_from_plugin(const ir::Value& value) {
  return value.producer != nullptr && value.producer->op == ir::Op::Other;
}

bool is_same_plugin(const ir::Node& a, const ir::Node& b) {
  const auto name = [](const ir::Value* value) { return value != nullptr ? value->name : ""; };
  return a.op_type == b.op_type && a.inputs.size() == b.inputs.size() &&
         std::ranges::equal(a.outputs, b.outputs, {}, name, name) &&
         std::ranges::equal(a.attributes, b.attributes, {}, &ir::Attribute::source, &ir::Attribute::source);
}

}  // namespace

Proof prove_regions(ir::Model& original, const analysis::Facts& facts, ir::Model& edited,
                    const Options& options, Obstacle obstacle, Tolerance tolerance) {
  Pair pair(original, facts, edited, options);
  const auto is_cut = [&](const ir::Value& value) {
    return pair.is_shared(value) && facts[*pair.before(value)].level > analysis::Level::Constant;
  };
  const std::vector<const ir::Node*> broken_behind = broken_nodes_behind(facts, is_cut);
  const ir::Node* broken = nullptr;
  for (const ir::Node* node : edited.graph.nodes) {
    for (ir::Value* output : node->outputs) {
      if (output == nullptr || !has_changed(*node) || node->op == ir::Op::Other) continue;
      if (output->is_output && !pair.is_shared(*output)) return {.reason = "the outputs have changed"};
      if (!pair.is_shared(*output)) continue;
      const ir::Node* culprit = broken_behind[pair.before(*output)->id];
      if (culprit == nullptr) pair.add(pair.before(*output), output);
      if (broken == nullptr) broken = culprit;
    }
  }
  Proof proof = pair.compare(is_cut, obstacle, tolerance);
  if (obstacle == Obstacle::Differs && proof.status == Proof::Status::Passed && !pair.the_rest_agrees())
    return {};
  if (broken == nullptr || proof.status == Proof::Status::Failed) return proof;
  proof.by_region = true;
  proof.reason = fmt::format("the original cannot run at {}, so there is nothing to compare its repair with{}",
                             code(broken->label()),
                             proof.status == Proof::Status::Passed ? "; the other changed regions agree" : "");
  proof.status = Proof::Status::Impossible;
  return proof;
}

std::optional<Proof> prove_around_plugins(ir::Model& original, const analysis::Facts& facts,
                                          ir::Model& candidate, const Options& options) {
  if (std::ranges::count(original.graph.nodes, ir::Op::Other, &ir::Node::op) == 0) return std::nullopt;
  Pair pair(original, facts, candidate, options);
  const auto match = [&](ir::Value* old_value, ir::Value* new_value) {
    if (old_value == nullptr || new_value == nullptr) return old_value == new_value;
    if (comes_from_plugin(*old_value) || comes_from_plugin(*new_value))
      return old_value->name == new_value->name;
    pair.add(old_value, new_value);
    return pair.are_alike(*old_value, *new_value);
  };
  bool matches = std::ranges::equal(original.graph.outputs, candidate.graph.outputs, match, &ir::Port::value,
                                    &ir::Port::value);
  for (const ir::Node* node : original.graph.nodes) {
    if (node->op != ir::Op::Other || node->output() == nullptr) continue;
    const ir::Node* twin = pair.is_shared(*node->output()) ? pair.after(*node->output())->producer : nullptr;
    matches = matches && twin != nullptr && is_same_plugin(*node, *twin) &&
              std::ranges::equal(node->inputs, twin->inputs, match);
  }
  if (!matches)
    return Proof{.reason =
                     "ONNX Runtime cannot run plugins, and the two models differ in their plugins or outputs"};
  for (const ir::Node* node : original.graph.nodes) {
    for (const ir::Value* output : node->outputs) {
      if (output == nullptr || !comes_from_plugin(*output) || output->uses.empty() || facts[*output].shape)
        continue;
      return Proof{.reason = fmt::format(
                       "ONNX Runtime cannot run the plugin {}; say what it gives, as in --plugin {}=in0",
                       code(node->op_type), shell_word(node->op_type))};
    }
  }
  Proof proof = pair.compare(comes_from_plugin);
  if (proof.status == Proof::Status::Passed)
    proof.reason =
        "ONNX Runtime cannot run plugins: both models were given the same made-up results for them, and "
        "the plugins' inputs were compared along with the outputs";
  return proof;
}

}  // namespace trtmend::verify
