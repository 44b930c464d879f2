#include "rewrite/builder.h"
#include "support/text.h"

namespace trtmend::rewrite {
namespace {

using ir::Op;

Val binary(Op kind, const Operand& a, const Operand& b) {
  const Val typed = a.value ? a.value : b.value;
  return typed.builder().op(kind, {a.as(typed), b.as(typed)});
}

std::string mention(const ir::Value& value) {
  return value.name.empty() ? "an intermediate value" : code(value.name);
}

}  // namespace

ir::Value* Val::value() const {
  if (value_ == nullptr) decline("an input is missing");
  return value_;
}

Builder& Val::builder() const {
  value();
  return *builder_;
}

const analysis::Fact& Val::fact() const {
  const Builder& owner = builder();
  return owner.facts()[*value_];
}

ir::Type Val::type() const {
  if (fact().type == ir::Type::Unknown) decline("the type of {} is unknown", mention(*value_));
  return fact().type;
}

const Shape& Val::shape() const {
  if (!fact().shape) decline("the rank of {} is unknown", mention(*value_));
  return *fact().shape;
}

int Val::axis(int64_t axis) const {
  if (axis < -rank() || axis >= rank()) decline("{} has no axis {}", mention(*value_), axis);
  return static_cast<int>(axis < 0 ? axis + rank() : axis);
}

int64_t Val::static_dim(int64_t at) const {
  if (!dim(at).is_constant()) decline("axis {} of {} is dynamic", at, mention(*value_));
  return dim(at).offset();
}

Ints Val::ints() const {
  if (auto known = fact().ints()) return std::move(*known);
  if (value_->constant() == nullptr) decline("{} is not a constant", mention(*value_));
  return value_->constant()->ints();
}

std::vector<double> Val::reals() const {
  if (auto known = fact().reals()) return std::move(*known);
  if (value_->constant() == nullptr) decline("{} is not a constant", mention(*value_));
  return value_->constant()->doubles();
}

Val Operand::as(Val other) const { return value ? value : other.builder().scalar(other.type(), number); }

Val operator+(Operand a, Operand b) { return binary(Op::Add, a, b); }
Val operator-(Operand a, Operand b) { return binary(Op::Sub, a, b); }
Val operator*(Operand a, Operand b) { return binary(Op::Mul, a, b); }
Val operator/(Operand a, Operand b) { return binary(Op::Div, a, b); }
Val operator<(Operand a, Operand b) { return binary(Op::Less, a, b); }
Val operator>(Operand a, Operand b) { return binary(Op::Greater, a, b); }
Val operator<=(Operand a, Operand b) { return binary(Op::LessOrEqual, a, b); }
Val operator>=(Operand a, Operand b) { return binary(Op::GreaterOrEqual, a, b); }
Val operator&(Val a, Val b) { return binary(Op::And, a, b); }
Val operator|(Val a, Val b) { return binary(Op::Or, a, b); }
Val negate(Val condition) { return condition.builder().op(Op::Not, {condition}); }
Val equal(Operand a, Operand b) { return binary(Op::Equal, a, b); }
Val min(Operand a, Operand b) { return binary(Op::Min, a, b); }
Val max(Operand a, Operand b) { return binary(Op::Max, a, b); }

Val where(Val condition, Operand if_true, Operand if_false) {
  const Val typed = if_true.value ? if_true.value : if_false.value;
  return condition.builder().op(Op::Where, {condition, if_true.as(typed), if_false.as(typed)});
}

}  // namespace trtmend::rewrite
