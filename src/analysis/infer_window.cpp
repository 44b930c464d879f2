// Ops that slide over or resample the spatial axes of [batch, channels, ...].

#include <numeric>

#include "analysis/inference.h"

namespace trtmend::analysis {
namespace {

using ir::Op;
using ir::Type;

struct Window {
  std::vector<int64_t> strides, dilations, pads;
  std::string_view auto_pad;

  Window(const ir::Node& node, size_t rank)
      : strides(node.integers("strides", std::vector<int64_t>(rank, 1))),
        dilations(node.integers("dilations", std::vector<int64_t>(rank, 1))),
        pads(node.integers("pads", std::vector<int64_t>(2 * rank, 0))),
        auto_pad(node.text("auto_pad", "NOTSET")) {
    if (strides.size() != rank || dilations.size() != rank || pads.size() != 2 * rank)
      decline("attributes do not fit the rank");
    if (auto_pad == "VALID") pads.assign(2 * rank, 0);
  }
  bool is_same() const { return auto_pad.starts_with("SAME"); }
  Expr reach(size_t i, Expr kernel) const { return (kernel - 1) * dilations[i] + 1; }
  Expr padding(size_t i) const { return Expr(pads[i]) + pads[i + strides.size()]; }
};

Shape input_shape(Inference& c, size_t spatial_rank) {
  Shape shape = c.in(0).shape ? c.shape(0) : c.unknown_shape(static_cast<int64_t>(spatial_rank) + 2);
  if (shape.size() != spatial_rank + 2) decline("the kernel does not fit the rank");
  return shape;
}

Shape slide(Inference& c, const Shape& kernel) {
  Shape shape = input_shape(c, kernel.size());
  const Window window(c.node, kernel.size());
  for (size_t i = 0; i < kernel.size(); ++i) {
    Expr& size = shape[i + 2];
    const int64_t stride = window.strides[i];
    const Expr room = size + window.padding(i) - window.reach(i, kernel[i]);
    if (window.is_same()) {
      size = sym::ceil_div(size, stride);
    } else if (c.node.integer("ceil_mode", 0) != 0) {
      // A last window that would start in the padding is dropped.
      size = c.at_least(sym::min(sym::ceil_div(room, stride) + 1, sym::ceil_div(size + window.pads[i], stride)),
                        1);
    } else {
      size = sym::floor_div(c.at_least(room, 0), stride) + 1;
    }
  }
  return shape;
}

Shape kernel_of(Inference& c, size_t weights) {
  if (c.rank(weights) < 3) decline("weights need a spatial axis");
  return {c.shape(weights).begin() + 2, c.shape(weights).end()};
}

void infer_transposed_convolution(Inference& c) {
  const Shape kernel = kernel_of(c, 1);
  Shape shape = input_shape(c, kernel.size());
  const Window window(c.node, kernel.size());
  const std::vector<int64_t> stated = c.node.integers("output_shape");
  std::vector<int64_t> extra = c.node.integers("output_padding");
  extra.resize(kernel.size());
  shape[1] = c.dim(1, 1) * c.node.integer("group", 1);
  for (size_t i = 0; i < kernel.size(); ++i) {
    Expr& size = shape[i + 2];
    if (stated.size() >= kernel.size()) {
      size = stated[stated.size() - kernel.size() + i];
    } else if (window.is_same()) {
      size = size * window.strides[i];
    } else {
      size = c.at_least(
          (size - 1) * window.strides[i] + extra[i] + window.reach(i, kernel[i]) - window.padding(i), 1);
    }
  }
  c.out().shape = std::move(shape);
}

void infer_unpool(Inference& c) {
  if (c.has(2)) return c.set(c.in(0).type, c.exprs(2));
  const std::vector<int64_t> kernel = c.node.integers("kernel_shape");
  Shape shape = input_shape(c, kernel.size());
  const Window window(c.node, kernel.size());
  for (size_t i = 0; i < kernel.size(); ++i)
    shape[i + 2] = (shape[i + 2] - 1) * window.strides[i] + kernel[i] - window.padding(i);
  c.out().shape = std::move(shape);
}

/// The axes share the scale of the one that fits first or last, and halves round up.
void keep_aspect_ratio(Inference& c, const std::vector<int64_t>& axes, bool fits_inside) {
  const std::vector<Expr> limits = c.exprs(3);
  if (limits.size() != axes.size()) decline("sizes do not fit the axes");
  Shape shape = c.shape(0);
  for (const int64_t axis : axes) {
    Expr& size = shape[Inference::axis_in(c.rank(0), axis)];
    for (size_t i = 0; i < axes.size(); ++i) {
      const Expr ruler = c.dim(0, static_cast<int>(axes[i]));
      const Expr scaled = sym::floor_div(2 * limits[i] * c.dim(0, static_cast<int>(axis)) + ruler, 2 * ruler);
      size = i == 0 ? scaled : fits_inside ? sym::min(size, scaled) : sym::max(size, scaled);
    }
  }
  c.out().shape = std::move(shape);
}

void infer_resize(Inference& c) {
  const size_t scales = c.node.op == Op::Upsample ? 1 : 2;
  const bool by_sizes = c.has(3) && c.in(3).static_size() != 0;
  Shape shape = c.in(0).shape || c.node.has("axes")
                    ? c.shape(0)
                    : c.unknown_shape(c.in(by_sizes ? 3 : scales).static_size().value_or(-1));
  std::vector<int64_t> axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  axes = c.node.integers("axes", axes);
  const Fact& amounts = c.in(by_sizes ? 3 : scales);
  const std::string_view policy = c.node.text("keep_aspect_ratio_policy", "stretch");
  if (by_sizes && policy != "stretch") return keep_aspect_ratio(c, axes, policy == "not_larger");
  const bool is_plain = by_sizes || c.node.text("coordinate_transformation_mode", "") != "tf_crop_and_resize";
  const bool is_known = is_plain && amounts.contents && amounts.contents->size() == axes.size() &&
                        ir::is_float(amounts.type) != by_sizes;
  for (size_t i = 0; i < axes.size(); ++i) {
    Expr& size = shape[Inference::axis_in(std::ssize(shape), axes[i])];
    if (!is_known) {
      size = amounts.level == Level::Data ? c.data_dependent({}) : c.unknown();
    } else if (by_sizes) {
      size = std::get<Expr>((*amounts.contents)[i]);
      if ((size.tags() & tag::kData) == 0) c.at_least(size, 1);
    } else if (const auto scale = std::get<sym::Real>((*amounts.contents)[i]); scale != sym::Real{1}) {
      constexpr auto kSingle = sym::Precision::Single;
      size = sym::truncate(sym::apply(sym::RealOp::Mul, kSingle, sym::from_integer(size, kSingle), scale));
    }
  }
  c.out().shape = std::move(shape);
}

void infer_center_crop_pad(Inference& c) {
  Shape shape = c.shape(0);
  const std::vector<Expr> sizes = c.exprs(1);
  std::vector<int64_t> axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  axes = c.node.integers("axes", axes);
  if (sizes.size() != axes.size()) decline("sizes do not fit the axes");
  for (size_t i = 0; i < axes.size(); ++i) shape[Inference::axis_in(c.rank(0), axes[i])] = sizes[i];
  c.out().shape = std::move(shape);
}

void infer_grid_sample(Inference& c) {
  const Shape grid = c.in(1).shape ? c.shape(1) : c.unknown_shape(c.rank(0));
  if (grid.size() < 3) decline("a grid needs a spatial axis");
  Shape shape{c.unify(c.dim(0, 0), grid[0]), c.dim(0, 1)};
  shape.insert(shape.end(), grid.begin() + 1, grid.end() - 1);
  c.out().shape = std::move(shape);
}

void infer_affine_grid(Inference& c) {
  Shape shape = c.exprs(1);
  if (shape.size() < 3) decline("a grid needs a spatial axis");
  shape.erase(shape.begin() + 1);
  shape.emplace_back(std::ssize(shape) - 1);
  c.out().shape = std::move(shape);
}

void infer_col2im(Inference& c) {
  Shape shape{c.dim(0, 0), sym::floor_div(c.dim(0, 1), sym::product(c.exprs(2)))};
  for (const Expr size : c.exprs(1)) shape.push_back(size);
  c.out().shape = std::move(shape);
}

void infer_roi_align(Inference& c) {
  const auto dim = [&](size_t input, int axis) { return c.in(input).shape ? c.dim(input, axis) : c.unknown(); };
  c.out().shape =
      Shape{dim(1, 0), dim(0, 1), c.node.integer("output_height", 1), c.node.integer("output_width", 1)};
}

}  // namespace

void infer_convolution(Inference& c, size_t weights) {
  Shape shape = slide(c, kernel_of(c, weights));
  c.require(Requirement::Kind::Equal, shape[1], c.dim(weights, 1) * c.node.integer("group", 1));
  shape[1] = c.dim(weights, 0);
  c.out().shape = std::move(shape);
}

void infer_pool(Inference& c) {
  c.out(1).type = Type::Int64;
  const std::vector<int64_t> kernel = c.node.integers("kernel_shape");
  Shape shape = kernel.empty() ? c.shape(0) : slide(c, {kernel.begin(), kernel.end()});
  if (kernel.empty() && shape.size() > 2) std::fill(shape.begin() + 2, shape.end(), 1);
  c.out(0).shape = c.out(1).shape = shape;
}

bool infer_window(Inference& c) {
  const auto convolution = [&](Type type, size_t weights) {
    c.out().type = type;
    infer_convolution(c, weights);
  };
  // clang-format off
  switch (c.node.op) {
    case Op::Conv: case Op::DeformConv: case Op::MsFusedConv:
      convolution(c.in(0).type != Type::Unknown ? c.in(0).type : c.in(1).type, 1);
      break;
    case Op::ConvInteger: convolution(Type::Int32, 1); break;
    case Op::QLinearConv: convolution(c.in(7).type, 3); break;
    case Op::ConvTranspose: c.keeping_type(infer_transposed_convolution); break;
    case Op::MaxPool: case Op::AveragePool: case Op::LpPool: case Op::GlobalMaxPool: case Op::GlobalAveragePool:
    case Op::GlobalLpPool:
      c.keeping_type(infer_pool);
      break;
    case Op::MaxUnpool: c.keeping_type(infer_unpool); break;
    case Op::Resize: case Op::Upsample: c.keeping_type(infer_resize); break;
    case Op::CenterCropPad: c.keeping_type(infer_center_crop_pad); break;
    case Op::GridSample: c.keeping_type(infer_grid_sample); break;
    case Op::AffineGrid: c.keeping_type(infer_affine_grid); break;
    case Op::Col2Im: c.keeping_type(infer_col2im); break;
    case Op::RoiAlign: c.keeping_type(infer_roi_align); break;
    default: return false;
  }
  // clang-format on
  return true;
}

}  // namespace trtmend::analysis
