#include <algorithm>

#include "forms/core/gate_activations.h"
#include "rules/core/layer_check.h"

namespace trtmend::rules {
namespace {

using forms::GateActivation;

enum : size_t { kLengths = 4, kHidden };

/// For GRU and RNN the parser gives the nth value to the nth activation, whether or not that takes one.
std::vector<GateActivation> as_parsed(const ir::Node& node, std::vector<GateActivation> activations) {
  if (node.op == Op::LSTM) return activations;
  const std::vector<float> alphas = node.reals("activation_alpha");
  const std::vector<float> betas = node.reals("activation_beta");
  for (size_t i = 0; i < activations.size(); ++i) {
    GateActivation& each = activations[i] = forms::gate_activation(activations[i].name);
    if (i < alphas.size() && (each.alpha || alphas[i] != 0)) each.alpha = alphas[i];
    if (i < betas.size() && (each.beta || betas[i] != 0)) each.beta = betas[i];
  }
  return activations;
}

void check_activations(LayerCheck& c) {
  const auto* names = c.node.get<std::vector<std::string_view>>("activations");
  if (names == nullptr) return;
  const std::vector<GateActivation> meant = forms::gate_activations(c.node);
  const std::vector<GateActivation> parsed =
      c.report.target.has(target::kGateParametersByPlace) ? as_parsed(c.node, meant) : meant;
  bool is_misread = false;
  for (size_t i = 0; i < meant.size(); ++i) {
    c.refuse_if((*names)[i] != meant[i].name || meant[i].name == "Affine", target::kGateActivationNames,
                fmt::format("cannot have the activation {}", code((*names)[i])));
    is_misread |= (meant[i].alpha && meant[i].alpha != parsed[i].alpha) ||
                  (meant[i].beta && meant[i].beta != parsed[i].beta);
  }
  const auto middle = parsed.begin() + std::ssize(parsed) / 2;
  if (c.node.text("direction", "") == "bidirectional" &&
      !std::equal(parsed.begin(), middle, middle, parsed.end()))
    return c.refuse_if(true, target::kSameActivationsBothWays, "needs the same activations in both directions");
  c.misread_if(is_misread, target::kGateParametersByPlace,
               "gives `activation_alpha` or `activation_beta` to the wrong activation",
               "ONNX lists values only for the activations that take one, and the parser expects one for each");
}

/// A fault in the closed builder. Any arithmetic between the two avoids it.
void check_widened_input(LayerCheck& c) {
  const ir::Node* source = c.node.input(0)->producer;
  while (source != nullptr && (source->op == Op::Identity || source->op == Op::Transpose))
    source = source->input(0)->producer;
  const bool is_widened = source != nullptr && source->op == Op::Cast &&
                          c.report.in(*source, 0).type == Type::Half &&
                          c.report.out(*source).type == Type::Float;
  if (!is_widened || !c.report.target.has(target::kWideningBreaksLoop) ||
      c.node.text("direction", "forward") != "forward" || c.dim(0, 0).constant() <= 1)
    return;
  c.report
      .error(&c.node, target::kWideningBreaksLoop,
             c.title("of a fixed length cannot follow a Cast from float16"))
      .path({source, &c.node})
      .mend("adds zero between the two", [](Builder& b) { b.set_input(b.anchor(), 0, b.input(0) + 0); });
}

void check(ir::Node& node, Report& report) {
  LayerCheck c{node, report};
  const Type type = report.in(node, 0).type;
  const bool is_narrow = type == Type::Half || type == Type::BFloat16;
  const bool has_batch_first = node.integer("layout", 0) != 0;
  c.misread_if(has_batch_first, target::kLayoutIgnored, "takes the batch for time",
               "it has `layout` = 1, which the parser does not read");
  c.refuse_if(!node.has("hidden_size"), target::kHiddenSizeIsStated, "needs `hidden_size`");
  c.refuse_if(node.integer("input_forget", 0) != 0, target::kNoCoupledGates,
              "cannot couple its input and forget gates");
  c.refuse_if(is_narrow && node.op != Op::LSTM && node.input(kHidden) == nullptr, target::kZeroStateIsFloat,
              "of 16-bit floats needs `initial_h`");
  c.refuse_if(is_narrow && node.input(kLengths) != nullptr, target::kRaggedPaddingIsFloat,
              "of 16-bit floats cannot take `sequence_lens`");
  check_widened_input(c);
  check_activations(c);
  if (!has_batch_first || node.input(kHidden) == nullptr) return;
  c.refuse_if(sym::proves_different(c.dim(kHidden, 0), c.dim(kHidden, 1)), target::kLayoutBreaksState,
              "cannot take a state that has the batch first", "the parser does not read `layout`");
}

}  // namespace

extern const Rule recurrence_limit{
    .id = "recurrence-limit",
    .doc =
        "The parser writes LSTM, GRU and RNN as loops of its own, with both directions in one. It takes only "
        "some "
        "of their attributes, and passes over `layout` without a word, so that a model with the batch first "
        "builds "
        "and computes something else.",
    .ops = {Op::LSTM, Op::GRU, Op::RNN},
    .check_node = check,
};

}  // namespace trtmend::rules
