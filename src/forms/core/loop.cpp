#include "forms/core/loop.h"

namespace trtmend::forms {

using analysis::Loop;

Vals initial_values(Builder& b) {
  const Loop loop(b.anchor(), b.facts());
  Vals values;
  for (size_t i = 0; i < loop.carried_count(); ++i) values.push_back(b(&loop.initial(i)));
  return values;
}

Builder::Iteration run_body(Builder& b, Val index, const Vals& carried) {
  const Loop loop(b.anchor(), b.facts());
  const auto shaped_like = [&](Val scalar, const ir::Value& input) {
    return b.reshape(scalar, Shape(std::max(b.facts()[input].rank(), 0), 1));
  };
  Vals inputs{shaped_like(index, loop.index()), shaped_like(b.scalar(Type::Bool, 1), loop.condition())};
  inputs.insert(inputs.end(), carried.begin(), carried.end());
  const Vals outputs = b.inline_graph(loop.body, inputs);
  const auto scanned = outputs.begin() + 1 + std::ssize(carried);
  // Without a condition to start from, ONNX ignores the body's. Runtimes heed it where nothing else ends the
  // loop.
  const bool is_heeded = loop.first_condition() != nullptr || loop.limit() == nullptr;
  const bool may_stop = is_heeded && outputs[0].fact().scalar() != 1;
  return {
      {outputs.begin() + 1, scanned}, {scanned, outputs.end()}, may_stop ? b.reshape(outputs[0], {}) : Val{}};
}

Vals loop_like_anchor(Builder& b, const Vals& initial,
                      const std::function<Builder::Iteration(Val, const Vals&)>& body) {
  const auto scalar = [&](Val value) { return value ? b.reshape(value, {}) : value; };
  return b.loop(scalar(b.input(0)), initial, body, scalar(b.input(1)));
}

Vals counted_loop(Builder& b, Val trips) {
  return b.loop(trips, initial_values(b), [&](Val index, const Vals& carried) {
    Builder::Iteration next = run_body(b, index, carried);
    next.go_on = {};
    return next;
  });
}

void demand_steady_shape(Val value) {
  if ((value.fact().shape_tags() & (analysis::tag::kIteration | analysis::tag::kData)) != 0)
    decline("what it collects may have another shape on each iteration");
}

}  // namespace trtmend::forms
