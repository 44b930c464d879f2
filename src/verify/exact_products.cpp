#include "verify/exact_products.h"

namespace trtmend::verify {
namespace {

using ir::Op;
using ir::Type;

struct Product {
  Op op;
  size_t weights, zero_point, input_zero_point;
};

constexpr size_t kNone = 99;
constexpr Product kProducts[] = {
    {Op::QLinearConv, 3, 5, 2},
    {Op::QLinearMatMul, 3, 5, 2},
    {Op::MsQGemm, 3, 5, 2},
    {Op::MatMulInteger, 1, 3, 2},
    {Op::MsMatMulIntegerToFloat, 1, 5, 4},
    {Op::MsQAttention, 1, 7, 6},
    {Op::MsDynamicQuantizeMatMul, 1, 3, kNone},
    {Op::MsDynamicQuantizeLSTM, 1, 9, kNone},
    {Op::MsDynamicQuantizeLSTM, 2, 11, kNone},
};

bool is_int8(const ir::Value* value) {
  if (value == nullptr) return false;
  if (value->constant() != nullptr) return value->constant()->type == Type::Int8;
  const ir::Node* maker = value->producer;
  if (maker != nullptr && maker->op == Op::QuantizeLinear) return is_int8(maker->input(2));
  return value->declared != nullptr && value->declared->type == Type::Int8;
}

bool is_stored_int8(const ir::Value* value) { return is_int8(value) && value->constant() != nullptr; }

ir::Value* raised(ir::Model& model, const ir::Value* value) {
  constexpr int64_t kShift = 128;
  std::vector<int64_t> codes = value != nullptr ? value->constant()->ints() : std::vector<int64_t>{0};
  for (int64_t& code : codes) code += kShift;
  return &model.new_constant(
      model.new_tensor(Type::UInt8, value != nullptr ? value->constant()->dims : std::vector<int64_t>{},
                       ir::encode(Type::UInt8, codes)));
}

}  // namespace

ExactProducts::ExactProducts(ir::Model& model, const ir::Graph& graph) {
  ir::walk(graph, [&](ir::Node& node) {
    for (const auto& [op, weights, zero_point, input_zero_point] : kProducts) {
      if (node.op != op || node.input(0) == nullptr || !is_stored_int8(node.input(weights)) ||
          (node.input(zero_point) != nullptr && !is_stored_int8(node.input(zero_point))))
        continue;
      if (is_int8(node.input(0)) || is_int8(node.input(input_zero_point))) continue;
      originals_.emplace_back(&node, node);
      node.set_input(weights, raised(model, node.input(weights)));
      node.set_input(zero_point, raised(model, node.input(zero_point)));
      node.edited = true;
    }
  });
}

ExactProducts::~ExactProducts() {
  for (; !originals_.empty(); originals_.pop_back())
    *originals_.back().first = std::move(originals_.back().second);
}

}  // namespace trtmend::verify
