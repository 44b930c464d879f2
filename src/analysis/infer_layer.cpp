// Products, normalisations, recurrences and attention.

#include <algorithm>
#include <map>

#include "analysis/inference.h"
#include "support/text.h"

namespace trtmend::analysis {
namespace {

using ir::Op;
using ir::Type;

void infer_gemm(Inference& c) {
  const int64_t flip_a = c.node.integer("transA", 0) != 0 ? 1 : 0;
  const int64_t flip_b = c.node.integer("transB", 0) != 0 ? 1 : 0;
  const auto dim = [&](size_t input, int64_t axis) {
    return c.in(input).shape ? c.dim(input, axis) : c.unknown();
  };
  c.out().type = c.in(0).type;
  // From opset 29 the first input may have any rank.
  Shape left = c.in(0).shape ? c.shape(0) : c.unknown_shape(2);
  if (flip_a == 1 && left.size() > 1) std::swap(left.back(), left[left.size() - 2]);
  c.out().shape = matmul_shape(c, left, {dim(1, flip_b), dim(1, 1 - flip_b)});
}

void infer_einsum(Inference& c) {
  c.out().type = c.in(0).type;
  std::string equation(c.node.text("equation", ""));
  std::erase(equation, ' ');
  for (size_t at = 0; (at = equation.find("...")) != std::string::npos;) equation.replace(at, 3, "*");
  const size_t arrow = equation.find("->");
  std::map<char, Expr> sizes;
  Shape ellipsis;
  size_t input = 0;
  int axis = 0;
  const std::string operands = equation.substr(0, arrow);
  for (size_t at = 0; at < operands.size(); ++at) {
    if (operands[at] == ',') {
      std::tie(input, axis) = std::pair(input + 1, 0);
    } else if (operands[at] == '*') {
      const int end =
          c.rank(input) - static_cast<int>(std::min(operands.find(',', at), operands.size()) - at - 1);
      if (end < axis) decline("the equation does not fit the rank");
      ellipsis = c.broadcast(ellipsis, Shape(c.shape(input).begin() + axis, c.shape(input).begin() + end));
      axis = end;
    } else {
      Expr& size = sizes.try_emplace(operands[at], 1).first->second;
      size = c.broadcast(size, c.dim(input, axis++));
    }
  }
  std::string result = arrow != std::string::npos ? equation.substr(arrow + 2) : "*";
  for (const auto& [letter, size] : sizes) {
    if (arrow == std::string::npos && std::ranges::count(operands, letter) == 1) result += letter;
  }
  Shape shape;
  for (const char letter : result) {
    if (letter == '*') shape.insert(shape.end(), ellipsis.begin(), ellipsis.end());
    if (letter != '*') shape.push_back(sizes.contains(letter) ? sizes[letter] : c.unknown());
  }
  c.out().shape = std::move(shape);
}

void infer_layer_norm(Inference& c) {
  c.copy_type_and_shape(0);
  if (c.node.op != Op::LayerNormalization) c.out().type = c.in(1).type;
  if (c.node.outputs.size() == 1) return;
  Shape statistics = c.shape(0);
  std::fill(statistics.begin() + Inference::axis_in(c.rank(0), c.node.integer("axis", -1)), statistics.end(),
            1);
  for (const int output : {1, 2}) c.set(ir::to_type(c.node.integer("stash_type", 1)), statistics, output);
}

void infer_recurrence(Inference& c) {
  const Type type = c.in(0).type;
  c.out(0).type = c.out(1).type = c.out(2).type = type;
  const int batch_axis = c.node.integer("layout", 0) != 0 ? 0 : 1;
  const Expr steps = c.in(0).rank() == 3 ? c.dim(0, 1 - batch_axis) : c.unknown();
  const Expr batch = c.in(0).rank() == 3 ? c.dim(0, batch_axis) : c.unknown();
  const Expr directions = c.node.text("direction", "") == "bidirectional" ? 2 : 1;
  const Expr hidden = c.node.has("hidden_size") ? c.node.integer("hidden_size") : c.dim(2, 2);
  c.out(0).shape =
      batch_axis == 0 ? Shape{batch, steps, directions, hidden} : Shape{steps, directions, batch, hidden};
  c.out(1).shape = c.out(2).shape =
      batch_axis == 0 ? Shape{batch, directions, hidden} : Shape{directions, batch, hidden};
}

void infer_attention(Inference& c) {
  const Type type = c.in(0).type;
  c.out(0).type = c.out(1).type = c.out(3).type = type;
  c.out(2).type = c.in(2).type;
  // As [batch, heads, length, head size].
  const auto by_head = [&](size_t input) {
    if (c.rank(input) == 4) return c.shape(input);
    const int64_t heads = c.node.integer(input == 0 ? "q_num_heads" : "kv_num_heads");
    return Shape{c.dim(input, 0), heads, c.dim(input, 1), sym::floor_div(c.dim(input, 2), heads)};
  };
  const auto [q, k, v] = std::tuple(by_head(0), by_head(1), by_head(2));
  const Expr length = k[2] + (c.has(4) ? c.dim(4, 2) : 0);
  c.out(0).shape = c.rank(0) == 4 ? Shape{q[0], q[1], q[2], v[3]} : Shape{q[0], q[2], q[1] * v[3]};
  c.out(1).shape = Shape{k[0], k[1], length, k[3]};
  c.out(2).shape = Shape{v[0], v[1], length, v[3]};
  c.out(3).shape = Shape{q[0], q[1], q[2], length};
}

void infer_flex_attention(Inference& c) {
  c.out().type = c.in(0).type;
  const Type usual = ir::bits(c.in(0).type) < 32 ? Type::Float : c.in(0).type;
  const Fact scores{.type = ir::to_type(c.node.integer("softmax_precision", static_cast<int64_t>(usual))),
                    .shape = Shape{c.dim(0, 0), c.dim(0, 1), c.dim(0, 2), c.dim(1, 2)}};
  c.out().shape = Shape{c.dim(0, 0), c.dim(0, 1), c.dim(0, 2), c.dim(2, 3)};
  for (const ir::Graph* body : c.node.bodies()) c.analyse_body(*body, std::array{scores}, false);
}

void infer_dft(Inference& c) {
  c.out().type = c.in(0).type;
  Shape shape = c.shape(0);
  const int64_t axis = c.has(2) ? c.in(2).scalar().value_or(c.rank(0)) : -2;
  Expr& length = shape[Inference::axis_in(c.rank(0), axis)];
  const bool one_sided = c.node.integer("onesided", 0) != 0;
  const bool gives_real = one_sided && c.node.integer("inverse", 0) != 0;
  length = c.has(1) ? c.expr(1) : gives_real ? 2 * (length - 1) : length;
  if (one_sided && !gives_real) length = sym::floor_div(length, 2) + 1;
  shape.back() = gives_real ? 1 : 2;
  c.out().shape = std::move(shape);
}

void infer_stft(Inference& c) {
  c.out().type = c.in(0).type;
  const Expr window = c.has(3) ? c.expr(3) : c.has(2) ? c.dim(2, 0) : c.dim(0, 1);
  const Expr frames = sym::floor_div(c.at_least(c.dim(0, 1) - window, 0), c.expr(1)) + 1;
  c.out().shape = Shape{c.dim(0, 0), frames,
                        c.node.integer("onesided", 1) != 0 ? sym::floor_div(window, 2) + 1 : window, 2};
}

}  // namespace

Shape matmul_shape(Inference& c, Shape a, Shape b) {
  if (a.empty() || b.empty()) decline("a matrix has rank 0");
  const auto pop = [](Shape& shape) {
    const Expr last = shape.back();
    shape.pop_back();
    return last;
  };
  const auto columns = b.size() > 1 ? std::optional(pop(b)) : std::nullopt;
  c.unify(pop(a), pop(b));
  const auto rows = !a.empty() ? std::optional(pop(a)) : std::nullopt;
  Shape shape = c.broadcast(a, b);
  for (const auto& size : {rows, columns}) {
    if (size) shape.push_back(*size);
  }
  return shape;
}

bool infer_layer(Inference& c) {
  const auto product = [&](Type type, size_t second) {
    c.out().type = type;
    c.out().shape = matmul_shape(c, c.shape(0), c.shape(second));
  };
  // clang-format off
  switch (c.node.op) {
    case Op::MatMul: product(c.in(0).type != Type::Unknown ? c.in(0).type : c.in(1).type, 1); break;
    case Op::MatMulInteger: product(Type::Int32, 1); break;
    case Op::QLinearMatMul: product(c.in(7).type, 3); break;
    case Op::Gemm: case Op::MsFusedGemm: infer_gemm(c); break;
    case Op::Einsum: infer_einsum(c); break;
    case Op::Softmax: case Op::LogSoftmax: case Op::Hardmax: case Op::InstanceNormalization: case Op::LRN:
    case Op::GroupNormalization: case Op::LpNormalization: case Op::MeanVarianceNormalization: case Op::RotaryEmbedding:
      c.copy_type_and_shape(0);
      break;
    case Op::BatchNormalization:
      c.copy_type_and_shape(0);
      for (size_t i = 1; i < c.node.outputs.size(); ++i) c.copy_type_and_shape(3, i);
      break;
    case Op::LayerNormalization: case Op::RMSNormalization: case Op::SimplifiedLayerNormalization:
      infer_layer_norm(c);
      break;
    case Op::LSTM: case Op::GRU: case Op::RNN: case Op::MsDynamicQuantizeLSTM: infer_recurrence(c); break;
    case Op::Attention: infer_attention(c); break;
    case Op::FlexAttention: infer_flex_attention(c); break;
    case Op::DFT: infer_dft(c); break;
    case Op::STFT: infer_stft(c); break;
    case Op::BlackmanWindow: case Op::HammingWindow: case Op::HannWindow:
      c.set(ir::to_type(c.node.integer("output_datatype", 1)), {c.expr(0)});
      break;
    default: return false;
  }
  // clang-format on
  return true;
}

}  // namespace trtmend::analysis
