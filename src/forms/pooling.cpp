// Pools. A maximum or a sum over a box can be taken one axis at a time.

#include <cmath>

#include "forms/core/formulas.h"
#include "forms/core/shortcut.h"
#include "forms/core/window.h"

namespace trtmend::forms {
namespace {

std::vector<Window> pool_windows(Builder& b) {
  return windows_of(b.anchor(), spatial(b.input(0).shape()), kernel_shape_of(b.anchor()));
}

Expr steps_along(Builder& b, int axis) { return b(b.anchor().output()).dim(axis); }

/// Below every other value.
double bottom_of(Type type) {
  return ir::is_float(type) ? -INFINITY : static_cast<double>(ir::range(type).lowest);
}

/// The `p`-norm of the anchor's input, over whatever `sum` adds up.
Val norm(Builder& b, const std::function<Val(Val)>& sum) {
  const auto p = static_cast<double>(b.anchor().integer("p", 2));
  const Val x = widened(b.input(0));
  const auto power = [&](Val base, double exponent) {
    return b.op(Op::Pow, {base, b.scalar(x.type(), exponent)});
  };
  const Val result = p == 1   ? sum(unary(Op::Abs, x))
                     : p == 2 ? unary(Op::Sqrt, sum(x * x))
                              : power(sum(power(unary(Op::Abs, x), p)), 1 / p);
  return b.cast(result, b.input(0).type());
}

Val over_windows(Op reduction, Val x, double fill) {
  Builder& b = x.builder();
  int axis = 2;
  for (const Window& window : pool_windows(b)) {
    x = b.reduce(reduction, window.unfold(x, axis, steps_along(b, axis), fill), {axis + 1}, false);
    ++axis;
  }
  b.note("it gathers each window, one axis at a time, which is slower than one layer");
  return x;
}

void drop_idle_parts(Builder& b) {
  const ir::Node& node = b.anchor();
  const bool has_idle_pads = node.text("auto_pad", "").starts_with("SAME") && node.has("pads");
  only_if(!node.output_is_used(1) && (has_idle_pads || node.output(1) != nullptr));
  Attrs attributes;
  for (const ir::Attribute& attribute : node.attributes) {
    if (!has_idle_pads || attribute.name != "pads") attributes.emplace_back(attribute);
  }
  b.replace(b.op(node.op, {b.input(0)}, attributes));
}

/// More padding at the end lets in the windows that rounding up would, short of one that starts in the padding.
void round_down(Builder& b) {
  const ir::Node& node = b.anchor();
  only_if(node.integer("ceil_mode", 0) != 0 && node.integer("count_include_pad", 0) == 0 &&
          node.text("auto_pad", "NOTSET") == "NOTSET");
  Shape before, after;
  for (const Window& window : pool_windows(b)) {
    only_if(window.dilation == 1);
    before.push_back(window.pad_before);
    after.push_back(sym::min(window.pad_after + window.stride - 1, window.kernel - 1));
  }
  before.insert(before.end(), after.begin(), after.end());
  b.replace(b.again(b.inputs(), {{"pads", *analysis::constants(before)}}, {"ceil_mode"}));
}

/// From the last axis to the first, so that of equal elements the first in row-major order wins.
void find_maxima(Builder& b) {
  Val x = b.input(0);
  if (!b.anchor().output_is_used(1)) return b.replace(over_windows(Op::ReduceMax, x, bottom_of(x.type())));
  const Shape image = x.shape();
  const std::vector<Window> windows = pool_windows(b);
  const bool is_column_major = b.anchor().integer("storage_order", 0) != 0;
  Val index;
  for (int axis = x.rank() - 1; axis >= 2; --axis) {
    const Window& window = windows[axis - 2];
    const Val taps = window.unfold(x, axis, steps_along(b, axis), bottom_of(x.type()));
    x = b.reduce(Op::ReduceMax, taps, {axis + 1}, false);
    const Val best = b.cast(b.op(Op::ArgMax, {taps}, {{"axis", axis + 1}, {"keepdims", 0}}), Type::Int32);
    const Val start = stepped(coordinate(b, x.shape(), axis), window.stride, -window.pad_before);
    const Val place = brought_inside(start + stepped(best, window.dilation), window.size, Border::Edge);
    const std::span<const Expr> sizes = image;
    const Val offset =
        stepped(place, sym::product(is_column_major ? sizes.subspan(2, axis - 2) : sizes.subspan(axis + 1)));
    index = index ? b.op(Op::GatherElements, {index, place}, {{"axis", axis}}) + offset : offset;
  }
  const Val plane = flat_index({coordinate(b, image, 0), coordinate(b, image, 1)}, image);
  b.note("it gathers each window, one axis at a time, which is slower than one layer");
  b.replace({x, b.cast(stepped(plane, sym::product(spatial(image))) + index, Type::Int64)});
}

void average_windows(Builder& b) {
  Val y = over_windows(Op::ReduceSum, widened(b.input(0)), 0);
  const bool counts_padding = b.anchor().integer("count_include_pad", 0) != 0;
  Val count;
  int axis = 2;
  for (const Window& window : pool_windows(b)) {
    const Val places = window.places(b, steps_along(b, axis));
    // What `ceil_mode` adds past the padding never counts.
    const Val counts =
        counts_padding ? places < as_index(b, window.size + window.pad_after) : is_inside(places, window.size);
    const Val own = laid_along(b.reduce(Op::ReduceSum, b.cast(counts, y.type()), {1}, false), axis++, y.rank());
    count = count ? count * own : own;
  }
  b.replace(b.cast(y / max(count, 1), b.input(0).type()));
}

void norm_windows(Builder& b) {
  b.replace(norm(b, [](Val x) { return over_windows(Op::ReduceSum, x, 0); }));
}

void norm_planes(Builder& b) {
  b.replace(norm(b, [&](Val x) { return b.reduce(Op::ReduceSum, x, axes_between(2, x.rank())); }));
}

void scatter_into_zeros(Builder& b) {
  const Val x = b.input(0);
  const Shape shape = b(b.anchor().output()).shape();
  const Val zeros = b.full(x.type(), {sym::product(shape)}, 0);
  const Val values = b.reshape(x, {sym::product(x.shape())});
  b.replace(b.reshape(b.op(Op::ScatterND, {zeros, as_matrix(b.input(1), x.rank()), values}), shape));
}

constexpr std::string_view kDropsIdleParts = "leaves out what has no effect";
constexpr std::string_view kRoundsDown = "pads the end in place of `ceil_mode`";

}  // namespace

extern const Family pooling{
    {Op::MaxPool, kDropsIdleParts, drop_idle_parts},
    {Op::AveragePool, kDropsIdleParts, drop_idle_parts},
    {Op::LpPool, kDropsIdleParts, drop_idle_parts},
    {Op::MaxPool, kRoundsDown, round_down},
    {Op::AveragePool, kRoundsDown, round_down},
    {Op::MaxPool, "gathers each window and finds its maximum", find_maxima, Cost::More},
    {Op::AveragePool, "gathers each window and averages it", average_windows, Cost::More},
    {Op::LpPool, "gathers each window and takes its norm", norm_windows, Cost::More},
    {Op::GlobalLpPool, "writes the norm with ReduceSum", norm_planes},
    {Op::MaxUnpool, "scatters the values into zeros", scatter_into_zeros},
};

}  // namespace trtmend::forms
