// Activations, in the patterns that exporters wrote before each had an op. Those are what TensorRT fuses.

#include <numbers>

#include "forms/core/formulas.h"
#include "onnx/spelling.h"

namespace trtmend::forms {
namespace {

Val exact_gelu(Val x) { return x * (unary(Op::Erf, x / std::numbers::sqrt2) + 1) * 0.5; }

Val tanh_gelu(Val x) {
  constexpr double kRootOfTwoOverPi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  const Val cube = x.builder().op(Op::Pow, {x, x.builder().scalar(x.type(), 3)});
  return x * 0.5 * (unary(Op::Tanh, (x + cube * 0.044715) * kRootOfTwoOverPi) + 1);
}

Val chosen_gelu(Builder& b) {
  return b.anchor().text("approximate", "none") == "tanh" ? tanh_gelu(b.input(0)) : exact_gelu(b.input(0));
}

Val swish(Builder& b, float default_alpha) {
  return b.input(0) * unary(Op::Sigmoid, scaled(b.input(0), b.anchor().real("alpha", default_alpha)));
}

void split_gelu(Builder& b) {
  const Val x = b.input(0) + b.input(1);
  const Expr half = sym::floor_div(x.dim(-1), 2);
  b.replace(b.slice(x, -1, 0, half) * exact_gelu(b.slice(x, -1, half, x.dim(-1))));
}

void mish(Builder& b) { b.replace(b.input(0) * unary(Op::Tanh, unary(Op::Softplus, b.input(0)))); }

void shrink(Builder& b) {
  const Val x = b.input(0);
  if (!ir::is_float(x.type())) decline("it is of integers");
  const double bias = b.anchor().real("bias", 0);
  const double threshold = b.anchor().real("lambd", 0.5);
  b.replace(where(x < -threshold, x + bias, where(x > threshold, x - bias, 0)));
}

void hardmax(Builder& b) {
  const Val x = b.input(0);
  const int axis = x.axis(b.anchor().integer("axis", -1));
  if (b.anchor().has(onnx::mark::kFlattens) && axis != x.rank() - 1) decline("it is over several axes");
  const Val first_largest = b.op(Op::ArgMax, {x}, {{"axis", axis}, {"keepdims", 1}});
  b.replace(b.cast(equal(first_largest, laid_along(b.iota(x.dim(axis)), axis, x.rank())), x.type()));
}

void softmax_of_one_row(Builder& b) {
  if (b.input(0).rank() != 1) decline("its input is not a vector");
  b.replace(b.squeeze(b.op(b.anchor().op, {b.unsqueeze(b.input(0), {0})}, {{"axis", 1}}), {0}));
}

constexpr std::string_view kWithErf = "writes it with Erf";
constexpr std::string_view kWithSigmoid = "writes it with Sigmoid";
constexpr std::string_view kAsRow = "takes it over a matrix of one row";

}  // namespace

extern const Family activations{
    {Op::Gelu, "writes out its formula", [](Builder& b) { b.replace(chosen_gelu(b)); }},
    {Op::GeGLU, "writes out its formula", [](Builder& b) { b.replace(chosen_gelu(b) * b.input(1)); }},
    {Op::MsGelu, kWithErf, [](Builder& b) { b.replace(exact_gelu(b.input(0))); }},
    {Op::MsBiasGelu, kWithErf, [](Builder& b) { b.replace(exact_gelu(b.input(0) + b.input(1))); }},
    {Op::MsBiasSplitGelu, kWithErf, split_gelu},
    {Op::MsFastGelu, "writes it with Tanh",
     [](Builder& b) { b.replace(tanh_gelu(biased(b.input(0), b.input(1)))); }},
    {Op::MsQuickGelu, kWithSigmoid, [](Builder& b) { b.replace(swish(b, 1.702F)); }},
    {Op::Swish, kWithSigmoid, [](Builder& b) { b.replace(swish(b, 1)); }},
    {Op::SwiGLU, kWithSigmoid, [](Builder& b) { b.replace(swish(b, 1) * b.input(1)); }},
    {Op::MsBiasAdd, "writes it with Add", [](Builder& b) { b.replace(b.input(0) + b.input(1) + b.input(2)); }},
    {Op::Mish, "writes it with Softplus and Tanh", mish},
    {Op::Shrink, "writes it with Where", shrink},
    {Op::Hardmax, "writes it with ArgMax and Equal", hardmax},
    {Op::Softmax, kAsRow, softmax_of_one_row},
    {Op::LogSoftmax, kAsRow, softmax_of_one_row},
};

}  // namespace trtmend::forms
