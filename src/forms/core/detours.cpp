#include "forms/core/detours.h"

#include <algorithm>

namespace trtmend::forms {
namespace {

void other_index_type(Builder& b) {
  const Op op = b.anchor().op;
  if (op != Op::Gather && op != Op::GatherElements && op != Op::ScatterElements)
    decline("its indices have one type");
  Vals inputs = b.inputs();
  inputs[1] = b.cast(inputs[1], inputs[1].type() == Type::Int64 ? Type::Int32 : Type::Int64);
  b.replace(b.again(inputs));
}

void scalars_as_vectors(Builder& b) {
  const Op op = b.anchor().op;
  Vals inputs = b.inputs();
  if (op == Op::Gather && inputs[1].rank() == 0) {
    const int axis = inputs[0].axis(b.anchor().integer("axis", 0));
    return b.replace(b.squeeze(b.gather(inputs[0], b.unsqueeze(inputs[1], {0}), axis), {axis}));
  }
  constexpr Op kBroadcasting[] = {Op::Add,   Op::Sub,  Op::Mul,     Op::Div, Op::Pow, Op::Min,   Op::Max,
                                  Op::Equal, Op::Less, Op::Greater, Op::And, Op::Or,  Op::Where, Op::Cast};
  const auto is_scalar = [](Val input) { return input.rank() == 0; };
  if (std::ranges::count(kBroadcasting, op) == 0 || std::ranges::none_of(inputs, is_scalar))
    decline("it has no scalar to widen");
  const bool gives_scalar = std::ranges::all_of(inputs, is_scalar);
  for (Val& input : inputs) input = is_scalar(input) ? b.unsqueeze(input, {0}) : input;
  const Val result = b.again(inputs)[0];
  b.replace(gives_scalar ? b.squeeze(result, {0}) : result);
}

/// Two copies stacked, and the first taken: nothing that a builder sees through, or fuses across.
Val barrier(Builder& b, Val x) {
  const Val one = b.unsqueeze(x, {0});
  return b.pick(b.concat({one, one}, 0), 0, 0);
}

void fence_off(Builder& b) {
  if (b.anchor().op == Op::Identity) decline("it is no layer");
  Vals outputs = b.again(b.inputs());
  for (Val& output : outputs) {
    if (output && output.fact().level != analysis::Level::Data) decline("it computes no data");
    if (output) output = barrier(b, output);
  }
  b.note("the barrier copies the tensor twice");
  b.replace(outputs);
}

constexpr Form kDetours[] = {
    {Op::Other, "gives its sequence a use, by reading its shape", reshape_state_by_sequence},
    {Op::Other, "gives it indices of the other width", other_index_type},
    {Op::Other, "gives it vectors of one element for scalars", scalars_as_vectors},
    {Op::Other, "puts a fusion barrier after it", fence_off, Cost::More},
};

}  // namespace

/// Y is [steps, directions, batch, hidden], and each last state has all of that but the steps.
void reshape_state_by_sequence(Builder& b) {
  const Op op = b.anchor().op;
  if ((op != Op::LSTM && op != Op::GRU && op != Op::RNN) || b.anchor().outputs.size() < 2)
    decline("it has no last state");
  if (b.anchor().integer("layout", 0) != 0) decline("its batch comes first");
  const std::vector<ir::Attribute>& attributes = b.anchor().attributes;
  Vals results = b.multi(op, b.anchor().outputs.size(), b.inputs(), {attributes.begin(), attributes.end()});
  const Val sizes = b.op(Op::Shape, {results[0]});
  const Val state_sizes = b.slice(sizes, 0, 1, 4);
  for (Val& state : std::span(results).subspan(1)) state = b.op(Op::Reshape, {state, state_sizes});
  b.replace(results);
}

std::span<const Form> detours() { return kDetours; }

}  // namespace trtmend::forms
