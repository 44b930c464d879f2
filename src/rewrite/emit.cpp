// Resynthesis: turns symbolic expressions back into nodes, using only what every release can compute shapes
// with.

#include <algorithm>

#include "rewrite/builder.h"
#include "support/text.h"
#include "target/indexing_limits.h"

namespace trtmend::rewrite {
namespace {

using ir::Op;
using ir::Type;
using sym::RealOp;

Type type_of(sym::Precision precision) {
  return precision == sym::Precision::Double ? Type::Double : Type::Float;
}

Op op_of(RealOp op) {
  switch (op) {
    case RealOp::Add: return Op::Add;
    case RealOp::Sub: return Op::Sub;
    case RealOp::Mul: return Op::Mul;
    case RealOp::Div: return Op::Div;
    case RealOp::Min: return Op::Min;
    case RealOp::Max: return Op::Max;
    case RealOp::Floor: return Op::Floor;
    case RealOp::Ceil: return Op::Ceil;
    case RealOp::Round: return Op::Round;
    default: return Op::Sqrt;
  }
}

}  // namespace

Val Builder::emit(const Shape& sizes) {
  if (const auto values = analysis::constants(sizes)) return ints(*values);
  Vals parts;
  for (auto next = sizes.begin(); next != sizes.end();) {
    const auto run_end = std::find_if_not(next, sizes.end(), [](Expr size) { return size.is_constant(); });
    parts.push_back(run_end != next ? emit(Shape(next, run_end)) : emit_size(*next));
    next = std::max(run_end, next + 1);
  }
  return concat(parts, 0);
}

Val Builder::emit_scalar(Expr size, Type type) {
  if (size.is_constant()) return constant(type, {}, std::array{size.offset()});
  return cast(squeeze(emit_size(size), {0}), type);
}

Val Builder::emit(const analysis::Fact& fact) {
  if (!fact.contents) decline("its value is not known from shapes and constants");
  if (const auto values = fact.ints()) return constant(fact.type, *fact.static_shape(), *values);
  if (const auto values = fact.reals()) return constant(fact.type, *fact.static_shape(), *values);
  if (const auto sizes = fact.exprs()) return cast(reshape(emit(*sizes), *fact.shape), fact.type);
  Vals parts;
  for (const analysis::Element& element : *fact.contents)
    parts.push_back(emit_real(std::get<sym::Real>(element), fact.type));
  return reshape(concat(parts, 0), *fact.shape);
}

Val Builder::emit_size(Expr size) {
  if (size.is_constant()) return ints({size.offset()});
  const auto key = std::pair(size.offset(), size.sum());
  if (const auto known = emitted_.sizes.find(key); known != emitted_.sizes.end()) return {*this, known->second};
  const auto remember = [&](Val value) {
    emitted_.sizes[key] = value.value();
    return value;
  };
  // A size read from the tensor at hand is one that TensorRT knows to be equal to it.
  for (ir::Value* input : anchor_ != nullptr ? anchor_->inputs : std::vector<ir::Value*>{}) {
    if (input == nullptr || !facts_[*input].shape || facts_[*input].container != ir::Container::Tensor)
      continue;
    const Shape& shape = *facts_[*input].shape;
    if (std::ssize(shape) > target::kLargestRank) continue;  // It is about to be done away with.
    const auto axis = std::ranges::find(shape, size);
    if (axis != shape.end()) return remember(dim_of(*input, static_cast<int>(axis - shape.begin())));
  }
  if (const sym::Atom* atom = size.atom()) return remember(emit_atom(*atom));
  Val total;
  for (const sym::Term& term : size.terms()) {
    Val product;
    for (const sym::Atom* factor : term.factors) {
      const Val value = emit_size(factor->scope->intern(0, {sym::Term{{factor}, 1}}));
      product = product ? product * value : value;
    }
    if (term.coefficient != 1) product = product * ints({term.coefficient});
    total = total ? total + product : product;
  }
  return remember(size.offset() != 0 ? total + ints({size.offset()}) : total);
}

Val Builder::emit_atom(const sym::Atom& atom) {
  using Kind = sym::Atom::Kind;
  if (atom.kind == Kind::Truncate)
    return cast(emit_real({0, atom.real}, type_of(atom.real->precision)), Type::Int64);
  if (atom.kind == Kind::Symbol) {
    const analysis::SymbolSource& source = facts_.source(atom.symbol);
    const bool is_at_hand = source.value != nullptr &&
                            (source.value->graph == nullptr || source.value->graph->encloses(*graph_)) &&
                            (anchor_ == nullptr || source.value->producer != anchor_);
    if (!is_at_hand) decline("it is not known from shapes and constants");
    if (!source.is_element) return dim_of(*source.value, source.index);
    const Val list = reshape({*this, source.value}, {*facts_[*source.value].static_size()});
    return cast(list.dim(0) == 1 ? list : gather(list, ints({source.index})), Type::Int64);
  }
  const Val a = emit_size(atom.a);
  const Val b = emit_size(atom.b);
  if (atom.kind != Kind::FloorDiv) return atom.kind == Kind::Min ? min(a, b) : max(a, b);
  // Div rounds toward zero.
  if (sym::lower_bound(atom.b) < 0) decline("the sign of the divisor {} is unknown", sym::to_string(atom.b));
  if (sym::lower_bound(atom.a) >= 0) return a / b;
  return (a + max(min(a, 0), -1) * (b - 1)) / b;
}

Val Builder::emit_real(sym::Real real, Type type) {
  if (real.is_constant()) return constant(type, {1}, std::array{real.constant});
  const sym::RealNode& node = *real.node;
  const Type own = type_of(node.precision);
  if (node.op == RealOp::FromInteger) return cast(cast(emit_size(node.integer), own), type);
  Val result = emit_real(node.a, own);
  if (node.op != RealOp::Convert) {
    const Op kind = op_of(node.op);
    const bool is_unary = kind == Op::Floor || kind == Op::Ceil || kind == Op::Round || kind == Op::Sqrt;
    result = is_unary ? op(kind, {result}) : op(kind, {result, emit_real(node.b, own)});
  }
  return cast(result, type);
}

Val Builder::dim_of(ir::Value& value, int axis) {
  ir::Value*& shape = emitted_.shapes[&value];
  if (shape == nullptr) shape = op(Op::Shape, {{*this, &value}}).value();
  return facts_[value].rank() == 1 ? Val(*this, shape) : gather({*this, shape}, ints({axis}));
}

}  // namespace trtmend::rewrite
