// Ops that make tensors or move their elements. Most say only where each element comes from.

#include <algorithm>
#include <ranges>

#include "analysis/slicing.h"
#include "forms/bounding/step.h"
#include "forms/core/formulas.h"
#include "forms/core/indices.h"

namespace trtmend::forms {
namespace {

using PlacesByAxis = std::vector<Places>;

Shape counts_of(const PlacesByAxis& window) {
  Shape counts;
  for (const Places& places : window) counts.push_back(places.count);
  return counts;
}

Shape never_negative(Shape size) {
  for (Expr& each : size) each = sym::max(each, 0);
  return size;
}

Ints axes_in(const Step& s, size_t input, int rank, int count) {
  Ints axes = s.in[input] ? s.in[input].data().ints() : axes_between(0, count);
  for (int64_t& axis : axes) {
    if (axis < -rank || axis >= rank) s.refuse();
    axis += axis < 0 ? rank : 0;
  }
  if (std::set(axes.begin(), axes.end()).size() != axes.size()) s.refuse();
  return axes;
}

void shape(Step& s) {
  const int rank = s.in[0].rank();
  const auto inside = [&](int64_t axis) { return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank); };
  const int64_t start = inside(s.node.integer("start", 0));
  const auto begin = s.in[0].size().begin();
  s.give(
      {s.sizes, s.b.emit(Shape(begin + start, begin + std::max(start, inside(s.node.integer("end", rank)))))});
}

void reshape(Step& s) {
  Shape size = s.exprs(1);
  Expr stated = 1;
  for (int axis = 0; axis < std::ssize(size); ++axis) {
    if (size[axis] == 0 && s.node.integer("allowzero", 0) == 0) size[axis] = s.in[0].size(axis);
    if (size[axis] != -1) stated = stated * (size[axis] = sym::max(size[axis], 0));
  }
  const Expr volume = sym::product(s.in[0].size());
  if (const auto free = std::ranges::find(size, Expr(-1)); free != size.end())
    *free = sym::exact_div(volume, stated).value_or(sym::floor_div(volume, sym::max(stated, 1)));
  s.give(reshaped(s.in[0], size));
}

void flatten(Step& s) {
  const std::span<const Expr> size = s.in[0].size();
  const int64_t stated = s.node.integer("axis", 1);
  const size_t axis = stated == s.in[0].rank() ? stated : s.in[0].axis(stated);
  s.give(reshaped(s.in[0], {sym::product(size.first(axis)), sym::product(size.subspan(axis))}));
}

/// `x` without `axes`, of each of which it keeps the element at `place`.
Padded picked(const Padded& x, Ints axes, Expr place) {
  std::ranges::sort(axes);
  Shape size;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (!std::ranges::binary_search(axes, axis)) size.push_back(x.size(axis));
  }
  return {x.sizes(), x.type(), size, [=](PlacesByAxis window) {
            for (const int64_t axis : axes) window.insert(window.begin() + axis, {1, place});
            return x.sizes().b.squeeze(x.read(window), axes);
          }};
}

void unsqueeze(Step& s) {
  const Padded x = s.in[0];
  Ints axes = axes_in(s, 1, x.rank() + static_cast<int>(s.exprs(1).size()), 0);
  std::ranges::sort(axes);
  Shape size = x.size();
  for (const int64_t axis : axes) size.insert(size.begin() + axis, 1);
  s.give({s.sizes, x.type(), size, [=, &b = s.b](const PlacesByAxis& window) {
            PlacesByAxis inner = window;
            for (const int64_t axis : axes | std::views::reverse) inner.erase(inner.begin() + axis);
            return b.expand(b.unsqueeze(x.read(inner), axes), counts_of(window));
          }});
}

void expand(Step& s, const Padded& x, Shape size) {
  if (std::ssize(size) < x.rank()) size.insert(size.begin(), x.rank() - size.size(), 1);
  const int added = static_cast<int>(size.size()) - x.rank();
  std::vector<bool> may_be_one(x.rank());
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Expr own = x.size(axis);
    Expr& result = size[added + axis];
    if (own == 1) continue;
    may_be_one[axis] = result != 1 && result != own;
    if (!may_be_one[axis] || own.is_constant()) {
      result = own;
    } else if (!result.is_constant()) {
      result = sym::max(own, result) * sym::min(sym::min(own, result), 1);
    }
  }
  s.give({s.sizes, x.type(), size, [=, &b = s.b](const PlacesByAxis& window) {
            PlacesByAxis inner(window.begin() + added, window.end());
            for (int axis = 0; axis < x.rank(); ++axis) {
              if (x.size(axis) == 1) inner[axis] = {1};
              if (may_be_one[axis] && x.varies(axis))
                inner[axis].index = min(inner[axis].list(b), as_index(b, x.size(axis) - 1));
            }
            return b.expand(x.read(inner), counts_of(window));
          }});
}

void constant_of_shape(Step& s) {
  const auto* value = s.node.get<const ir::Tensor*>("value");
  const Val fill = value != nullptr ? s.b.reshape(s.b.constant(**value), {}) : s.b.scalar(Type::Float, 0);
  expand(s, {s.sizes, fill}, never_negative(s.exprs(0)));
}

/// Exporters count with floats too.
std::optional<Expr> whole_number_in(Val x) {
  if (!x.fact().contents || x.fact().contents->size() != 1) return std::nullopt;
  const auto* real = std::get_if<sym::Real>(&x.fact().contents->front());
  if (real == nullptr) return std::get<Expr>(x.fact().contents->front());
  return !real->is_constant() && real->node->op == sym::RealOp::FromInteger ? real->node->integer
                                                                            : sym::as_integer(*real);
}

void range(Step& s) {
  Builder& b = s.b;
  const auto [start, end, step] = std::tuple(s.in[0].data(), s.in[1].data(), s.in[2].data());
  const auto [from, to, by] = std::tuple(whole_number_in(start), whole_number_in(end), whole_number_in(step));
  Expr size;
  if (from && to && by && by->constant().value_or(0) != 0) {
    size = sym::max(sym::ceil_div(*to - *from, *by), 0);
  } else {
    const std::optional<Expr> known = s.predicted()[0];
    size = s.sizes.measured(unary(Op::Ceil, b.cast(end - start, Type::Float) / b.cast(step, Type::Float)),
                            known ? s.sizes.upper(*known) : std::nullopt);
  }
  s.give({s.sizes, start.type(), {size}, [=, &b](const PlacesByAxis& window) {
            const Val places = b.cast(window[0].list(b), start.type());
            return from == 0 && by == 1 ? places : start + places * step;
          }});
}

struct Stride {
  int64_t axis;
  Expr start, end;
  int64_t step = 1;
};

Padded sliced(const Padded& x, const std::vector<Stride>& strides) {
  Sizes& sizes = x.sizes();
  Shape size = x.size();
  PlacesByAxis sources(size.size());
  for (const auto& [axis, start, end, step] : strides) {
    const auto [first, count] = analysis::cut(size[axis], start, end, step);
    std::optional<Expr> most = sizes.upper(size[axis]);
    // However the ends are clamped, or counted from the back, no more lies between them.
    const std::optional<Expr> span = step < 0 || !sizes.varies(count) ? std::nullopt
                                     : sym::lower_bound(end) >= 0 && sym::lower_bound(start) >= 0
                                         ? sizes.upper(end - start)
                                     : (end - start).constant() > 0 ? std::optional(end - start)
                                     : sym::lower_bound(end) >= 0   ? sizes.upper(end)
                                                                    : std::nullopt;
    if (span) most = sym::min(most.value_or(*span), *span);
    size[axis] = sizes.plain(count, most);
    sources[axis] = {.first = sizes.plain(first), .step = step};
  }
  return {sizes, x.type(), size, [=](PlacesByAxis window) {
            for (size_t axis = 0; axis < window.size(); ++axis)
              window[axis] = window[axis].moved(sources[axis].first, sources[axis].step);
            return x.read(window);
          }};
}

void slice(Step& s) {
  const Shape starts = s.exprs(1), ends = s.exprs(2);
  const Ints axes = axes_in(s, 3, s.in[0].rank(), static_cast<int>(starts.size()));
  const Ints steps = s.in[4] ? s.in[4].data().ints() : Ints(starts.size(), 1);
  if (ends.size() != starts.size() || axes.size() != starts.size() || steps.size() != starts.size()) s.refuse();
  std::vector<Stride> strides;
  for (size_t i = 0; i < axes.size(); ++i) strides.push_back({axes[i], starts[i], ends[i], steps[i]});
  s.give(sliced(s.in[0], strides));
}

void split(Step& s) {
  const int axis = s.in[0].axis(s.node.integer("axis", 0));
  const auto count = std::ssize(s.node.outputs);
  const Shape lengths = s.in[1] ? s.exprs(1) : Shape(count, sym::ceil_div(s.in[0].size(axis), count));
  Expr start = 0;
  for (const Expr length : never_negative(lengths)) {
    s.out.push_back(sliced(s.in[0], {{axis, start, start + length}}));
    start = start + length;
  }
}

/// `x` within a frame of `size`, in which it begins at `starts`. Without a border it lies in `fill`.
Padded bordered(const Padded& x, const Shape& starts, const Shape& size, std::optional<Border> border,
                Val fill) {
  return {x.sizes(), x.type(), never_negative(size), [=, &b = x.sizes().b](PlacesByAxis window) {
            Val is_within;
            for (int axis = 0; axis < x.rank(); ++axis) {
              if (starts[axis] == 0 && size[axis] == x.size(axis)) continue;
              const Val places = (window[axis] = window[axis].moved(-starts[axis])).list(b);
              const Val own = laid_along(is_inside(places, x.size(axis)), axis, x.rank());
              is_within = is_within ? is_within & own : own;
              if (border) window[axis].index = brought_inside(places, sym::max(x.size(axis), 1), *border);
            }
            return is_within && !border ? where(is_within, x.read(window), fill) : x.read(window);
          }};
}

void pad(Step& s) {
  const Padded& x = s.in[0];
  const Shape pads = s.exprs(1);
  const Ints axes = axes_in(s, 3, x.rank(), x.rank());
  if (pads.size() != 2 * axes.size()) s.refuse();
  Shape starts(x.rank()), size = x.size();
  bool moves_padding = s.sizes.varies(pads) || !x.is_held();
  for (size_t i = 0; i < axes.size(); ++i) {
    starts[axes[i]] = pads[i];
    size[axes[i]] = size[axes[i]] + pads[i] + pads[i + axes.size()];
    moves_padding |= x.varies(axes[i]) && (pads[i] != 0 || pads[i + axes.size()] != 0);
  }
  if (!moves_padding) return s.again();
  const std::string_view mode = s.node.text("mode", "constant");
  const Border border = mode == "edge" ? Border::Edge : mode == "wrap" ? Border::Wrap : Border::Reflect;
  s.give(bordered(x, starts, size, mode != "constant" ? std::optional(border) : std::nullopt,
                  s.in[2] ? s.b.reshape(s.in[2].data(), {}) : s.b.scalar(x.type(), 0)));
}

void tile(Step& s) {
  Shape size = never_negative(s.exprs(1));
  if (std::ssize(size) != s.in[0].rank()) s.refuse();
  for (int axis = 0; axis < std::ssize(size); ++axis) size[axis] = size[axis] * s.in[0].size(axis);
  s.give(bordered(s.in[0], Shape(size.size()), size, Border::Wrap, {}));
}

}  // namespace

bool pad_layout(Step& s) {
  const Padded x = s.in[0];
  switch (s.node.op) {
    case Op::Shape: shape(s); break;
    case Op::Size: s.give({s.sizes, s.b.emit_scalar(sym::product(x.size()))}); break;
    case Op::Identity: s.give(x); break;
    case Op::Cast: {
      const Type to = ir::to_type(s.node.integer("to"));
      const auto read = [=](const PlacesByAxis& window) { return x.sizes().b.cast(x.read(window), to); };
      s.give(x.is_held() ? x.with_data(s.b.cast(x.data(), to)) : Padded(s.sizes, to, x.size(), read));
      break;
    }
    case Op::Gather: {
      const auto place = !x.is_held() && s.in[1].rank() == 0 ? s.in[1].data().fact().scalar() : std::nullopt;
      if (place.value_or(-1) < 0) return false;
      s.give(picked(x, {x.axis(s.node.integer("axis", 0))}, *place));
      break;
    }
    case Op::Squeeze:
      if (!s.in[1]) s.refuse();
      s.give(picked(x, axes_in(s, 1, x.rank(), 0), 0));
      break;
    case Op::Transpose: s.again(); break;
    case Op::Concat:
      s.give(concatenated({s.in.begin(), s.in.begin() + std::ssize(s.node.inputs)}, s.node.integer("axis")));
      break;
    case Op::Reshape: reshape(s); break;
    case Op::Flatten: flatten(s); break;
    case Op::Unsqueeze: unsqueeze(s); break;
    case Op::Expand: expand(s, x, never_negative(s.exprs(1))); break;
    case Op::ConstantOfShape: constant_of_shape(s); break;
    case Op::Range: range(s); break;
    case Op::Slice: slice(s); break;
    case Op::Split: split(s); break;
    case Op::Pad: pad(s); break;
    case Op::Tile: tile(s); break;
    default: return false;
  }
  return true;
}

}  // namespace trtmend::forms
