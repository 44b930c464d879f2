#include "forms/core/integer_ops.h"

#include <algorithm>

#include "forms/core/retype.h"

namespace trtmend::forms {
namespace {

void relu(Builder& b) { b.replace(max(b.input(0), 0)); }
void sign(Builder& b) { b.replace(min(max(b.input(0), -1), 1)); }

void prelu(Builder& b) {
  const Val x = b.input(0);
  b.replace(where(x < 0, x * b.input(1), x));
}

/// A float can always tell 0 from 1.
void find_extreme(Builder& b) {
  const Val x = b.input(0);
  const Op reduction = b.anchor().op == Op::ArgMax ? Op::ReduceMax : Op::ReduceMin;
  const Val extreme = b.reduce(reduction, x, {b.anchor().integer("axis", 0)});
  const Attrs attributes(b.anchor().attributes.begin(), b.anchor().attributes.end());
  b.replace(b.op(Op::ArgMax, {b.cast(equal(x, extreme), Type::Float)}, attributes));
}

Val product_by_sums(Val left, Val right) {
  constexpr int64_t kMostProducts = int64_t{1} << 28;
  Builder& b = left.builder();
  const Val products = right.rank() == 1 ? left * right
                       : left.rank() == 1
                           ? b.unsqueeze(left, {1}) * right
                           : b.unsqueeze(left, {left.rank()}) * b.unsqueeze(right, {right.rank() - 2});
  const sym::Interval count = b.facts().bounds_in_profile(sym::product(products.shape()));
  if (count.has_upper() && count.hi > kMostProducts) decline("it would hold {} products at once", count.hi);
  b.note("every product is formed before the sum, which takes more time and memory than a MatMul");
  return b.reduce(Op::ReduceSum, products, {products.rank() - (right.rank() == 1 ? 1 : 2)}, false);
}

void matmul(Builder& b) { b.replace(product_by_sums(b.input(0), b.input(1))); }

void gemm(Builder& b) {
  const auto operand = [&](int index, std::string_view flag) {
    return b.anchor().integer(flag, 0) != 0 ? b.transpose(b.input(index), {1, 0}) : b.input(index);
  };
  const auto scaled = [&](Val x, std::string_view attribute) {
    const double factor = b.anchor().real(attribute, 1);
    if (factor != std::trunc(factor)) decline("its `{}` is not a whole number", attribute);
    return factor == 1 ? x : x * factor;
  };
  const Val product = scaled(b.op(Op::MatMul, {operand(0, "transA"), operand(1, "transB")}), "alpha");
  b.replace(b.input(2) ? product + scaled(b.input(2), "beta") : product);
}

Val constant_power(Val base, int64_t exponent) {
  if (exponent == 1) return base;
  const Val rest = constant_power(base * base, exponent / 2);
  return exponent % 2 == 0 ? rest : rest * base;
}

/// By squaring. From an exponent of 64 on, every base but 0, 1 and -1 overflows, and for those only parity
/// counts.
Val variable_power(Val base, Val exponent) {
  constexpr int kBits = 6;
  const auto last_bit = [](Val x) { return x - x / 2 * 2; };
  const Val size = max(exponent, 0 - exponent);
  Val bits = min(size, last_bit(size) + ((1 << kBits) - 2));
  Val result = base.builder().scalar(base.type(), 1);
  Val square = base;
  for (int bit = 0; bit < kBits; ++bit, bits = bits / 2, square = square * square)
    result = where(equal(last_bit(bits), 1), result * square, result);
  return where((exponent < 0) & ((base > 1) | (base < -1)), 0, result);
}

void power(Builder& b) {
  const Val base = b.input(0);
  const Val exponent = b.input(1);
  if (ir::is_float(base.type())) return b.replace(b.again({base, widened(exponent, base.type())}));
  if (exponent.fact().static_size() == 1 && exponent.rank() <= base.rank() &&
      exponent.value()->constant() != nullptr) {
    const double value = exponent.reals().front();
    if (value >= 1 && value < 64 && value == std::trunc(value))
      return b.replace(constant_power(base, static_cast<int64_t>(value)));
  }
  if (ir::is_float(exponent.type())) decline("its exponent may not be a whole number");
  b.replace(variable_power(base, exponent));
}

constexpr Form kForms[] = {
    {Op::Relu, "writes it as Max", relu},
    {Op::Sign, "writes it with Min and Max", sign},
    {Op::PRelu, "writes it with Where", prelu},
    {Op::ArgMax, "looks for the element that equals the maximum", find_extreme},
    {Op::ArgMin, "looks for the element that equals the minimum", find_extreme},
    {Op::MatMul, "writes it with Mul and ReduceSum", matmul},
    {Op::Gemm, "writes it with MatMul", gemm},
    {Op::Pow, "multiplies it out, or casts the exponent of a float", power},
};

}  // namespace

const Form* integer_form_of(Op op) {
  const Form* found = std::ranges::find(kForms, op, &Form::op);
  return found != std::end(kForms) ? found : nullptr;
}

}  // namespace trtmend::forms
