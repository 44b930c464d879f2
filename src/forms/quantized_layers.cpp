// Ops that take codes with their scales. Each becomes the float op between DequantizeLinear and QuantizeLinear
// nodes, which is how TensorRT is told to run a layer in int8.

#include "forms/core/formulas.h"
#include "forms/core/grid.h"

namespace trtmend::forms {
namespace {

/// The inputs at these places: codes, their scale and their zero point.
Val real_of(Builder& b, size_t codes, size_t scale, size_t zero_point, int64_t axis = 1) {
  const Val x = b.input(codes);
  Grid grid(x.type(), as_float(b.input(scale)), b.input(zero_point), axis);
  if (grid.is_per_tensor() && (!grid.zero_point || grid.zero_point.fact().static_size() == 1))
    return grid.dequantize(x);
  // These ops let one scale go with many zero points and the reverse, and let either have the codes' rank.
  const Shape each{x.dim(axis)};
  for (Val* parameter : {&grid.scale, &grid.zero_point}) {
    if (!*parameter) continue;
    if (parameter->rank() > 1) {
      const Val steps =
          grid.zero_point ? b.cast(x, Type::Float) - as_float(b.input(zero_point)) : b.cast(x, Type::Float);
      return stored_if_constant(steps * as_float(b.input(scale)));
    }
    *parameter = stored_if_constant(b.expand(*parameter, each));
  }
  return grid.dequantize(x);
}

Val real_at(Builder& b, size_t first, int64_t axis = 1) {
  return real_of(b, first, first + 1, first + 2, axis);
}

/// The result's scale and zero point are the inputs from `first` on.
void finish(Builder& b, Val real, size_t first) {
  b.replace(Grid(b(b.anchor().output()).type(), as_float(b.input(first)), b.input(first + 1)).quantize(real));
}

Attrs attributes_but(const ir::Node& node, std::string_view left_out) {
  Attrs attributes;
  for (const ir::Attribute& attribute : node.attributes) {
    if (attribute.name != left_out) attributes.emplace_back(attribute);
  }
  return attributes;
}

/// An int32 bias counts in units of the product of the two scales.
Val real_bias(Builder& b, size_t index) {
  if (!b.input(index)) return {};
  return stored_if_constant(as_float(b.input(index)) * (as_float(b.input(1)) * as_float(b.input(4))));
}

void convolution(Builder& b) {
  finish(b, b.op(Op::Conv, {real_at(b, 0), real_at(b, 3, 0), real_bias(b, 8)}, attributes_but(b.anchor(), "")),
         6);
}

void matrix_product(Builder& b) { finish(b, matmul(real_at(b, 0, -2), real_at(b, 3, -1)), 6); }

void gemm(Builder& b) {
  const ir::Node& node = b.anchor();
  Attrs attributes = attributes_but(node, "");
  attributes.emplace_back("beta", node.real("alpha", 1));
  const Val weights = real_at(b, 3, node.integer("transB", 0) != 0 ? 0 : 1);
  const Val real = b.op(Op::Gemm, {real_at(b, 0), weights, real_bias(b, 6)}, attributes);
  b.input(7) ? finish(b, real, 7) : b.replace(real);
}

void elementwise(Builder& b) {
  finish(b, b.op(b.anchor().op == Op::MsQLinearAdd ? Op::Add : Op::Mul, {real_at(b, 0), real_at(b, 3)}), 6);
}

void pool(Builder& b) {
  const Op kind = b.anchor().op == Op::MsQLinearAveragePool ? Op::AveragePool : Op::GlobalAveragePool;
  const auto pooled = [&](Val x) { return b.op(kind, {x}, attributes_but(b.anchor(), "channels_last")); };
  const Val x = real_at(b, 0);
  if (b.anchor().integer("channels_last", 0) == 0) return finish(b, pooled(x), 3);
  const int last = x.rank() - 1;
  finish(b, b.transpose(pooled(b.transpose(x, moving_axis(x.rank(), last, 1))), moving_axis(x.rank(), 1, last)),
         3);
}

void leaky_relu(Builder& b) {
  finish(b, b.op(Op::LeakyRelu, {real_at(b, 0)}, attributes_but(b.anchor(), "")), 3);
}

void softmax(Builder& b) {
  constexpr int kFirstWithOneAxis = 13;
  const Val x = real_at(b, 0);
  const int axis = x.axis(b.anchor().integer("axis", -1));
  if (b.anchor().integer("opset", kFirstWithOneAxis) >= kFirstWithOneAxis || axis == x.rank() - 1)
    return finish(b, b.op(Op::Softmax, {x}, {{"axis", axis}}), 3);
  finish(b, b.reshape(b.op(Op::Softmax, {b.op(Op::Flatten, {x}, {{"axis", axis}})}, {{"axis", 1}}), x.shape()),
         3);
}

void concat(Builder& b) {
  Vals parts;
  for (size_t first = 2; first < b.anchor().inputs.size(); first += 3) parts.push_back(real_at(b, first));
  finish(b, b.concat(parts, b.anchor().integer("axis")), 0);
}

void finish_as_real(Builder& b, Val real) { b.replace(b.cast(real, b(b.anchor().output()).type())); }

void matmul_to_float(Builder& b) {
  const Val product = matmul(real_of(b, 0, 2, 4, -2), real_of(b, 1, 3, 5, -1));
  finish_as_real(b, b.input(6) ? product + as_float(b.input(6)) : product);
}

void dynamic_matmul(Builder& b) {
  const Vals x = b.multi(Op::DynamicQuantizeLinear, 3, {b.input(0)});
  finish_as_real(b,
                 biased(matmul(Grid(Type::UInt8, x[1], x[2]).dequantize(x[0]), real_at(b, 1, -1)), b.input(4)));
}

void attention(Builder& b) {
  enum : size_t { kX, kWeights, kBias, kXScale, kWeightScale, kMask, kXZero, kWeightZero, kPast };
  const auto real = [&](Val x) { return b.cast(x, b.input(kBias).type()); };
  b.replace(
      b.multi(Op::MsAttention, b.anchor().outputs.size(),
              {real(real_of(b, kX, kXScale, kXZero)), real(real_of(b, kWeights, kWeightScale, kWeightZero)),
               b.input(kBias), b.input(kMask), b.input(kPast)},
              attributes_but(b.anchor(), "")));
}

/// Its three tables and the norm's two parameters are codes. Their scales come last, and then their zero
/// points.
void embedding(Builder& b) {
  enum : size_t { kFirstTable = 2, kMask = 7, kFirstScale, kFirstZeroPoint = 13 };
  Vals inputs = b.inputs();
  inputs.resize(kMask + 1);
  for (size_t i = 0; kFirstTable + i < kMask; ++i) {
    if (inputs[kFirstTable + i])
      inputs[kFirstTable + i] = real_of(b, kFirstTable + i, kFirstScale + i, kFirstZeroPoint + i);
  }
  b.replace(b.multi(Op::MsEmbedLayerNormalization, b.anchor().outputs.size(), inputs,
                    attributes_but(b.anchor(), "")));
}

/// Its weights are transposed, with a scale for each direction or for each of its gates' columns.
void lstm(Builder& b) {
  enum : size_t { kWeights = 1, kRecurrence, kWeightScale = 8, kRecurrenceScale = 10 };
  const auto real = [&](size_t codes, size_t scale) {
    const auto spread = [&](Val x) { return b.unsqueeze(as_float(x), x.rank() == 1 ? Ints{1, 2} : Ints{1}); };
    const Val steps = b.cast(b.input(codes), Type::Float) - spread(b.input(scale + 1));
    return stored_if_constant(b.transpose(steps * spread(b.input(scale)), {0, 2, 1}));
  };
  Vals inputs = b.inputs();
  inputs.resize(kWeightScale);
  inputs[kWeights] = real(kWeights, kWeightScale);
  inputs[kRecurrence] = real(kRecurrence, kRecurrenceScale);
  b.needs(ir::Liberty::Precision);
  b.note("it now runs in float, and no longer rounds its input and state to 8 bits");
  b.replace(b.multi(Op::LSTM, b.anchor().outputs.size(), inputs, attributes_but(b.anchor(), "")));
}

constexpr std::string_view kBetweenPairs = "writes it as the float op with DequantizeLinear and QuantizeLinear";

}  // namespace

extern const Family quantized_layers{
    {Op::QLinearConv, kBetweenPairs, convolution},
    {Op::QLinearMatMul, kBetweenPairs, matrix_product},
    {Op::MsQGemm, kBetweenPairs, gemm},
    {Op::MsQLinearAdd, kBetweenPairs, elementwise},
    {Op::MsQLinearMul, kBetweenPairs, elementwise},
    {Op::MsQLinearAveragePool, kBetweenPairs, pool},
    {Op::MsQLinearGlobalAveragePool, kBetweenPairs, pool},
    {Op::MsQLinearLeakyRelu, kBetweenPairs, leaky_relu},
    {Op::MsQLinearSigmoid, kBetweenPairs, [](Builder& b) { finish(b, unary(Op::Sigmoid, real_at(b, 0)), 3); }},
    {Op::MsQLinearSoftmax, kBetweenPairs, softmax},
    {Op::MsQLinearConcat, kBetweenPairs, concat},
    {Op::MsMatMulIntegerToFloat, kBetweenPairs, matmul_to_float},
    {Op::MsDynamicQuantizeMatMul, kBetweenPairs, dynamic_matmul},
    {Op::MsQAttention, kBetweenPairs, attention},
    {Op::MsQEmbedLayerNormalization, "dequantizes its tables", embedding},
    {Op::MsDynamicQuantizeLSTM, "writes it as LSTM", lstm},
};

}  // namespace trtmend::forms
