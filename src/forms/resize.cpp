// Resize. Every mode of it works on one axis at a time.

#include <algorithm>

#include "forms/core/formulas.h"
#include "forms/core/resizing.h"
#include "forms/core/sampling.h"
#include "forms/core/shortcut.h"
#include "support/text.h"

namespace trtmend::forms {
namespace {

constexpr std::string_view kTransformation = "coordinate_transformation_mode";

struct Resize {
  explicit Resize(Builder& builder)
      : b(builder),
        node(b.anchor()),
        x(b.input(0)),
        output(b(node.output()).shape()),
        axes(node.integers("axes", axes_between(0, x.rank()))),
        by_sizes(b.input(3) && b.input(3).fact().static_size() != 0),
        policy(by_sizes ? node.text("keep_aspect_ratio_policy", "stretch") : "stretch"),
        transformation(node.text(kTransformation, "half_pixel")) {
    for (int64_t& axis : axes) axis = x.axis(axis);
    if (b.input(by_sizes ? 3 : 2).static_dim(0) != std::ssize(axes))
      decline("its scales or sizes do not fit its axes");
  }

  bool crops() const { return transformation == "tf_crop_and_resize"; }
  Val real(Expr size) const { return b.emit_scalar(size, Type::Float); }
  Val element(size_t input, size_t index) const {
    return b.cast(b.pick(b.input(input), 0, static_cast<int64_t>(index)), Type::Float);
  }

  /// `i` counts `axes`, here and below.
  bool leaves_alone(size_t i) const {
    const auto holds = [&](size_t input, size_t index, double value) {
      const auto& contents = b.input(input).fact().contents;
      return contents && index < contents->size() && (*contents)[index] == analysis::Element(sym::Real{value});
    };
    if (crops() && !(holds(1, i, 0) && holds(1, i + axes.size(), 1))) return false;
    return by_sizes ? policy == "stretch" && x.dim(axes[i]) == output[axes[i]] : holds(2, i, 1);
  }

  Val scale(size_t i) const {
    if (!by_sizes) return element(2, i);
    if (policy == "stretch") return real(output[axes[i]]) / real(x.dim(axes[i]));
    Val common;
    for (size_t j = 0; j < axes.size(); ++j) {
      const Val own = element(3, j) / real(x.dim(axes[j]));
      common = !common ? own : policy == "not_larger" ? min(common, own) : max(common, own);
    }
    return common;
  }

  /// Where each output pixel lies in the input.
  Val places(size_t i, Val scale) const {
    const Expr from = x.dim(axes[i]), to = output[axes[i]];
    const Val pixel = b.iota(to, Type::Float);
    if (!crops()) return resize_sources(node, pixel, from, to, scale);
    const Val start = element(1, i), end = element(1, i + axes.size());
    const Val step = pixel + real(1 - sym::min(to - 1, 1)) * 0.5;  // A lone pixel lies in the middle.
    return start * real(from - 1) + step * (end - start) * real(from - 1) / real(sym::max(to - 1, 1));
  }

  Val nearest(Val y, int axis, Val place) const {
    return b.gather(y, brought_inside(nearest_pixels(node, place), x.dim(axis), Border::Edge), axis);
  }

  Val filtered(Val y, int axis, Val place, Val scale, Filter filter) const {
    const Expr from = x.dim(axis), to = output[axis];
    const bool widens = node.integer("antialias", 0) != 0;
    const bool excludes = node.integer("exclude_outside", 0) != 0;
    Expr count = 2 * filter.radius();
    // An aspect policy may have rounded the size up by half a pixel.
    if (widens)
      count =
          sym::max(count, sym::ceil_div(2 * count * from, sym::max(2 * to - (policy == "stretch" ? 0 : 1), 1)));
    const Val shrink = widens ? min(scale, 1) : b.scalar(Type::Float, 1);

    place = b.unsqueeze(place, {1});
    const Val taps = unary(Op::Floor, place - filter.radius() / shrink) + 1 + b.iota(count, Type::Float);
    const Val index = b.cast(taps, Type::Int32);
    Val weights = filter.weight_at((taps - place) * shrink);
    if (excludes) weights = where(is_inside(index, from), weights, 0);
    if (excludes || widens) weights = weights / b.reduce(Op::ReduceSum, weights, {1});

    // With the axis first, a tap is one whole row, and weighing the taps is a product of matrices.
    const Val moved = b.transpose(y, moving_axis(y.rank(), axis, 0));
    const Val rows = as_matrix(moved, 1);
    check_room_for(b, to * count * rows.dim(1));
    const Val sums = matmul(b.unsqueeze(b.cast(weights, y.type()), {1}),
                            b.gather(rows, brought_inside(index, from, Border::Edge)));
    Shape shape = moved.shape();
    shape[0] = to;
    return b.transpose(b.reshape(sums, shape), moving_axis(y.rank(), 0, axis));
  }

  Builder& b;
  const ir::Node& node;
  Val x;
  Shape output;
  Ints axes;
  bool by_sizes;
  std::string_view policy, transformation;
};

Val scales_of_every_axis(const Resize& resize) {
  Builder& b = resize.b;
  if (!resize.node.has("axes")) return b.input(2);
  Ints sources(resize.x.rank(), std::ssize(resize.axes));
  for (size_t i = 0; i < resize.axes.size(); ++i) sources[resize.axes[i]] = static_cast<int64_t>(i);
  return stored_if_constant(b.gather(b.concat({b.input(2), b.full(Type::Float, {1}, 1)}, 0), b.ints(sources)));
}

/// Says the same without the attributes that came late or went early.
void spell_plainly(Builder& b) {
  const Resize resize(b);
  const ir::Node& node = b.anchor();
  const std::string_view rounding = node.text("nearest_mode", "round_prefer_floor");
  const bool is_nearest = node.text("mode", "nearest") == "nearest";
  only_if(resize.policy == "stretch" && !resize.crops());
  const auto grows = [&](int64_t axis) { return sym::proves_at_most(resize.x.dim(axis), resize.output[axis]); };
  only_if(node.integer("antialias", 0) == 0 || is_nearest || std::ranges::all_of(resize.axes, grows));

  Attrs changes;
  if (resize.transformation == "half_pixel_symmetric" && resize.by_sizes)
    changes = {{kTransformation, "half_pixel"}};
  if (resize.transformation == "tf_half_pixel_for_nn" && is_nearest && rounding == "floor")
    changes = {{kTransformation, "half_pixel"}, {"nearest_mode", "round_prefer_ceil"}};
  if (resize.transformation == "tf_half_pixel_for_nn" && is_nearest && rounding == "round_prefer_floor")
    changes = {{kTransformation, "half_pixel"}, {"nearest_mode", "ceil"}};
  const bool has_empty_sizes = b.input(3) && !resize.by_sizes;
  const bool has_idle_policy = node.text("keep_aspect_ratio_policy", "stretch") != "stretch";
  only_if(!changes.empty() || node.has("axes") || node.integer("antialias", 0) != 0 || has_empty_sizes ||
          has_idle_policy);

  const Vals inputs = resize.by_sizes ? Vals{resize.x, {}, {}, b.emit(resize.output)}
                                      : Vals{resize.x, {}, scales_of_every_axis(resize)};
  b.replace(b.again(inputs, changes, {"axes", "antialias", "keep_aspect_ratio_policy"}));
}

void gather_along_each_axis(Builder& b) {
  const Resize resize(b);
  Filter filter = Filter::named(b.anchor().text("mode", "nearest"));
  filter.cubic_a = b.anchor().real("cubic_coeff_a", -0.75F);
  const bool is_nearest = filter.kind == Filter::Kind::Nearest;
  if (!is_nearest && !ir::is_float(resize.x.type()))
    decline("runtimes differ in how they round interpolated integers");
  Val y = is_nearest ? resize.x : widened(resize.x);
  Val is_outside;
  for (size_t i = 0; i < resize.axes.size(); ++i) {
    if (resize.leaves_alone(i)) continue;
    const int axis = static_cast<int>(resize.axes[i]);
    const Val scale = resize.scale(i);
    const Val place = resize.places(i, scale);
    y = is_nearest ? resize.nearest(y, axis, place) : resize.filtered(y, axis, place, scale, filter);
    if (!resize.crops()) continue;
    const Val misses = laid_along((place < 0) | (place > resize.real(resize.x.dim(axis) - 1)), axis, y.rank());
    is_outside = is_outside ? is_outside | misses : misses;
  }
  if (is_outside) y = where(is_outside, b.anchor().real("extrapolation_value", 0), y);
  if (!is_nearest)
    b.note("it gathers every pixel under the filter, which takes more time and memory than one layer");
  b.replace(b.cast(y, resize.x.type()));
}

}  // namespace

extern const Family resize{
    {Op::Resize, "spells the same Resize plainly", spell_plainly},
    {Op::Resize, "resizes one axis at a time with Gather", gather_along_each_axis, Cost::More},
};

}  // namespace trtmend::forms
