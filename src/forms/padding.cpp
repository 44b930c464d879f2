// Pad and CenterCropPad.

#include <algorithm>

#include "forms/core/formulas.h"
#include "forms/core/indices.h"
#include "forms/core/shortcut.h"
#include "support/text.h"

namespace trtmend::forms {
namespace {

/// Those before each axis of the input, then those after.
Shape pads_of(Builder& b) {
  const Val x = b.input(0);
  const Ints axes = b.input(3) ? b.input(3).ints() : axes_between(0, x.rank());
  const auto given = b.input(1).fact().exprs();
  if (!given || given->size() != 2 * axes.size()) decline("the pads are unknown");
  Shape pads(2 * x.shape().size(), 0);
  for (size_t i = 0; i < axes.size(); ++i) {
    pads[x.axis(axes[i])] = (*given)[i];
    pads[x.axis(axes[i]) + x.rank()] = (*given)[i + axes.size()];
  }
  return pads;
}

/// The input less what negative pads take from it. They become zero.
Val cropped(Builder& b, Shape& pads) {
  const Val x = b.input(0);
  Shape starts, shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    starts.push_back(sym::max(-pads[axis], 0));
    shape.push_back(x.dim(axis) - starts.back() + sym::min(pads[x.rank() + axis], 0));
  }
  for (Expr& pad : pads) pad = sym::max(pad, 0);
  return framed(x, starts, shape);
}

void pad_every_axis(Builder& b) {
  only_if(b.anchor().input(3) != nullptr);
  b.replace(b.again({b.input(0), b.emit(pads_of(b)), b.input(2)}));
}

void state_number_of_pads(Builder& b) {
  only_if(!b.input(1).fact().static_size());
  Vals inputs = b.inputs();
  inputs[1] = b.reshape(inputs[1], {Expr(2) * (b.input(3) ? b.input(3).static_dim(0) : inputs[0].rank())});
  b.replace(b.again(inputs));
}

void crop_first(Builder& b) {
  Shape pads = pads_of(b);
  only_if(std::ranges::any_of(pads, [](Expr pad) { return sym::proves_less(pad, 0); }));
  const Val x = cropped(b, pads);
  b.replace(std::ranges::count(pads, 0) == std::ssize(pads) ? x : b.again({x, b.emit(pads), b.input(2)})[0]);
}

Val padded_along(Val x, int axis, Expr before, Expr after) {
  Builder& b = x.builder();
  const std::string_view mode = b.anchor().text("mode", "constant");
  const Expr size = x.dim(axis);
  const auto joined = [&](const std::function<Val(Expr)>& head, const std::function<Val(Expr)>& tail) {
    Vals parts{x};
    if (before != 0) parts.insert(parts.begin(), head(before));
    if (after != 0) parts.push_back(tail(after));
    return b.concat(parts, axis);
  };
  if (mode == "constant") {
    const auto filling = [&](Expr count) {
      Shape shape = x.shape();
      shape[axis] = count;
      return b.expand(b.input(2) ? b.input(2) : b.scalar(x.type(), 0), shape);
    };
    return joined(filling, filling);
  }
  if (mode == "wrap" && sym::proves_at_most(sym::max(before, after), size)) {
    return joined([&](Expr count) { return b.slice(x, axis, size - count, size); },
                  [&](Expr count) { return b.slice(x, axis, 0, count); });
  }
  if (mode != "wrap" && mode != "edge" && mode != "reflect") decline("ONNX has no mode {}", code(mode));
  const Border border = mode == "wrap" ? Border::Wrap : mode == "edge" ? Border::Edge : Border::Reflect;
  return b.gather(x, brought_inside(stepped(indices_to(b, size + before + after), 1, -before), size, border),
                  axis);
}

void pad_each_axis(Builder& b) {
  Shape pads = pads_of(b);
  Val x = cropped(b, pads);
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Expr before = pads[axis], after = pads[x.rank() + axis];
    if (before != 0 || after != 0) x = padded_along(x, axis, before, after);
  }
  b.replace(x);
}

void frame_centre(Builder& b) {
  const Val x = b.input(0);
  const Shape shape = b(b.anchor().output()).shape();
  Shape starts;
  for (int axis = 0; axis < x.rank(); ++axis)
    starts.push_back(sym::truncating_div(x.dim(axis) - shape.at(axis), 2));
  b.replace(framed(x, starts, shape));
}

}  // namespace

extern const Family padding{
    {Op::Pad, "gives the pads of every axis", pad_every_axis},
    {Op::Pad, "reshapes `pads` to the length that it must have", state_number_of_pads},
    {Op::Pad, "crops with Slice, and pads what is left", crop_first},
    {Op::Pad, "pads one axis at a time with Concat or Gather", pad_each_axis, Cost::More},
    {Op::CenterCropPad, "writes it with Pad and Slice", frame_centre},
};

}  // namespace trtmend::forms
