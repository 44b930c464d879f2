// LSTM, GRU and RNN, as plainer nodes of the same op.

#include <algorithm>

#include "forms/core/formulas.h"
#include "support/text.h"

namespace trtmend::forms {
namespace {

// Their inputs. The last two are LSTM's.
enum : size_t { kX, kW, kR, kBias, kLengths, kHidden, kCell, kPeepholes };

void time_first(Builder& b) {
  if (b.anchor().integer("layout", 0) == 0) decline("time is its first axis already");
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

/// The values of `activation_alpha` or `activation_beta` are handed out in order to the `takers`.
void share_out(const ir::Node& node, std::string_view attribute, std::span<const std::string_view> forward,
               std::initializer_list<std::string_view> takers, std::array<Attrs, 2>& directions) {
  const std::vector<float> values = node.reals(attribute);
  const auto taken = std::ranges::count_if(
      forward, [&](std::string_view name) { return std::ranges::count(takers, lower_case(name)) != 0; });
  const auto middle = values.begin() + std::min(taken, std::ssize(values));
  if (middle != values.begin()) directions[0].emplace_back(attribute, std::vector(values.begin(), middle));
  if (middle != values.end()) directions[1].emplace_back(attribute, std::vector(middle, values.end()));
}

void one_node_a_direction(Builder& b) {
  const ir::Node& node = b.anchor();
  const auto* names = node.get<std::vector<std::string_view>>("activations");
  if (node.text("direction", "") != "bidirectional" || names == nullptr || node.integer("layout", 0) != 0)
    decline("trtmend knows no other form of it");
  const auto middle = names->begin() + std::ssize(*names) / 2;
  std::array<Attrs, 2> attributes{
      Attrs{{"direction", "forward"}, {"activations", std::vector(names->begin(), middle)}},
      Attrs{{"direction", "reverse"}, {"activations", std::vector(middle, names->end())}}};
  const std::span forward(names->begin(), middle);
  share_out(node, "activation_alpha", forward,
            {"affine", "leakyrelu", "thresholdedrelu", "scaledtanh", "hardsigmoid", "elu"}, attributes);
  share_out(node, "activation_beta", forward, {"affine", "scaledtanh", "hardsigmoid"}, attributes);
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
  if (const auto* names = node.get<std::vector<std::string_view>>("activations")) {
    for (size_t i = 0; i < names->size(); i += 3) {
      if (lower_case((*names)[i]) != "sigmoid") decline("its coupled gates are not Sigmoids");
    }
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
    family.push_back({op, "makes one node of each direction", one_node_a_direction, Cost::More});
  }
  family.push_back({Op::LSTM, "gives the forget gate weights of its own", with_own_forget_gate});
  return family;
}

}  // namespace

extern const Family recurrence = all_forms();

}  // namespace trtmend::forms
