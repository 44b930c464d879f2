// Ops that compute. Where one would mix padding in, the padding is first set to what changes nothing.

#include <algorithm>

#include "forms/bounding/step.h"
#include "forms/core/formulas.h"
#include "forms/core/indices.h"
#include "onnx/spelling.h"

namespace trtmend::forms {
namespace {

Ints all_axes(const Padded& x) { return axes_between(0, x.rank()); }

void broadcasting(Step& s) {
  std::vector<Padded*> operands;
  for (Padded& operand : s.in) operands.push_back(&operand);
  unite_from_back(operands);
  const bool divides = (s.node.op == Op::Div || s.node.op == Op::Mod) && ir::is_integer(s.in[1].type());
  if (divides && s.in[1].data().fact().level == analysis::Level::Data)
    s.in[1] = s.in[1].with_data(where(equal(s.in[1].data(), 0), 1, s.in[1].data()));
  s.again();
}

void reduction(Step& s, Op op, const Ints& axes) {
  Padded& x = s.in[0];
  const bool is_ordering = op == Op::ReduceMax || op == Op::ReduceMin || op == Op::ReduceLogSumExp;
  x = x.masked(axes, is_ordering ? extreme_of(s.b, x.type(), op != Op::ReduceMin)
                                 : s.b.scalar(x.type(), op == Op::ReduceProd ? 1 : 0));
  Expr count = 1;
  for (const int64_t axis : axes) count = count * x.size(axis);
  s.again();
  if (op != Op::ReduceMean || !s.sizes.varies(count)) return;
  const Val sum = s.b.reduce(Op::ReduceSum, widened(x.data()), axes, s.node.integer("keepdims", 1) != 0);
  s.give(s.out[0].with_data(s.b.cast(sum / s.b.emit_scalar(sym::max(count, 1), sum.type()), x.type())));
}

Ints reduced_axes(const Step& s) {
  const Ints axes = s.in[1] ? s.in[1].data().ints() : Ints{};
  return axes.empty() && s.node.integer("noop_with_empty_axes", 0) == 0 ? all_axes(s.in[0]) : axes;
}

/// Both sides are masked, since zero times NaN is not zero.
void contract(const std::vector<Lane>& lanes) {
  unite(lanes);
  for (const auto [tensor, axis] : lanes) *tensor = tensor->masked({axis}, 0.0);
}

void einsum(Step& s) {
  std::string equation(s.node.text("equation", ""));
  std::erase(equation, ' ');
  const size_t arrow = equation.find("->");
  if (arrow == std::string::npos || equation.find('.') != std::string::npos) s.refuse();
  std::map<char, std::vector<Lane>> lanes;
  size_t operand = 0;
  int axis = 0;
  for (const char letter : equation.substr(0, arrow)) {
    if (letter != ',' && operand < s.node.inputs.size()) lanes[letter].push_back({&s.in[operand], axis++});
    if (letter == ',') std::tie(operand, axis) = std::pair(operand + 1, 0);
  }
  for (const auto& [letter, shared] : lanes) {
    unite(shared, true);
    if (equation.find(letter, arrow) != std::string::npos) continue;
    for (const auto [tensor, at] : shared) *tensor = tensor->masked({at}, 0.0);
  }
}

void product(Step& s) {
  Padded& left = s.in[0];
  Padded& right = s.in[1];
  if (s.node.op == Op::Einsum) {
    einsum(s);
  } else if (s.node.op == Op::MatMul) {
    unite_from_back({&left, &right}, 2);
    contract({{&left, left.rank() - 1}, {&right, std::max(right.rank() - 2, 0)}});
  } else {
    if (s.in[2].is_padded()) s.refuse();
    contract({{&left, s.node.integer("transA", 0) != 0 ? 0 : 1},
              {&right, s.node.integer("transB", 0) != 0 ? 1 : 0}});
  }
  s.again();
}

void sliding_window(Step& s) {
  Padded& x = s.in[0];
  Ints axes = axes_between(2, x.rank());
  const bool slides_over_padding = std::ranges::any_of(axes, [&](int64_t axis) { return x.varies(axis); });
  const auto has = [&](std::string_view list, int64_t usual) {
    return std::ranges::any_of(s.node.integers(list), [&](int64_t each) { return each != usual; });
  };
  // Where these pad depends on the size.
  const bool pads_to_fit = s.node.text("auto_pad", "").starts_with("SAME");
  const bool counts_real = s.node.op == Op::AveragePool &&
                           (s.node.integer("ceil_mode", 0) != 0 ||
                            ((has("pads", 0) || pads_to_fit) && s.node.integer("count_include_pad", 0) == 0));
  if (slides_over_padding && ((pads_to_fit && has("strides", 1)) || s.node.has("output_shape") || counts_real))
    s.refuse();
  if (s.node.output_is_used(1)) s.refuse();
  x = x.masked(axes, s.node.op == Op::MaxPool ? extreme_of(s.b, x.type(), true) : s.b.scalar(x.type(), 0));
  axes.push_back(0);
  s.demand_padding_within(axes);
  s.again();
}

void recurrence(Step& s) {
  Builder& b = s.b;
  if (s.node.integer("layout", 0) != 0) s.refuse();
  std::vector<Lane> batch{{&s.in[0], 1}};
  for (const int input : {4, 5, 6}) {
    if (s.in[input]) batch.push_back({&s.in[input], input == 4 ? 0 : 1});
  }
  unite(batch);
  const Val steps = as_index(b, s.in[0].size(0));
  if (s.in[0].varies(0) || s.in[4].is_padded()) {
    const Val lengths = s.in[4] ? s.in[4].data() : b.expand(steps, {s.in[0].data().dim(1)});
    s.in[4] = {
        s.sizes, min(max(lengths, 0), min(steps, as_index(b, s.in[0].data().dim(0)))), {s.in[0].size(1)}};
  }
  s.again();
}

void instance_normalization(Step& s) {
  const Padded& x = s.in[0];
  Ints axes = axes_between(2, x.rank());
  Expr count = 1;
  for (const int64_t axis : axes) count = count * x.size(axis);
  if (x.varies(1)) s.refuse();
  if (!s.sizes.varies(count)) return s.again();
  const auto mean = [&](Val y) {
    const Val sum = s.b.reduce(Op::ReduceSum, x.with_data(y).masked(axes, 0.0).data(), axes);
    return sum / s.b.emit_scalar(count, sum.type());
  };
  const Val centred = widened(x.data()) - mean(widened(x.data()));
  const Val spread = unary(Op::Sqrt, mean(centred * centred) + s.node.real("epsilon", 1e-5F));
  const auto by_channel = [&](size_t input) { return laid_along(s.in[input].data(), 1, x.rank()); };
  s.give(x.with_data(s.b.cast(centred / spread, x.type()) * by_channel(1) + by_channel(2)));
}

/// An op that works on each slice along `axes` alone.
void apart(Step& s, const Ints& axes) {
  s.demand_padding_within(axes);
  s.again();
}

}  // namespace

bool pad_arithmetic(Step& s) {
  using enum Op;
  Padded& x = s.in[0];
  // clang-format off
  switch (s.node.op) {
    case Add: case Sub: case Mul: case Div: case Mod: case Pow: case Min: case Max: case Sum: case Mean: case And:
    case Or: case Xor: case BitShift: case BitwiseAnd: case BitwiseOr: case BitwiseXor: case PRelu: case Equal:
    case Less: case LessOrEqual: case Greater: case GreaterOrEqual: case Where:
      broadcasting(s);
      break;
    case Abs: case Neg: case Sign: case Not: case Floor: case Ceil: case Round: case Sqrt: case Reciprocal: case Relu:
    case Acos: case Acosh: case Asin: case Asinh: case Atan: case Atanh: case BitwiseNot: case Celu: case Cos:
    case Cosh: case Elu: case Erf: case Exp: case Gelu: case HardSigmoid: case HardSwish: case LeakyRelu: case Log:
    case Mish: case Selu: case Shrink: case Sigmoid: case Sin: case Sinh: case Softplus: case Softsign: case Swish:
    case Tan: case Tanh: case ThresholdedRelu: case IsNaN: case IsInf: case Clip: case Dropout: case Trilu:
    case EyeLike: case OneHot: case QuantizeLinear: case DequantizeLinear: case BatchNormalization:
    case RandomNormalLike: case RandomUniformLike:
      apart(s, all_axes(x));
      break;
    case InstanceNormalization: instance_normalization(s); break;
    case GroupNormalization: case LRN: case DepthToSpace: case SpaceToDepth:
      apart(s, {0});
      break;
    case LayerNormalization: case RMSNormalization: case LpNormalization:
      apart(s, axes_between(0, x.axis(s.node.integer("axis", -1))));
      break;
    case Softmax: case LogSoftmax: case Hardmax:
      if (s.node.has(onnx::mark::kFlattens) && x.axis(s.node.integer("axis", 1)) != x.rank() - 1)
        s.demand_padding_within(axes_between(0, x.axis(s.node.integer("axis", 1))));
      x = x.masked({s.node.integer("axis", -1)}, extreme_of(s.b, x.type(), true));
      s.again();
      break;
    case CumSum:
      x = x.masked(s.in[1].data().ints(), 0.0);
      s.again();
      break;
    case CastLike: s.give(x.with_data(s.b.cast(x.data(), s.in[1].type()))); break;
    case GlobalAveragePool: reduction(s, ReduceMean, axes_between(2, x.rank())); break;
    case GlobalMaxPool: reduction(s, ReduceMax, axes_between(2, x.rank())); break;
    case MatMul: case Gemm: case Einsum: product(s); break;
    case Conv: case ConvTranspose: case MaxPool: case AveragePool: case LpPool: sliding_window(s); break;
    case LSTM: case GRU: case RNN: recurrence(s); break;
    case Resize: pad_resize(s); break;
    case RoiAlign: case GridSample:
      unite({{&s.in[1], 0}, {s.node.op == RoiAlign ? &s.in[2] : &x, 0}});
      for (int axis = s.node.op == RoiAlign ? 0 : 1; axis < x.rank(); ++axis) {
        if (x.varies(axis)) s.refuse();
      }
      for (Padded& places : std::span(s.in).subspan(1, s.node.inputs.size() - 1))
        places = places.masked(all_axes(places), 0.0);
      s.again();
      break;
    default:
      if (!ir::is_reduction(s.node.op)) return false;
      reduction(s, s.node.op, reduced_axes(s));
  }
  // clang-format on
  return true;
}

}  // namespace trtmend::forms
