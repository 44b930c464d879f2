#include "analysis/slicing.h"

#include "support/error.h"

namespace trtmend::analysis {
namespace {

/// A start or an end, counted from the front and not yet clamped.
Expr from_front(Expr place, Expr length) {
  // Exporters write "the very end" as any huge number, and no size is that large.
  constexpr int64_t kHuge = 1'000'000'000;
  if (!length.is_constant() && place.is_constant() && place.offset() >= kHuge) return length;
  if (!length.is_constant() && place.is_constant() && place.offset() <= -kHuge) return -1;
  return sym::select(sym::less(place, 0), place.is_constant() && place.offset() >= 0 ? place : place + length,
                     place);
}

}  // namespace

Cut cut(Expr length, Expr start, Expr end, int64_t step) {
  if (step == 0) decline("a step is zero");
  const bool ends_at_largest =
      end == ir::range(ir::Type::Int64).highest || end == ir::range(ir::Type::Int32).highest;
  // Backwards to the largest integer: nothing says ONNX, everything says ONNX Runtime.
  if (step < 0 && ends_at_largest) decline("runtimes disagree");
  start = from_front(start, length);
  end = from_front(end, length);
  if (step > 0) {
    const Expr first = sym::max(start, 0);
    return {first, sym::max(sym::ceil_div(sym::min(end, length) - first, step), 0)};
  }
  const Expr first = sym::min(sym::max(start, 0), length - 1);
  return {first, sym::max(sym::ceil_div(first - sym::max(end, -1), -Expr(step)), 0)};
}

}  // namespace trtmend::analysis
