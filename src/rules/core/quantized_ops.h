#pragma once

#include <algorithm>
#include <array>

#include "ir/op.h"

namespace trtmend::rules {

/// Ops that compute on quantized values. No release has them, and they have a rule of their own.
inline constexpr auto kQuantizedOperators = [] {
  using enum ir::Op;
  // clang-format off
  return std::array{
      ConvInteger, DynamicQuantizeLinear, MatMulInteger, QLinearConv, QLinearMatMul, MsDynamicQuantizeLSTM,
      MsDynamicQuantizeMatMul, MsMatMulIntegerToFloat, MsMatMulNBits, MsQAttention, MsQEmbedLayerNormalization,
      MsQGemm, MsQLinearAdd, MsQLinearAveragePool, MsQLinearConcat, MsQLinearGlobalAveragePool,
      MsQLinearLeakyRelu, MsQLinearMul, MsQLinearSigmoid, MsQLinearSoftmax};
  // clang-format on
}();

inline bool is_quantized_operator(ir::Op op) { return std::ranges::count(kQuantizedOperators, op) != 0; }

}  // namespace trtmend::rules
