// LSTM, GRU and RNN, as plainer nodes of the same op.

#include <algorithm>

#include "forms/core/formulas.h"
#include "forms/core/gate_activations.h"
#include "forms/core/retype.h"

namespace trtmend::forms {
namespace {

// Their inputs. The last two are LSTM's.
enum : size_t { kX, kW, kR, kBias, kLengths, kHidden, kCell, kPeepholes };

void time_first(Builder& b) {
  if (b.anchor().integer("layout", 0) == 0) decline("trtmend knows no other form of it");
  const auto swapped = [&](Val x) { return x ? b.transpose(x, {1, 0, 2}) : x; };
  Vals inputs = b.inputs();
  for (const size_t index : {kX, kHidden, kCell}) {
    if (index < inputs.size()) inputs[index] = swapped(inputs[index]);
  }
  Vals outputs = b.again(inputs, {}, {"layout"});
  for (size_t i = 0; i < outputs.size(); ++i)
    outputs[i] = i == 0 && outputs[i] ? b.transpose(outputs[i], {2, 0, 1, 3}) : swapped(outputs[i]);
  b.replace(outputs);
}

void with_hidden_size(Builder& b) {
  if (b.anchor().has("hidden_size")) decline("it has `hidden_size` already");
  b.replace(b.again(b.inputs(), {{"hidden_size", b.input(kR).static_dim(2)}}));
}

Attrs attributes_for(std::span<const GateActivation> activations) {
  std::vector<std::string_view> names;
  std::vector<float> alphas;
  std::vector<float> betas;
  for (const GateActivation& each : activations) {
    names.push_back(each.name);
    if (each.alpha) alphas.push_back(*each.alpha);
    if (each.beta) betas.push_back(*each.beta);
  }
  Attrs attributes{{"activations", names}};
  if (!alphas.empty()) attributes.emplace_back("activation_alpha", alphas);
  if (!betas.empty()) attributes.emplace_back("activation_beta", betas);
  return attributes;
}

/// ONNX Runtime takes the names in any case.
void with_activations_respelt(Builder& b) {
  const std::vector<GateActivation> activations = gate_activations(b.anchor());
  if (activations.empty() ||
      std::ranges::equal(activations, *b.anchor().get<std::vector<std::string_view>>("activations"), {},
                         &GateActivation::name))
    decline("trtmend knows no other form of it");
  b.replace(b.again(b.inputs(), attributes_for(activations)));
}

void with_zero_state(Builder& b) {
  const Val x = b.input(kX);
  if (b.input(kHidden) || b.input(kLengths) || ir::bits(x.type()) != 16 || b.anchor().integer("layout", 0) != 0)
    decline("trtmend knows no other form of it");
  Vals inputs = b.inputs();
  inputs.resize(kHidden + 1);
  inputs[kHidden] = b.full(x.type(), {b.input(kR).dim(0), x.dim(1), b.input(kR).dim(2)}, 0);
  b.replace(b.again(inputs));
}

void in_float32(Builder& b) {
  if (!b.input(kLengths) || ir::bits(b.input(kX).type()) != 16) decline("trtmend knows no other form of it");
  compute_in(b, b.input(kX).type(), Type::Float);
}

void one_node_a_direction(Builder& b) {
  const ir::Node& node = b.anchor();
  const std::vector<GateActivation> activations = gate_activations(node);
  if (node.text("direction", "") != "bidirectional" || activations.empty() || node.integer("layout", 0) != 0)
    decline("trtmend knows no other form of it");
  const size_t half = activations.size() / 2;
  std::array attributes{attributes_for(std::span(activations).first(half)),
                        attributes_for(std::span(activations).subspan(half))};
  attributes[0].emplace_back("direction", "forward");
  attributes[1].emplace_back("direction", "reverse");
  std::vector<Vals> outputs(node.outputs.size());
  for (const int direction : {0, 1}) {
    for (const ir::Attribute& attribute : node.attributes) {
      if (attribute.name != "direction" && !attribute.name.starts_with("activation"))
        attributes[direction].emplace_back(attribute);
    }
    Vals inputs = b.inputs();
    for (size_t i = kW; i < inputs.size(); ++i) {
      if (i != kLengths && inputs[i]) inputs[i] = b.slice(inputs[i], 0, direction, direction + 1);
    }
    const Vals results = b.multi(node.op, outputs.size(), inputs, attributes[direction]);
    for (size_t i = 0; i < outputs.size(); ++i) outputs[i].push_back(results[i]);
  }
  Vals both;
  for (const Vals& halves : outputs) both.push_back(b.concat(halves, both.empty() ? 1 : 0));
  b.replace(both);
}

/// 1 - sigmoid(z) is sigmoid(-z), so the forget gate gets the input gate's weights, negated.
void with_own_forget_gate(Builder& b) {
  const ir::Node& node = b.anchor();
  if (node.integer("input_forget", 0) == 0) decline("its gates are not coupled");
  const std::vector<GateActivation> activations = gate_activations(node);
  for (size_t i = 0; i < activations.size(); i += 3) {
    if (activations[i].name != "Sigmoid") decline("its coupled gates are not Sigmoids");
  }
  const Expr hidden = b.input(kR).dim(2);
  Vals inputs = b.inputs();
  // Gates come in the order input, output, forget, cell; the bias has them twice.
  for (const auto& [index, gates] : {std::pair(kW, 4), {kR, 4}, {kBias, 8}, {kPeepholes, 3}}) {
    if (!b.input(index)) continue;
    const auto gate = [whole = inputs[index], hidden, &b](int at) {
      return b.slice(whole, 1, hidden * at, hidden * (at + 1));
    };
    Vals parts;
    for (int at = 0; at < gates; ++at) parts.push_back(at % 4 == 2 ? unary(Op::Neg, gate(at - 2)) : gate(at));
    inputs[index] = stored_if_constant(b.concat(parts, 1));
  }
  b.replace(b.again(inputs, {}, {"input_forget"}));
}

Family all_forms() {
  Family family;
  for (const Op op : {Op::LSTM, Op::GRU, Op::RNN}) {
    family.push_back({op, "transposes around it, so that time comes first", time_first});
    family.push_back({op, "states `hidden_size`", with_hidden_size});
    family.push_back({op, "spells its activations as ONNX does", with_activations_respelt});
    if (op != Op::LSTM) family.push_back({op, "gives it a state of zeros", with_zero_state});
    family.push_back({op, "computes it in float32", in_float32, Cost::More});
    family.push_back({op, "makes one node of each direction", one_node_a_direction, Cost::More});
  }
  family.push_back({Op::LSTM, "gives the forget gate weights of its own", with_own_forget_gate});
  return family;
}

}  // namespace

extern const Family recurrence = all_forms();

}  // namespace trtmend::forms
