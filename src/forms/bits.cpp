// Bit operations, by arithmetic. Narrow integers are widened first, and wrap around at the end.

#include "forms/core/retype.h"
#include "forms/core/value_range.h"

namespace trtmend::forms {
namespace {

Val operand(Builder& b, int index) {
  const Val x = b.input(index);
  return x.type() == Type::Int32 || x.type() == Type::Int64 ? x : widened(x, carrier_of(x.type()));
}

void finish(Builder& b, Val result) { b.replace(narrowed(result, b.input(0).type())); }

/// Never negative, for a positive divisor.
Val remainder(Val x, rewrite::Operand divisor) { return x.builder().op(Op::Mod, {x, divisor.as(x)}); }
Val floor_div(Val x, rewrite::Operand divisor) { return (x - remainder(x, divisor)) / divisor; }

/// If it is a constant whose elements are all the same, and broadcasts `other` no further.
std::optional<int64_t> as_number(Val x, Val other) {
  const auto known = x.fact().scalar();
  return known && x.rank() <= other.rank() ? known : std::nullopt;
}

/// A mask of one run of ones, as nearly all are, keeps the difference of two remainders.
Val and_with_run(Val x, int64_t mask) {
  const int64_t lowest_bit = mask & -mask;
  if (mask <= 0 || mask >= 1 << 30 || ((mask + lowest_bit) & mask) != 0) return {};
  const Val low_bits = remainder(x, static_cast<double>(mask + lowest_bit));
  return lowest_bit == 1 ? low_bits : low_bits - remainder(x, static_cast<double>(lowest_bit));
}

/// Four bits at a time, from a table. The top digit is signed.
Val and_by_digits(Val x, Val y, int bits) {
  constexpr int kBase = 16;
  Builder& b = x.builder();
  Ints table(size_t{kBase} * kBase);
  for (int i = 0; i < std::ssize(table); ++i) table[i] = i / kBase & i % kBase;
  const Val digits = b.constant(x.type(), {std::ssize(table)}, table);
  const Val digit = b.gather(digits, remainder(x, kBase) * kBase + remainder(y, kBase));
  if (bits > 4) return and_by_digits(floor_div(x, kBase), floor_div(y, kBase), bits - 4) * kBase + digit;
  return digit - b.cast((x < 0) & (y < 0), x.type()) * kBase;
}

Val bitwise_and(Builder& b, Val x, Val y) {
  for (const auto& [data, mask] : {std::pair(x, y), std::pair(y, x)}) {
    const auto number = as_number(mask, data);
    if (const Val result = number ? and_with_run(data, *number) : Val{}) return result;
  }
  const double magnitude =
      std::max(range_of(b.facts(), *x.value()).magnitude(), range_of(b.facts(), *y.value()).magnitude());
  const int bits = std::min(ir::bits(b.input(0).type()), std::ilogb(std::clamp(magnitude, 1.0, 0x1p64)) + 1);
  if (bits > 8) b.note(fmt::format("it takes {} table look-ups for each element", (bits + 3) / 4));
  return and_by_digits(x, y, bits);
}

void logic(Builder& b) {
  const Val x = operand(b, 0);
  const Val y = operand(b, 1);
  const Val both = bitwise_and(b, x, y);
  if (b.anchor().op == Op::BitwiseAnd) return finish(b, both);
  finish(b, b.anchor().op == Op::BitwiseOr ? x - both + y : x - both + (y - both));
}

void complement(Builder& b) {
  const Type type = b.input(0).type();
  const bool is_short_unsigned = !ir::is_signed(type) && ir::bits(type) < 64;
  finish(b, (is_short_unsigned ? static_cast<double>(ir::range(type).highest) : -1) - operand(b, 0));
}

/// A shift by the type's width or more, or by less than nothing, moves every bit out.
void shift(Builder& b) {
  const Val x = operand(b, 0);
  const Val count = operand(b, 1);
  const int width = ir::bits(b.input(0).type());
  const bool is_left = b.anchor().text("direction", "") == "LEFT";
  // The carrier's own top bit is no positive divisor, and a shift right by that much leaves only the sign.
  const int usable = is_left ? width : std::min(width, ir::bits(x.type()) - 1);
  const auto shifted = [&](Val power) { return is_left ? x * power : floor_div(x, power); };
  Ints powers;
  for (int bit = 0; bit < usable; ++bit) powers.push_back(static_cast<int64_t>(uint64_t{1} << bit));
  if (const auto known = as_number(count, x); known && *known >= 0 && *known < usable)
    return finish(b, shifted(b.constant(x.type(), {}, std::span(&powers[*known], 1))));
  const Val kept = min(max(count, 0), usable - 1);
  const Val emptied = is_left ? b.scalar(x.type(), 0) : 0 - b.cast(x < 0, x.type());
  finish(b,
         where(equal(kept, count), shifted(b.gather(b.constant(x.type(), {usable}, powers), kept)), emptied));
}

}  // namespace

extern const Family bits{
    {Op::BitwiseAnd, "writes it with integer arithmetic", logic},
    {Op::BitwiseOr, "writes it with integer arithmetic", logic},
    {Op::BitwiseXor, "writes it with integer arithmetic", logic},
    {Op::BitwiseNot, "writes it as a subtraction", complement},
    {Op::BitShift, "multiplies or divides by a power of two", shift},
};

}  // namespace trtmend::forms
