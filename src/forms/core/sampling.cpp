#include "forms/core/sampling.h"

#include "forms/core/formulas.h"
#include "support/text.h"

namespace trtmend::forms {
namespace {

/// A pixel near each place. An empty weight is 1.
struct Tap {
  Val index, weight;
};

/// Without a border, the indices are into an axis that has gained a zero at each end.
std::vector<Tap> taps_at(Val place, Expr size, Filter filter, std::optional<Border> border) {
  Builder& b = place.builder();
  if (!border || border == Border::Edge) {
    // Further out nothing changes, and a Cast could overflow.
    const int margin = filter.radius() + 1;
    place = min(max(place, -margin), b.emit_scalar(size + margin, place.type()));
  }
  const bool is_nearest = filter.kind == Filter::Kind::Nearest;
  const Val whole = unary(is_nearest ? Op::Round : Op::Floor, place);
  const Val base = b.cast(whole, Type::Int32);
  const auto pixel = [&](int step) {
    return border ? brought_inside(stepped(base, 1, step), size, *border)
                  : brought_inside(stepped(base, 1, step + 1), size + 2, Border::Edge);
  };
  if (is_nearest) return {{pixel(0), {}}};
  const Val fraction = place - whole;
  if (filter.kind == Filter::Kind::Linear) return {{pixel(0), 1 - fraction}, {pixel(1), fraction}};
  std::vector<Tap> taps;
  for (int step = -1; step <= 2; ++step) taps.push_back({pixel(step), filter.weight_at(fraction - step)});
  return taps;
}

/// Over every choice of a tap for each of the remaining axes, given the row that the earlier ones chose.
Val weighted_sum(Val pixels, Val row, std::span<const std::vector<Tap>> axes) {
  if (axes.empty()) return pixels.builder().gather(pixels, row);
  Val total;
  for (const Tap& tap : axes.front()) {
    Val term = weighted_sum(pixels, row + tap.index, axes.subspan(1));
    if (tap.weight) term = term * tap.weight;
    total = total ? total + term : term;
  }
  return total;
}

}  // namespace

Filter Filter::named(std::string_view mode) {
  if (mode == "nearest") return {Kind::Nearest};
  if (mode == "linear" || mode == "bilinear") return {Kind::Linear};
  if (mode == "cubic") return {Kind::Cubic};
  decline("ONNX has no mode {}", code(mode));
}

Val Filter::weight_at(Val offset) const {
  const Val d = min(unary(Op::Abs, offset), radius());
  if (kind != Kind::Cubic) return 1 - d;
  return where(d < 1, (d * (cubic_a + 2) - (cubic_a + 3)) * d * d + 1, (((d - 5) * d + 8) * d - 4) * cubic_a);
}

Val sample(Val image, const Vals& places, Filter filter, std::optional<Border> border) {
  Builder& b = image.builder();
  const int rank = image.rank();
  if (rank < 3 || std::ssize(places) != rank - 2) decline("its grid does not fit its input");
  if (filter.kind != Filter::Kind::Nearest && !ir::is_float(image.type())) decline("it interpolates integers");
  const int grid_rank = places[0].rank();

  Shape starts(rank, 0);
  Shape shape = image.shape();
  for (int axis = 2; axis < rank && !border; ++axis) {
    starts[axis] = -1;
    shape[axis] = shape[axis] + 2;
  }
  // With channels last, one index fetches all of a pixel.
  const Val pixels =
      as_matrix(b.transpose(framed(image, starts, shape), moving_axis(rank, 1, rank - 1)), rank - 1);

  std::vector<std::vector<Tap>> axes(places.size());
  Expr stride = 1;
  for (int axis = rank - 1; axis >= 2; --axis) {
    axes[axis - 2] = taps_at(places[axis - 2], image.dim(axis), filter, border);
    for (Tap& tap : axes[axis - 2]) {
      tap.index = stepped(tap.index, stride);
      if (tap.weight) tap.weight = b.unsqueeze(b.cast(tap.weight, image.type()), {grid_rank});
    }
    stride = stride * shape[axis];
  }
  const Val first_row = laid_along(stepped(indices_to(b, image.dim(0)), stride), 0, grid_rank);
  return b.transpose(weighted_sum(pixels, first_row, axes), moving_axis(grid_rank + 1, grid_rank, 1));
}

}  // namespace trtmend::forms
