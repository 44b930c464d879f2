// Ops that work element by element. Their contents matter, since shapes are computed with them.

#include <algorithm>
#include <cmath>

#include "analysis/inference.h"

namespace trtmend::analysis {
namespace {

using ir::Op;
using ir::Type;
using sym::Real;
using sym::RealOp;
using Index = std::span<const int64_t>;

sym::Precision precision_of(Type type) {
  return type == Type::Double ? sym::Precision::Double : sym::Precision::Single;
}

Expr whole(const Element& element) {
  const auto* real = std::get_if<Real>(&element);
  if (real == nullptr) return std::get<Expr>(element);
  const auto integer = sym::as_integer(*real);
  if (!integer) decline("a float is not known to be whole");
  return *integer;
}

/// Sizes fit in 32 bits, as TensorRT demands. Anything else must be shown to fit, or it would wrap.
Expr fitted(Expr e, Type type) {
  if (type == Type::Int64 || (type == Type::Int32 && !e.is_constant() && (e.tags() & tag::kData) == 0 &&
                              std::abs(e.offset() / 2) < 1 << 29))
    return e;
  const auto [lowest, highest] = ir::range(type);
  if (!sym::proves_at_most(lowest, e) || !sym::proves_at_most(e, highest)) decline("a value may wrap");
  return e;
}

Expr compare(Op op, const Element& a, const Element& b) {
  if (op == Op::Greater) return compare(Op::Less, b, a);
  if (op == Op::GreaterOrEqual) return compare(Op::LessOrEqual, b, a);
  const auto* x = std::get_if<Real>(&a);
  const auto* y = std::get_if<Real>(&b);
  if (x != nullptr && y != nullptr && x->is_constant() && y->is_constant()) {
    const auto order = x->constant <=> y->constant;
    return (op == Op::Equal ? order == 0 : op == Op::Less ? order < 0 : order <= 0) ? 1 : 0;
  }
  if (op == Op::Equal) return sym::equal(whole(a), whole(b));
  return op == Op::Less ? sym::less(whole(a), whole(b)) : 1 - sym::less(whole(b), whole(a));
}

Expr combine_integers(Op op, Expr a, Expr b) {
  switch (op) {
    case Op::Add:
    case Op::Sum: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul:
    case Op::And: return a * b;
    case Op::Div: return sym::truncating_div(a, b);
    case Op::Mod: return sym::mod(a, b);
    case Op::Min: return sym::min(a, b);
    case Op::Max:
    case Op::Or: return sym::max(a, b);
    case Op::Xor: return a + b - 2 * a * b;
    case Op::Pow:
      if (!b.is_constant() || b.offset() < 0 || b.offset() > 32) decline("an exponent is unknown");
      return sym::product(std::vector<Expr>(b.offset(), a));
    default: decline("no arithmetic is known for this op");
  }
}

Real combine_reals(Op op, sym::Precision precision, Real a, Real b) {
  switch (op) {
    case Op::Add:
    case Op::Sum: return sym::apply(RealOp::Add, precision, a, b);
    case Op::Sub: return sym::apply(RealOp::Sub, precision, a, b);
    case Op::Mul: return sym::apply(RealOp::Mul, precision, a, b);
    case Op::Div: return sym::apply(RealOp::Div, precision, a, b);
    case Op::Min: return sym::apply(RealOp::Min, precision, a, b);
    case Op::Max: return sym::apply(RealOp::Max, precision, a, b);
    case Op::Pow:
      // Runtimes round other powers differently.
      if (b == Real{2}) return sym::apply(RealOp::Mul, precision, a, a);
      [[fallthrough]];
    default: decline("no arithmetic is known for this op");
  }
}

Element convert(const Element& element, Type to) {
  const auto* real = std::get_if<Real>(&element);
  if (to == Type::Bool)
    return 1 - compare(Op::Equal, element, real != nullptr ? Element(Real{}) : Element(Expr(0)));
  if (!ir::is_float(to)) return fitted(real != nullptr ? sym::truncate(*real) : std::get<Expr>(element), to);
  if (real != nullptr) return sym::apply(RealOp::Convert, precision_of(to), *real);
  return sym::from_integer(std::get<Expr>(element), precision_of(to));
}

Element apply_unary(Op op, Type type, const Element& element) {
  if (const auto* real = std::get_if<Real>(&element)) {
    const sym::Precision precision = precision_of(type);
    switch (op) {
      case Op::Floor: return sym::apply(RealOp::Floor, precision, *real);
      case Op::Ceil: return sym::apply(RealOp::Ceil, precision, *real);
      case Op::Round: return sym::apply(RealOp::Round, precision, *real);
      case Op::Sqrt: return sym::apply(RealOp::Sqrt, precision, *real);
      case Op::Neg: return sym::apply(RealOp::Mul, precision, *real, Real{-1});
      case Op::Reciprocal: return sym::apply(RealOp::Div, precision, Real{1}, *real);
      case Op::Relu: return sym::apply(RealOp::Max, precision, *real, Real{0});
      default: return sym::from_integer(whole(apply_unary(op, Type::Int64, whole(element))), precision);
    }
  }
  const Expr e = std::get<Expr>(element);
  switch (op) {
    case Op::Neg: return fitted(-e, type);
    case Op::Abs: return fitted(sym::abs(e), type);
    case Op::Sign: return sym::clamp(e, -1, 1);
    case Op::Relu: return sym::max(e, 0);
    case Op::Not: return 1 - e;
    default: decline("no arithmetic is known for this op");
  }
}

/// Returns whether all inputs' contents are known.
bool broadcast_inputs(Inference& c, Type type) {
  c.out().type = type;
  Shape shape = c.shape(0);
  bool known = c.in(0).contents.has_value();
  for (size_t i = 1; i < c.node.inputs.size(); ++i) {
    shape = c.broadcast(shape, c.shape(i));
    known &= c.in(i).contents.has_value();
  }
  c.out().shape = std::move(shape);
  return known;
}

void infer_arithmetic(Inference& c) {
  const Type type = c.in(0).type != Type::Unknown || c.node.op == Op::Pow ? c.in(0).type
                                                                          : c.in(c.node.inputs.size() - 1).type;
  if (!broadcast_inputs(c, type)) return;
  generate_contents(c.out(), [&](Index index) {
    Element result = element_at(c.in(0), index);
    for (size_t i = 1; i < c.node.inputs.size(); ++i) {
      const Element& operand = element_at(c.in(i), index);
      if (c.node.op == Op::Mod && c.node.integer("fmod", 0) != 0) {
        result =
            convert(whole(result) - whole(operand) * sym::truncating_div(whole(result), whole(operand)), type);
      } else {
        const bool is_integer_exponent = c.node.op == Op::Pow && ir::is_float(type);
        result = combine(c.node.op, type, result, is_integer_exponent ? convert(operand, type) : operand);
      }
    }
    return result;
  });
}

void infer_where(Inference& c) {
  const Type type = c.in(1).type != Type::Unknown ? c.in(1).type : c.in(2).type;
  if (!broadcast_inputs(c, type)) return;
  generate_contents(c.out(), [&](Index index) -> Element {
    const Expr condition = whole(element_at(c.in(0), index));
    if (condition.is_constant()) return element_at(c.in(condition == 0 ? 2 : 1), index);
    return convert(sym::select(condition, whole(element_at(c.in(1), index)), whole(element_at(c.in(2), index))),
                   type);
  });
}

void infer_clip(Inference& c) {
  c.copy_type_and_shape(0);
  if (!c.in(0).contents) return;
  generate_contents(c.out(), [&](Index index) {
    Element result = element_at(c.in(0), index);
    for (const auto& [input, op] : {std::pair(1, Op::Max), std::pair(2, Op::Min)}) {
      if (c.has(input) && c.contents(input).size() != 1) decline("a scalar is needed");
      if (c.has(input)) result = combine(op, c.in(0).type, result, c.contents(input).front());
    }
    return result;
  });
}

void infer_cast(Inference& c, Type to) {
  c.copy_type_and_shape(0);
  c.out().type = to;
  if (!c.in(0).contents) return;
  generate_contents(c.out(), [&](Index index) { return convert(element_at(c.in(0), index), to); });
}

Type quantized_type(Inference& c) {
  if (c.has(2)) return c.in(2).type;
  const Type stated = ir::to_type(c.node.integer("output_dtype", 0));
  return stated != Type::Unknown ? stated : Type::UInt8;
}

}  // namespace

Element combine(Op op, Type type, const Element& a, const Element& b) {
  if (!ir::is_float(type)) return fitted(combine_integers(op, whole(a), whole(b)), type);
  if (!std::holds_alternative<Real>(a) || !std::holds_alternative<Real>(b)) decline("types are mixed");
  return combine_reals(op, precision_of(type), std::get<Real>(a), std::get<Real>(b));
}

bool infer_elementwise(Inference& c) {
  const Op op = c.node.op;
  const auto retyped = [&](Type type, size_t output = 0) {
    c.copy_type_and_shape(0, output);
    if (type != Type::Unknown) c.out(output).type = type;
  };
  // clang-format off
  switch (op) {
    case Op::Add: case Op::Sub: case Op::Mul: case Op::Div: case Op::Mod: case Op::Pow: case Op::Min: case Op::Max:
    case Op::Sum: case Op::And: case Op::Or: case Op::Xor:
      infer_arithmetic(c);
      break;
    case Op::Mean: case Op::BitShift: case Op::BitwiseAnd: case Op::BitwiseOr: case Op::BitwiseXor: case Op::PRelu:
      broadcast_inputs(c, c.in(0).type);
      break;
    case Op::Equal: case Op::Less: case Op::LessOrEqual: case Op::Greater: case Op::GreaterOrEqual:
      if (!broadcast_inputs(c, Type::Bool)) break;
      generate_contents(c.out(), [&](Index i) { return compare(op, element_at(c.in(0), i), element_at(c.in(1), i)); });
      break;
    case Op::Abs: case Op::Neg: case Op::Sign: case Op::Not: case Op::Floor: case Op::Ceil: case Op::Round:
    case Op::Sqrt: case Op::Reciprocal: case Op::Relu:
      c.copy_type_and_shape(0);
      if (!c.in(0).contents) break;
      generate_contents(c.out(), [&](Index i) { return apply_unary(op, c.in(0).type, element_at(c.in(0), i)); });
      break;
    case Op::Acos: case Op::Acosh: case Op::Asin: case Op::Asinh: case Op::Atan: case Op::Atanh: case Op::BitwiseNot:
    case Op::Celu: case Op::Cos: case Op::Cosh: case Op::Elu: case Op::Erf: case Op::Exp: case Op::Expm1: case Op::Gelu:
    case Op::HardSigmoid: case Op::HardSwish: case Op::LeakyRelu: case Op::Log: case Op::Log1p: case Op::Mish:
    case Op::Selu: case Op::Shrink: case Op::Sigmoid: case Op::Sin: case Op::Sinh: case Op::Softplus: case Op::Softsign:
    case Op::Swish: case Op::Tan: case Op::Tanh: case Op::ThresholdedRelu: case Op::ImageScaler:
    case Op::ParametricSoftplus: case Op::ScaledTanh:
      c.copy_type_and_shape(0);
      break;
    case Op::Identity:
      c.copy_type_and_shape(0);
      c.out().contents = c.in(0).contents;
      break;
    case Op::Dropout:
      c.copy_type_and_shape(0);
      retyped(Type::Bool, 1);
      if (c.has(2) && c.in(2).scalar() != 0) c.out().level = c.out(1).level = Level::Data;
      break;
    case Op::IsNaN: case Op::IsInf: retyped(Type::Bool); break;
    case Op::RandomNormalLike: case Op::RandomUniformLike: case Op::Bernoulli: case Op::EyeLike:
      retyped(ir::to_type(c.node.integer("dtype", 0)));
      break;
    case Op::QuantizeLinear: case Op::MsQuantizeLinear: retyped(quantized_type(c)); break;
    case Op::DequantizeLinear: case Op::MsDequantizeLinear:
      retyped(c.in(1).type);
      if (c.node.integer("output_dtype", 0) != 0) retyped(ir::to_type(c.node.integer("output_dtype")));
      break;
    case Op::DynamicQuantizeLinear:
      retyped(Type::UInt8);
      c.set(Type::Float, {}, 1);
      c.set(Type::UInt8, {}, 2);
      break;
    case Op::Cast: infer_cast(c, ir::to_type(c.node.integer("to"))); break;
    case Op::CastLike: infer_cast(c, c.in(1).type); break;
    case Op::Where: infer_where(c); break;
    case Op::Clip: infer_clip(c); break;
    default: return false;
  }
  // clang-format on
  return true;
}

}  // namespace trtmend::analysis
