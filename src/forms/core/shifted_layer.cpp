#include "forms/core/shifted_layer.h"

#include <algorithm>

#include "forms/core/formulas.h"

namespace trtmend::forms {
namespace {

/// The padding stands for real zeros, so it must be shifted with the rest.
Val padded_as(const ir::Node& conv, Val x) {
  const Ints pads = conv.integers("pads");
  if (std::ranges::all_of(pads, [](int64_t pad) { return pad == 0; })) return x;
  const auto middle = pads.begin() + std::ssize(pads) / 2;
  Ints all{0, 0};
  all.insert(all.end(), pads.begin(), middle);
  all.insert(all.end(), {0, 0});
  all.insert(all.end(), middle, pads.end());
  return x.builder().op(Op::Pad, {x, x.builder().ints(all)});
}

}  // namespace

bool can_shift(Builder& b, const ir::Node& layer) {
  const ir::Value* weights = layer.input(1);
  if (layer.output() == nullptr || layer.graph != b.anchor().graph || weights == nullptr ||
      weights->producer == nullptr || !is_dequantize(*weights->producer))
    return false;
  const analysis::Fact& fact = b.facts()[*weights];
  const Grid grid(b, *weights->producer);
  if (fact.level > analysis::Level::Constant || fact.type != Type::Float || !grid.is_symmetric() ||
      ir::bits(grid.code_type) != 8)
    return false;
  if (layer.op == Op::Conv) return !layer.text("auto_pad", "").starts_with("SAME") && fact.rank() > 2;
  return (layer.op == Op::MatMul || layer.op == Op::Gemm) && fact.rank() == 2;
}

Val shifted_layer(const ir::Node& layer, Val real, const Grid& grid) {
  Builder& b = real.builder();
  const Val weights = b(layer.input(1));
  const Val bias = b(layer.input(2));
  if (grid.zero_point && grid.zero_point.reals().empty()) decline("its zero point is empty");
  const double steps = (grid.zero_point ? grid.zero_point.reals().front() : 0) - grid.middle();
  const Val shift = b.scalar(Type::Float, steps * grid.scale.reals().front());
  const Val x = grid.signed_twin().snap((layer.op == Op::Conv ? padded_as(layer, real) : real) + shift);

  const Ints summed =
      layer.op == Op::Conv ? axes_between(1, weights.rank()) : Ints{layer.integer("transB", 0) != 0 ? 1 : 0};
  const Val correction =
      b.reduce(Op::ReduceSum, weights, summed, false) * scaled(shift, -layer.real("alpha", 1));
  const Val new_bias = stored_if_constant(bias ? correction + scaled(bias, layer.real("beta", 1)) : correction);
  if (layer.op == Op::MatMul) return matmul(x, weights) + new_bias;
  Attrs attributes;
  for (const ir::Attribute& attribute : layer.attributes) {
    if (attribute.name != "pads" && attribute.name != "beta") attributes.emplace_back(attribute);
  }
  return b.op(layer.op, {x, weights, new_bias}, attributes);
}

}  // namespace trtmend::forms
