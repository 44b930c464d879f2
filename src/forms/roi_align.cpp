// RoiAlign. Its samples form a grid, so each axis is worked out alone.

#include "forms/core/form.h"

namespace trtmend::forms {
namespace {

/// One axis of the regions, in pixels of the feature map.
struct Bins {
  /// `axis` is 2 for the height, 3 for the width.
  Bins(Builder& b, int axis) {
    const ir::Node& node = b.anchor();
    const bool is_aligned = node.text("coordinate_transformation_mode", "half_pixel") == "half_pixel";
    const auto edge = [&](int column) {
      const Val scaled = b.unsqueeze(b.cast(b.pick(b.input(1), 1, column), Type::Float), {1, 2}) *
                         node.real("spatial_scale", 1);
      return is_aligned ? scaled - 0.5 : scaled;
    };
    const int64_t count = node.integer(axis == 2 ? "output_height" : "output_width", 1);
    const Val start = edge(3 - axis);
    const Val extent = edge(5 - axis) - start;
    size = (is_aligned ? extent : max(extent, 1)) / static_cast<double>(count);
    starts = start + b.unsqueeze(b.iota(count, Type::Float), {1}) * size;
    pixels = b.emit_scalar(b.input(0).dim(axis), Type::Float);
  }

  /// 1 or 0: a sample further outside counts as zero.
  Val reaches(Val place) const { return place.builder().cast((place >= -1) & (place <= pixels), Type::Float); }
  Val clamped(Val place) const { return min(max(place, 0), pixels - 1); }

  Val size;    ///< [region, 1, 1].
  Val starts;  ///< [region, bin, 1].
  Val pixels;
};

/// The pixel on one side of each sample, and its weight. Both are [region, bin, sample].
struct Tap {
  Val pixel, weight;
};

std::array<Tap, 2> taps_of(Builder& b, int axis, int64_t samples) {
  const Bins bins(b, axis);
  const Val place =
      bins.starts + (b.iota(samples, Type::Float) + 0.5) * bins.size / static_cast<double>(samples);
  const Val inside = bins.clamped(place);
  const Val low = b.op(Op::Floor, {inside});
  const Val reaches = bins.reaches(place);
  return {{{b.cast(low, Type::Int32), (low + 1 - inside) * reaches},
           {b.cast(bins.clamped(low + 1), Type::Int32), (inside - low) * reaches}}};
}

void gather_corners(Builder& b) {
  const int64_t samples = b.anchor().integer("sampling_ratio", 0);
  if (samples <= 0) decline("it takes the maximum of a number of samples that depends on each region");
  const bool averages = b.anchor().text("mode", "avg") == "avg";
  const Val x = b.input(0);
  const Val pixels = b.op(Op::Flatten, {b.transpose(x, {0, 2, 3, 1})}, {{"axis", 3}});
  const Val first_row =
      b.unsqueeze(b.cast(b.input(2), Type::Int32), {1, 2}) * b.emit_scalar(x.dim(2), Type::Int32);
  // Both go to [region, y bin, x bin, y sample, x sample].
  const auto down = [&](Val each) { return b.unsqueeze(each, {2, 4}); };
  const auto across = [&](Val each) { return b.unsqueeze(each, {1, 3}); };
  const std::array<Tap, 2> columns = taps_of(b, 3, samples);
  Val total;
  for (const Tap& row : taps_of(b, 2, samples)) {
    const Val row_start = down((first_row + row.pixel) * b.emit_scalar(x.dim(3), Type::Int32));
    for (const Tap& column : columns) {
      const Val weight = b.unsqueeze(b.cast(down(row.weight) * across(column.weight), x.type()), {5});
      const Val corner = b.gather(pixels, row_start + across(column.pixel)) * weight;
      // ONNX takes the maximum of the weighted corners, not of the samples.
      total = !total ? corner : averages ? total + corner : max(total, corner);
    }
  }
  b.note(fmt::format("it gathers {} values for each that it gives", 4 * samples * samples));
  b.replace(
      b.transpose(b.reduce(averages ? Op::ReduceMean : Op::ReduceMax, total, {3, 4}, false), {0, 3, 1, 2}));
}

/// [region, bin, pixel]: each pixel's share in the mean of a bin's samples, however many there are.
Val shares_of(Builder& b, int axis) {
  const Bins bins(b, axis);
  const Val samples = b.op(Op::Ceil, {bins.size});
  const Val step = bins.size / max(samples, 1);
  const Val pixel = b.iota(b.input(0).dim(axis), Type::Float);
  // Two samples are more than half a pixel apart, so few are within one pixel of another.
  constexpr int kNearSamples = 6;
  const Val nearest = b.op(Op::Floor, {(pixel - 1 - bins.starts) / max(step, 0.5) - 0.5});
  const Val earliest = max(min(nearest, samples - 1), 0);
  const auto spread = [&](Val each) { return b.unsqueeze(each, {each.rank()}); };
  const Val sample = spread(earliest) + b.iota(kNearSamples, Type::Float);
  const Val place = spread(bins.starts) + (sample + 0.5) * spread(step);
  const Val nearness = max(1 - b.op(Op::Abs, {bins.clamped(place) - spread(pixel)}), 0);
  const Val weights = where(sample < spread(samples), nearness * bins.reaches(place), 0);
  return b.cast(b.reduce(Op::ReduceSum, weights, {3}, false) / max(samples, 1), b.input(0).type());
}

void multiply_by_shares(Builder& b) {
  if (b.anchor().integer("sampling_ratio", 0) > 0 || b.anchor().text("mode", "avg") != "avg")
    decline("it takes the maximum of a number of samples that depends on each region");
  const Val x = b.input(0);
  Val rows = shares_of(b, 2);
  if (x.dim(0) != 1) {  // The images lie one below the other, and a region has no share in the others.
    const Val is_own = equal(b.unsqueeze(b.input(2), {1, 2, 3}), b.unsqueeze(b.iota(x.dim(0)), {1}));
    rows = b.reshape(b.unsqueeze(rows, {2}) * b.cast(is_own, x.type()),
                     {rows.dim(0), rows.dim(1), x.dim(0) * x.dim(2)});
  }
  const Val image = b.op(Op::Flatten, {b.transpose(x, {0, 2, 3, 1})}, {{"axis", 2}});
  const Val strips = b.reshape(b.op(Op::MatMul, {rows, image}), {rows.dim(0), rows.dim(1), x.dim(3), x.dim(1)});
  b.note("each region is multiplied with the whole feature map; a fixed `sampling_ratio` is much cheaper");
  b.replace(b.transpose(b.op(Op::MatMul, {b.unsqueeze(shares_of(b, 3), {1}), strips}), {0, 3, 1, 2}));
}

}  // namespace

extern const Family roi_align{
    {Op::RoiAlign, "gathers and weighs the corners of each sample", gather_corners},
    {Op::RoiAlign, "multiplies the feature map by each pixel's share in each bin", multiply_by_shares,
     Cost::More},
};

}  // namespace trtmend::forms
