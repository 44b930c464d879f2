#include <algorithm>
#include <numeric>

#include "rewrite/builder.h"

namespace trtmend::rewrite {

using ir::Op;
using ir::Type;

Val Builder::cast(Val x, Type to) {
  return x.fact().type == to ? x : op(Op::Cast, {x}, {{"to", static_cast<int64_t>(to)}});
}

Val Builder::reshape(Val x, const Shape& shape) {
  if (x.fact().shape == shape) return x;
  Shape stated = shape;
  const auto is_dynamic = [](Expr size) { return !size.is_constant(); };
  const auto may_be_zero = [](Expr size) { return size != -1 && sym::lower_bound(size) < 1; };
  if (std::ranges::count_if(stated, is_dynamic) == 1 && std::ranges::count(stated, 0) == 0 &&
      std::ranges::count(stated, -1) == 0) {
    // TensorRT fuses more readily around a constant shape.
    std::ranges::replace_if(stated, is_dynamic, -1);
  } else if (std::ranges::any_of(stated, may_be_zero) && std::ranges::count(stated, -1) == 0) {
    return op(Op::Reshape, {x, emit(stated)}, {{"allowzero", 1}});
  }
  return op(Op::Reshape, {x, emit(stated)});
}

Val Builder::expand(Val x, const Shape& shape) {
  return x.fact().shape == shape ? x : op(Op::Expand, {x, emit(shape)});
}

Val Builder::transpose(Val x, const Ints& permutation) {
  return std::ranges::is_sorted(permutation) ? x : op(Op::Transpose, {x}, {{"perm", permutation}});
}

Val Builder::unsqueeze(Val x, const Ints& axes) {
  return axes.empty() ? x : op(Op::Unsqueeze, {x, ints(axes)});
}

Val Builder::squeeze(Val x, const Ints& axes) { return axes.empty() ? x : op(Op::Squeeze, {x, ints(axes)}); }

Val Builder::concat(const Vals& parts, int64_t axis) {
  return parts.size() == 1 ? parts[0] : op(Op::Concat, parts, {{"axis", axis}});
}

Val Builder::slice(Val x, int64_t axis, Expr start, Expr end, int64_t step) {
  if (step > 0 && x.fact().shape && end == x.dim(axis)) {
    if (start == 0 && step == 1) return x;
    end = ir::range(Type::Int32).highest;
  }
  return op(Op::Slice,
            {x, emit(Shape{start}), emit(Shape{end}), ints({axis}), step != 1 ? ints({step}) : Val{}});
}

Val Builder::reduce(Op kind, Val x, const Ints& axes, bool keep_dims) {
  if (axes.empty()) return x;
  return op(kind, {x, ints(axes)}, {{"keepdims", keep_dims ? 1 : 0}});
}

Val Builder::iota(Expr count, Type type) {
  constexpr int64_t kLongestStored = 4096;
  if (count.is_constant() && count.offset() >= 0 && count.offset() <= kLongestStored) {
    Ints values(count.offset());
    std::iota(values.begin(), values.end(), 0);
    return constant(type, {count.offset()}, values);
  }
  return cast(op(Op::Range, {scalar(Type::Int64, 0), emit_scalar(count), scalar(Type::Int64, 1)}), type);
}

}  // namespace trtmend::rewrite
