// QuantizeLinear, DequantizeLinear and the ops that choose their scale at run time.

#include "forms/core/formulas.h"
#include "forms/core/grid.h"
#include "forms/core/requantize.h"

namespace trtmend::forms {
namespace {

void dynamic_quantize(Builder& b) {
  constexpr double kHighestCode = 255;
  const Val x = b.input(0);
  const auto extreme = [&](Op reduction) {
    return x.fact().rank() == 0 ? x : b.op(reduction, {x}, {{"keepdims", 0}});
  };
  const Val lowest = min(extreme(Op::ReduceMin), 0);
  const Val span = max(extreme(Op::ReduceMax), 0) - lowest;
  const Val scale = where(span > 0, span / kHighestCode, 1);
  const Val zero_point = b.cast(min(max(unary(Op::Round, (0 - lowest) / scale), 0), kHighestCode), Type::UInt8);
  b.replace({Grid(Type::UInt8, scale, zero_point).quantize(x), scale, zero_point});
}

constexpr std::string_view kRounds = "writes it with Div, Round and Clip";
constexpr std::string_view kScales = "dequantizes in float";

}  // namespace

extern const Family quantization{
    {Op::QuantizeLinear, kRounds, quantize_in_float},
    {Op::MsQuantizeLinear, kRounds, quantize_in_float},
    {Op::DequantizeLinear, kScales, dequantize_in_float},
    {Op::MsDequantizeLinear, kScales, dequantize_in_float},
    {Op::DynamicQuantizeLinear, "works out the scale with reductions", dynamic_quantize},
};

}  // namespace trtmend::forms
