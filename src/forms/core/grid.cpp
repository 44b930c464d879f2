#include "forms/core/grid.h"

#include <algorithm>

#include "forms/core/formulas.h"
#include "forms/core/retype.h"
#include "forms/core/value_range.h"

namespace trtmend::forms {
namespace {

bool are_equal(Val a, Val b) {
  if (a.value_or_null() == b.value_or_null()) return true;
  const ir::Tensor* first = a ? constant_behind(*a.value()) : nullptr;
  const ir::Tensor* second = b ? constant_behind(*b.value()) : nullptr;
  if (first == nullptr || second == nullptr) return false;
  std::string buffer, other_buffer;
  return a.type() == b.type() && first->type == second->type &&
         first->bytes(buffer) == second->bytes(other_buffer);
}

}  // namespace

bool moves_codes(const ir::Node& node) {
  // These bring in elements from elsewhere.
  constexpr Op kMixers[] = {Op::Concat, Op::Where, Op::Pad, Op::Trilu, Op::ScatterElements, Op::ScatterND};
  return only_moves_data(node) && std::ranges::count(kMixers, node.op) == 0 && node.op != Op::TopK;
}

const ir::Value& source_of_codes(const ir::Value& value) {
  constexpr int kLongestChain = 64;
  const ir::Value* source = &value;
  for (int length = 0; length < kLongestChain; ++length) {
    const ir::Node* mover = source->producer;
    if (mover == nullptr || !only_moves_data(*mover) || mover->op == Op::Where || mover->input(0) == nullptr)
      break;
    source = mover->input(0);
  }
  return *source;
}

const ir::Tensor* constant_behind(const ir::Value& value) {
  const ir::Value* source = &value;
  while (source->producer != nullptr && source->producer->input(0) != nullptr &&
         (source->producer->op == Op::Identity || source->producer->op == Op::Cast))
    source = source->producer->input(0);
  return source->constant();
}

bool zero_point_is(const ir::Value* zero_point, double code) {
  if (zero_point == nullptr) return code == 0;
  const ir::Tensor* tensor = constant_behind(*zero_point);
  for (const ir::Node* maker = zero_point->producer; tensor == nullptr;) {
    if (maker != nullptr && maker->op == Op::ConstantOfShape) {
      const auto* fill = maker->get<const ir::Tensor*>("value");
      if (fill == nullptr) return code == 0;
      tensor = *fill;
    } else if (maker != nullptr && (maker->op == Op::Cast || moves_codes(*maker)) &&
               maker->input(0) != nullptr) {
      tensor = maker->input(0)->constant();
      maker = maker->input(0)->producer;
    } else {
      return false;
    }
  }
  std::string buffer;
  if (code == 0) return tensor->bytes(buffer).find_first_not_of('\0') == std::string_view::npos;
  return std::ranges::all_of(tensor->doubles(), [&](double element) { return element == code; });
}

Val as_float(Val x) {
  const ir::Tensor* tensor = x.value()->constant();
  if (x.type() == Type::Float) return x;
  if (tensor == nullptr || (ir::is_float(tensor->type) && ir::bits(tensor->type) < 16))
    return stored_if_constant(x.builder().cast(x, Type::Float));
  return x.builder().constant(Type::Float, tensor->dims, tensor->doubles());
}

Grid::Grid(Builder& b, const ir::Node& node)
    : Grid(b(is_quantize(node) ? node.output() : node.input(0)).type(), b(node.input(1)), b(node.input(2)),
           node.integer("axis", 1), node.integer("block_size", 0)) {}

double Grid::middle() const { return ir::is_signed(code_type) ? 0 : std::ldexp(1.0, ir::bits(code_type) - 1); }

bool Grid::has_same_numbers(const Grid& other) const {
  return code_type == other.code_type && are_equal(scale, other.scale) &&
         (are_equal(zero_point, other.zero_point) || (!has_offset() && !other.has_offset())) &&
         (is_per_tensor() || (axis == other.axis && block_size == other.block_size));
}

Grid Grid::signed_twin() const {
  Builder& b = scale.builder();
  const Type type = code_type == Type::UInt8 ? Type::Int8 : code_type == Type::UInt4 ? Type::Int4 : code_type;
  const auto dims = scale.fact().static_shape();
  if (!dims) decline("the shape of its scale is dynamic");
  const std::string zeros((*scale.fact().static_size() * ir::bits(type) + 7) / 8, '\0');
  return {type, scale, b.constant(b.model().new_tensor(type, *dims, zeros)), axis, block_size};
}

Attrs Grid::attributes() const {
  if (block_size != 0) return {{"axis", axis}, {"block_size", block_size}};
  return is_per_tensor() ? Attrs{} : Attrs{{"axis", axis}};
}

Val Grid::quantize(Val real) const {
  const bool states_type = zero_point || code_type == Type::UInt8;
  return real.builder().op(Op::QuantizeLinear,
                           {real, scale, states_type ? zero_point : signed_twin().zero_point}, attributes());
}

Val Grid::dequantize(Val codes) const {
  return codes.builder().op(Op::DequantizeLinear, {codes, scale, zero_point}, attributes());
}

Val Grid::spread(Val parameter, Val data) const {
  Builder& b = data.builder();
  const Val real = as_float(parameter);
  if (parameter.fact().static_size() == 1)
    return real.rank() == 0 || data.fact().rank() >= real.rank() ? real
                                                                 : stored_if_constant(b.reshape(real, {}));
  const int along = data.axis(axis);
  if (block_size == 0) return stored_if_constant(laid_along(real, along, data.rank()));
  return b.gather(real, b.iota(data.dim(along)) / static_cast<double>(block_size), along);
}

Val Grid::steps_to(Val real) const {
  Builder& b = real.builder();
  Val divisor = spread(scale, real);
  // Whatever is rounded to a grid with a scale of 0 comes back as 0, and so must not be a NaN.
  if (scale.value()->constant() != nullptr && std::ranges::count(scale.reals(), 0) != 0)
    divisor = stored_if_constant(where(equal(divisor, 0), 1, divisor));
  const Val exact = b.cast(real, Type::Float) / divisor;
  if (ir::is_float(code_type)) return rounded_to(exact, code_type);
  const auto bound = [&](int64_t code) {
    const Val limit = b.scalar(Type::Float, static_cast<double>(code));
    return has_offset() ? stored_if_constant(limit - spread(zero_point, real)) : limit;
  };
  const Val lowest = bound(ir::range(code_type).lowest);
  const Val highest = bound(ir::range(code_type).highest);
  const Val whole = unary(Op::Round, exact);
  return lowest.rank() == 0 ? b.op(Op::Clip, {whole, lowest, highest}) : min(max(whole, lowest), highest);
}

Val Grid::steps_of(Val codes) const {
  const Val whole = codes.builder().cast(codes, Type::Float);
  return has_offset() ? whole - spread(zero_point, codes) : whole;
}

Val Grid::real_from(Val steps) const { return steps * spread(scale, steps); }

Val Grid::codes_from(Val steps) const {
  Builder& b = steps.builder();
  if (!has_offset()) return b.cast(steps, code_type);
  // The bounds change no value, but show later steps that nothing wraps around.
  const auto [lowest, highest] = ir::range(code_type);
  return b.cast(
      b.op(Op::Clip, {steps + spread(zero_point, steps), b.scalar(Type::Float, static_cast<double>(lowest)),
                      b.scalar(Type::Float, static_cast<double>(highest))}),
      code_type);
}

}  // namespace trtmend::forms
