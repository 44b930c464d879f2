// GridSample, and the AffineGrid that often feeds it.

#include <cmath>

#include "forms/core/formulas.h"
#include "forms/core/sampling.h"
#include "forms/core/shortcut.h"

namespace trtmend::forms {
namespace {

void sample_in_one_type(Builder& b) {
  const Val x = b.input(0);
  only_if(x.type() != b.input(1).type() && ir::is_float(x.type()));
  b.replace(b.cast(b.again({b.cast(x, Type::Float), b.cast(b.input(1), Type::Float)})[0], x.type()));
}

void gather_pixels(Builder& b) {
  const ir::Node& node = b.anchor();
  const Val x = b.input(0);
  const Val grid = b.input(1).type() == Type::Double ? b.input(1) : b.cast(b.input(1), Type::Float);
  const bool aligns_corners = node.integer("align_corners", 0) != 0;
  Vals places;
  for (int axis = 2; axis < x.rank(); ++axis) {
    // The grid lists the last axis first, and runs from -1 to 1.
    const Val doubled = (b.pick(grid, grid.rank() - 1, x.rank() - 1 - axis) + 1) *
                        b.emit_scalar(x.dim(axis) - (aligns_corners ? 1 : 0), grid.type());
    places.push_back((aligns_corners ? doubled : doubled - 1) * 0.5);
  }
  const std::string_view padding = node.text("padding_mode", "zeros");
  std::optional<Border> border;
  if (padding == "border") border = Border::Edge;
  if (padding == "reflection") border = aligns_corners ? Border::Reflect : Border::Symmetric;

  const Filter filter = Filter::named(node.text("mode", "linear"));
  constexpr double kMostTaps = 256;
  const double taps = filter.kind == Filter::Kind::Nearest ? 1 : std::pow(2 * filter.radius(), places.size());
  if (taps > kMostTaps) decline("it would gather {} pixels for each that it gives", taps);
  if (taps > 1)
    b.note(fmt::format("it gathers {} pixels for each that it gives, which is slower than one layer", taps));
  b.replace(sample(x, places, filter, border));
}

/// The transform is affine, so each axis adds a term of its own.
void add_up_axes(Builder& b) {
  const Val theta = b.input(0);
  const Shape grid = b(b.anchor().output()).shape();
  const int axes = static_cast<int>(grid.size()) - 2;
  const auto column = [&](int index) {
    return b.unsqueeze(b.pick(widened(theta), 2, index), axes_between(1, axes + 1));
  };
  const bool aligns_corners = b.anchor().integer("align_corners", 0) != 0;
  Val total = column(axes);
  for (int axis = 1; axis <= axes; ++axis) {
    const Expr size = grid[axis];
    // With aligned corners a lone pixel lies at -1.
    const Expr span = aligns_corners ? sym::max(size - 1, 1) : size;
    const Val places = stepped(b.iota(size, total.type()), 2, aligns_corners ? -span : 1 - span) /
                       b.emit_scalar(span, total.type());
    total = total + column(axes - axis) * laid_along(places, axis, axes + 2);
  }
  b.replace(b.cast(total, theta.type()));
}

}  // namespace

extern const Family grid_sample{
    {Op::GridSample, "samples in float32", sample_in_one_type},
    {Op::GridSample, "gathers and weighs the pixels round each point", gather_pixels, Cost::More},
    {Op::AffineGrid, "computes the grid with Mul and Add", add_up_axes},
};

}  // namespace trtmend::forms
