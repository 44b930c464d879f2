#include "verify/steering.h"

#include <algorithm>

#include "onnx/read.h"
#include "rewrite/builder.h"

namespace trtmend::verify {
namespace {

using ir::Op;
using ir::Type;
using rewrite::Val;

constexpr std::string_view kControls = "trtmend.steering";
constexpr int64_t kAny = int64_t{1} << 30;

struct HardCase {
  std::string_view name;
  /// How many of a mask's hits stay; how many of its first places become hits; whether scores are rounded.
  std::array<int64_t, 3> controls;
  bool needs_scores = false;
};
constexpr HardCase kHardCases[] = {
    {"none", {0, 0, 0}}, {"one", {1, 1, 0}}, {"all", {kAny, kAny, 0}}, {"ties", {kAny, 0, 1}, true}};

std::vector<Op> selecting_ops(const ir::Model& model) {
  std::vector<Op> ops;
  ir::walk(model.graph, [&](const ir::Node& node) {
    if (node.op == Op::NonZero || node.op == Op::Compress || node.op == Op::NonMaxSuppression ||
        !node.bodies().empty())
      ops.push_back(node.op);
  });
  return ops;
}

ir::Value* named(const ir::Model& model, std::string_view name) {
  for (const ir::Node* node : model.graph.nodes) {
    for (ir::Value* output : node->outputs) {
      if (output != nullptr && output->name == name) return output;
    }
  }
  const std::vector<ir::Value*> inputs = model.inputs();
  const auto input = std::ranges::find(inputs, name, &ir::Value::name);
  return input != inputs.end() ? *input : nullptr;
}

/// The values to steer, by name: true for scores, false for a mask.
class Handles : public std::map<std::string_view, bool> {
 public:
  Handles(const analysis::Facts& facts, const ir::Model& candidate) : facts_(facts), candidate_(candidate) {
    ir::walk(facts.model().graph, [&](const ir::Node& node) {
      if (node.op == Op::NonZero || node.op == Op::Compress) take(*node.inputs.back(), false);
      if (node.op == Op::NonMaxSuppression) find_scores(*node.input(1));
    });
  }

 private:
  bool take(const ir::Value& value, bool is_scores) {
    const analysis::Fact& fact = facts_[value];
    const bool fits = fact.shape && !fact.shape_depends_on_data() && fact.level == analysis::Level::Data &&
                      value.graph == &facts_.model().graph && named(candidate_, value.name) != nullptr;
    if (fits) emplace(value.name, is_scores);
    return fits;
  }

  /// They may have been through a selection already.
  void find_scores(const ir::Value& value) {
    using enum Op;
    constexpr Op kMoves[] = {Cast,  Concat,  Gather, GatherND,  Identity, Reshape,
                             Slice, Squeeze, TopK,   Transpose, Unsqueeze};
    const ir::Node* producer = value.producer;
    if (!seen_.insert(&value).second || take(value, true) || producer == nullptr ||
        std::ranges::count(kMoves, producer->op) == 0)
      return;
    for (const ir::Value* input :
         std::span(producer->inputs).first(producer->op == Concat ? producer->inputs.size() : 1))
      find_scores(*input);
  }

  const analysis::Facts& facts_;
  const ir::Model& candidate_;
  std::set<const ir::Value*> seen_;
};

Val steered(Val x, bool is_scores, Val controls) {
  rewrite::Builder& b = x.builder();
  const auto control = [&](int index) { return b.cast(b.pick(controls, 0, index), Type::Float); };
  const auto running_count = [&](Val flags) {
    const Val sums = b.op(Op::CumSum, {b.reshape(flags, {-1}), b.scalar(Type::Int64, 0)});
    return b.op(Op::Reshape, {sums, b.op(Op::Shape, {x})});
  };
  Val y = b.cast(x, Type::Float);
  const Val place = running_count(b.op(Op::Expand, {b.scalar(Type::Float, 1), b.op(Op::Shape, {x})}));
  if (is_scores) {
    // A few levels, however narrow the range of the scores.
    const Val step = b.op(Op::ReduceMax, {b.op(Op::Abs, {y})}, {{"keepdims", 0}}) / 8 + 1e-30;
    y = where(control(2) > 0, b.op(Op::Ceil, {y / step}) * step, where(place > control(1), y, y + 1));
    return b.cast(where(place > control(0), -1e4, y), x.type());
  }
  y = where(place > control(1), y, 1);
  return b.cast(where(running_count(b.cast(b.op(Op::Abs, {y}) > 0, Type::Float)) > control(0), 0, y), x.type());
}

fs::path steer(ir::Model& model, const Handles& handles, const Options& options, const fs::path& scratch) {
  // The first that has CumSum.
  constexpr int kOldestOpset = 11;
  if (model.opset < kOldestOpset) decline("the opset is too old");
  ir::Value& controls = model.new_value(kControls, &model.graph);
  controls.name_is_fixed = true;
  controls.declared =
      &model.keep(ir::Declaration{.type = Type::Int64, .shape = std::vector<ir::DeclaredDim>{{3}}});
  model.graph.inputs.push_back({&controls, controls.declared});
  analysis::Facts facts(model, options.premises);
  rewrite::Builder b(model, facts, nullptr, {});
  for (const auto& [name, is_scores] : handles) {
    ir::Value* value = named(model, name);
    const Val result = steered(b(value), is_scores, b(&controls));
    for (const ir::Use use : value->uses) b.set_input(*use.node, use.index, result);
  }
  rewrite::Rewriter rewriter(model);
  rewriter.add(b.finish());
  rewriter.commit();
  return runnable_file(model, model.graph, {}, scratch);
}

}  // namespace

void try_hard_cases(const Trial& usual, const Options& options, Proof& proof) try {
  const auto original = onnx::read(usual.original);
  const auto candidate = onnx::read(usual.candidate);
  if (selecting_ops(*original) == selecting_ops(*candidate) || usual.samples.empty()) return;
  const analysis::Facts facts(*original, options.premises);
  const Handles handles(facts, *candidate);
  if (handles.empty()) return;
  const bool has_scores = std::ranges::any_of(handles, [](const auto& handle) { return handle.second; });

  const TemporaryFolder scratch;
  std::string_view current;
  Trial trial{.original = steer(*original, handles, options, scratch.path() / "original.onnx"),
              .candidate = steer(*candidate, handles, options, scratch.path() / "candidate.onnx"),
              .adapt =
                  [&](const runner::Arrays& inputs) {
                    runner::Arrays adapted = usual.adapt(inputs);
                    adapted.insert(*inputs.find(kControls));
                    return adapted;
                  },
              .excuses_rounding = true,
              .accepts_empty = true,
              .on_agreement = [&] { proof.hard_cases.emplace_back(current); }};
  for (const HardCase& each : kHardCases) {
    if (each.needs_scores && !has_scores) continue;
    // The second sample is the first with room for many.
    trial.samples.emplace_back([&, &sample = usual.samples[usual.samples.size() > 1 ? 1 : 0]](Filling filling) {
      std::optional<runner::Arrays> inputs = filling <= Filling::Positive ? sample(filling) : std::nullopt;
      if (inputs)
        inputs->emplace(kControls, runner::Array{Type::Int64, {3}, ir::encode(Type::Int64, each.controls)});
      current = each.name;
      return inputs;
    });
  }
  const Proof hard = run(trial, options);
  if (hard.status == Proof::Status::Impossible) return;
  if (proof.status == Proof::Status::Impossible) {
    proof.shapes = hard.shapes;
    proof.empty_outputs = hard.empty_outputs;
  }
  proof.status = hard.status;
  proof.fails_hard_case = hard.status == Proof::Status::Failed;
  proof.reason = proof.fails_hard_case
                     ? fmt::format("{}, with the selections steered to \"{}\"", hard.reason, current)
                     : "";
  proof.largest_difference = std::max(proof.largest_difference, hard.largest_difference);
  std::erase_if(proof.empty_outputs,
                [&](const std::string& name) { return !hard.empty_outputs.contains(name); });
} catch (const Declined&) {  // The usual runs stand.
}

}  // namespace trtmend::verify
