// Ops that make tensors or rearrange them whole.

#include <algorithm>
#include <numeric>

#include "analysis/inference.h"

namespace trtmend::analysis {
namespace {

using ir::Op;
using ir::Type;
using Index = std::span<const int64_t>;
using Kind = Requirement::Kind;

Shape as_shape(const std::vector<int64_t>& dims) { return {dims.begin(), dims.end()}; }

/// The same elements in the same order.
void reshaped(Inference& c, Shape shape) {
  c.out().shape = std::move(shape);
  c.out().contents = c.in(0).contents;
}

void infer_shape(Inference& c) {
  c.out().type = Type::Int64;
  if (!c.in(0).shape) return c.set(Type::Int64, {c.unknown()});
  const int64_t rank = c.rank(0);
  const auto bound = [&](int64_t axis) { return std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank); };
  const int64_t start = bound(c.node.integer("start", 0));
  const int64_t end = std::max(start, bound(c.node.integer("end", rank)));
  c.out().shape = Shape{end - start};
  c.out().contents.emplace(c.shape(0).begin() + start, c.shape(0).begin() + end);
}

/// One requested size other than -1. Zero may mean "as in the input".
Expr reshape_dim(Inference& c, Expr asked, size_t axis, bool input_is_never_empty) {
  const bool zero_copies = c.node.integer("allowzero", 0) == 0;
  const std::optional<Shape>& input = c.in(0).shape;
  if (asked == 0 && zero_copies) return input && axis < input->size() ? (*input)[axis] : c.unknown();
  if (sym::lower_bound(asked) < 0) return c.unknown();
  // No exporter counts on a computed size being zero in order to copy another.
  return input_is_never_empty ? c.at_least(asked, 1) : asked;
}

void infer_reshape(Inference& c) {
  Shape shape = c.exprs(1);
  const std::optional<Expr> volume = c.in(0).shape ? std::optional(sym::product(c.shape(0))) : std::nullopt;
  const bool never_empty = volume && sym::lower_bound(*volume) >= 1;
  std::optional<size_t> free_axis;
  Expr stated = 1;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == -1 && !free_axis) {
      free_axis = axis;
    } else {
      shape[axis] = reshape_dim(c, shape[axis], axis, never_empty);
      stated = stated * shape[axis];
    }
  }
  if (free_axis) {
    const auto quotient = volume && stated != 0 ? sym::exact_div(*volume, stated) : std::nullopt;
    const bool can_divide = volume && sym::lower_bound(stated) >= 1;
    if (!quotient && can_divide) c.require(Kind::Divisible, *volume, stated);
    shape[*free_axis] = quotient ? *quotient : can_divide ? sym::floor_div(*volume, stated) : c.unknown();
  } else if (volume) {
    c.require(Kind::Equal, *volume, stated);
  }
  reshaped(c, std::move(shape));
}

void infer_flatten(Inference& c) {
  if (!c.in(0).shape) return reshaped(c, c.unknown_shape(2));
  const int64_t stated = c.node.integer("axis", 1);
  const size_t axis = stated == c.rank(0) ? stated : Inference::axis_in(c.rank(0), stated);
  const std::span dims(c.shape(0));
  reshaped(c, {sym::product(dims.first(axis)), sym::product(dims.subspan(axis))});
}

void infer_squeeze(Inference& c) {
  std::vector<bool> dropped(c.rank(0));
  const std::vector<int64_t> axes = c.has(1) ? c.ints(1) : std::vector<int64_t>{};
  for (const int64_t axis : axes) {
    dropped[Inference::axis_in(c.rank(0), axis)] = true;
    c.require(Kind::Equal, c.dim(0, axis), 1);
  }
  Shape shape;
  for (int axis = 0; axis < c.rank(0); ++axis) {
    const Expr dim = c.dim(0, axis);
    if (axes.empty() && dim != 1 && !sym::proves_different(dim, 1)) decline("the rank depends on the input");
    if (axes.empty() ? dim != 1 : !dropped[axis]) shape.push_back(dim);
  }
  reshaped(c, std::move(shape));
}

void infer_unsqueeze(Inference& c) {
  Shape shape = c.shape(0);
  const auto rank = std::ssize(shape) + std::ssize(c.exprs(1));
  auto axes = c.in(1).ints();
  if (!axes) return reshaped(c, c.unknown_shape(rank));
  for (int64_t& axis : *axes) axis = Inference::axis_in(rank, axis);
  std::ranges::sort(*axes);
  if (std::ranges::adjacent_find(*axes) != axes->end()) decline("an axis is repeated");
  for (const int64_t axis : *axes) shape.insert(shape.begin() + axis, 1);
  reshaped(c, std::move(shape));
}

void infer_transpose(Inference& c) {
  std::vector<int64_t> permutation = c.node.integers("perm");
  if (!c.in(0).shape && !permutation.empty()) return reshaped(c, c.unknown_shape(std::ssize(permutation)));
  if (permutation.empty()) {
    permutation.resize(c.rank(0));
    std::iota(permutation.rbegin(), permutation.rend(), 0);
  }
  if (std::ssize(permutation) != c.rank(0)) decline("the permutation does not fit the rank");
  Shape shape;
  for (const int64_t axis : permutation) shape.push_back(c.dim(0, axis));
  c.out().shape = std::move(shape);
  if (!c.in(0).contents) return;
  generate_contents(c.out(), [&](Index index) {
    std::vector<int64_t> source(index.size());
    for (size_t i = 0; i < index.size(); ++i) source[Inference::axis_in(c.rank(0), permutation[i])] = index[i];
    return element_at(c.in(0), source);
  });
}

void infer_concat(Inference& c) {
  const size_t count = c.node.inputs.size();
  size_t known = 0;
  while (known + 1 < count && (!c.in(known).shape || c.in(known).static_size() == 0)) ++known;
  c.out().type = c.in(known).type;
  Shape shape = c.shape(known);
  const int axis = Inference::axis_in(std::ssize(shape), c.node.integer("axis"));
  shape[axis] = 0;
  bool has_contents = true;
  for (size_t i = 0; i < count; ++i) {
    has_contents &= c.in(i).contents.has_value();
    if (c.in(i).static_size() == 0 && c.rank(i) != std::ssize(shape)) continue;
    shape[axis] = shape[axis] + (c.in(i).shape ? c.dim(i, axis) : c.unknown());
    // ONNX Runtime lets an empty part have any other sizes.
    if (c.in(i).rank() != std::ssize(shape) || c.dim(i, axis) == 0) continue;
    for (int other = 0; other < std::ssize(shape); ++other) {
      if (other != axis) shape[other] = c.unify(shape[other], c.dim(i, other));
    }
  }
  c.out().shape = std::move(shape);
  if (!has_contents) return;
  generate_contents(c.out(), [&](Index index) {
    std::vector<int64_t> source(index.begin(), index.end());
    size_t part = 0;
    for (; source[axis] >= c.dim(part, axis).offset(); ++part) source[axis] -= c.dim(part, axis).offset();
    return element_at(c.in(part), source);
  });
}

void infer_split(Inference& c) {
  const auto count = std::ssize(c.node.outputs);
  for (int i = 0; i < count; ++i) c.out(i).type = c.in(0).type;
  const int axis = Inference::axis_in(c.rank(0), c.node.integer("axis", 0));
  const Expr length = c.dim(0, axis);
  std::vector<Expr> sizes;
  if (c.has(1)) {
    sizes = c.exprs(1);
    if (std::ssize(sizes) != count) decline("the sizes do not fit the outputs");
    c.require(Kind::Equal, std::accumulate(sizes.begin(), sizes.end(), Expr(0)), length);
  } else {
    sizes.assign(count, sym::ceil_div(length, count));
    sizes.back() = length - sizes.front() * (count - 1);
    // Opsets before 18 demand it, and nothing exports an uneven Split of a dynamic size.
    if (!length.is_constant()) c.require(Kind::Divisible, length, count);
  }
  Expr start = 0;
  for (int i = 0; i < count; ++i) {
    c.out(i).shape = c.shape(0);
    (*c.out(i).shape)[axis] = sizes[i];
    if (c.in(0).contents && start.is_constant()) {
      generate_contents(c.out(i), [&](Index index) {
        std::vector<int64_t> source(index.begin(), index.end());
        source[axis] += start.offset();
        return element_at(c.in(0), source);
      });
    }
    start = start + sizes[i];
  }
}

/// Sizes that are read from a tensor: the node fails if one is negative.
Shape sizes_from(Inference& c, size_t input) {
  Shape sizes = c.exprs(input);
  for (const Expr size : sizes) c.at_least(size, 0);
  return sizes;
}

void infer_tile(Inference& c) {
  const Shape repeats = c.in(1).static_size() ? sizes_from(c, 1) : c.unknown_shape(c.rank(0));
  Shape shape = c.in(0).shape ? c.shape(0) : c.unknown_shape(std::ssize(repeats));
  if (shape.size() != repeats.size()) decline("the repeats do not fit the rank");
  for (size_t i = 0; i < shape.size(); ++i) shape[i] = shape[i] * repeats[i];
  c.out().shape = std::move(shape);
  if (!c.in(0).contents) return;
  generate_contents(c.out(), [&](Index index) {
    std::vector<int64_t> source(index.begin(), index.end());
    for (int i = 0; i < std::ssize(source); ++i) source[i] %= c.dim(0, i).offset();
    return element_at(c.in(0), source);
  });
}

void infer_constant_of_shape(Inference& c) {
  const auto* tensor = c.node.get<const ir::Tensor*>("value");
  const Fact fill =
      tensor != nullptr ? fact_of(**tensor) : Fact{.type = Type::Float, .contents = Contents{sym::Real{}}};
  c.out().type = fill.type;
  c.out().shape = sizes_from(c, 0);
  if (fill.contents && fill.contents->size() == 1)
    generate_contents(c.out(), [&](Index) { return fill.contents->front(); });
}

void infer_range(Inference& c) {
  const Type type = c.in(0).type;
  const auto integer = [&](size_t input) -> std::optional<Expr> {
    if (!c.in(input).contents || c.contents(input).size() != 1) return std::nullopt;
    const auto* real = std::get_if<sym::Real>(&c.contents(input).front());
    return real != nullptr ? sym::as_integer(*real) : std::get<Expr>(c.contents(input).front());
  };
  const auto [start, limit, step] = std::tuple(integer(0), integer(1), integer(2));
  if (start && limit && step && *step != 0) {
    c.out().shape = Shape{sym::max(sym::ceil_div(*limit - *start, *step), 0)};
    if (ir::is_float(type)) return;
    return generate_contents(c.out(), [&](Index index) { return *start + *step * index[0]; });
  }
  c.out().shape = Shape{c.out().level == Level::Data ? c.data_dependent({}) : c.unknown()};
  if (!ir::is_float(type) || c.contents(0).size() != 1 || c.contents(1).size() != 1 ||
      c.contents(2).size() != 1)
    return;
  // ONNX Runtime subtracts in the inputs' type and divides in double.
  const Element span = combine(Op::Sub, type, c.contents(1).front(), c.contents(0).front());
  const auto steps = std::get<sym::Real>(combine(Op::Div, Type::Double, span, c.contents(2).front()));
  c.out().shape =
      Shape{sym::max(sym::truncate(sym::apply(sym::RealOp::Ceil, sym::Precision::Double, steps)), 0)};
}

void infer_pad(Inference& c) {
  Shape shape = c.shape(0);
  std::vector<int64_t> axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  if ((c.has(3) && !c.in(3).ints()) || !c.in(1).static_size()) return reshaped(c, c.unknown_shape(c.rank(0)));
  if (c.has(3)) axes = c.ints(3);
  const std::vector<Expr> pads = c.exprs(1);
  if (pads.size() != 2 * axes.size()) decline("the pads do not fit the rank");
  for (size_t i = 0; i < axes.size(); ++i) {
    Expr& dim = shape[Inference::axis_in(c.rank(0), axes[i])];
    for (const Expr pad : {pads[i], pads[i + axes.size()]}) {
      if (c.node.text("mode", "") == "reflect" && pad != 0) c.require(Kind::AtLeast, dim, pad + 1);
    }
    dim = c.at_least(dim + pads[i] + pads[i + axes.size()], 0);
  }
  c.out().shape = std::move(shape);
}

void infer_block_move(Inference& c) {
  const int64_t block = c.node.integer("blocksize");
  const auto divide = [&](int axis, Expr by) {
    c.require(Kind::Divisible, c.dim(0, axis), by);
    return sym::floor_div(c.dim(0, axis), by);
  };
  if (c.node.op == Op::DepthToSpace) {
    c.out().shape =
        Shape{c.dim(0, 0), divide(1, Expr(block) * block), c.dim(0, 2) * block, c.dim(0, 3) * block};
  } else {
    c.out().shape = Shape{c.dim(0, 0), c.dim(0, 1) * block * block, divide(2, block), divide(3, block)};
  }
}

}  // namespace

bool infer_layout(Inference& c) {
  switch (c.node.op) {
    case Op::Constant:
      if (const auto* tensor = c.node.get<const ir::Tensor*>("value")) c.out() = fact_of(**tensor);
      break;
    case Op::Shape: infer_shape(c); break;
    case Op::Size:
      c.set(Type::Int64, {});
      c.out().contents = Contents{sym::product(c.shape(0))};
      break;
    case Op::ConstantOfShape: infer_constant_of_shape(c); break;
    case Op::RandomNormal:
    case Op::RandomUniform:
      c.set(ir::to_type(c.node.integer("dtype", 1)), as_shape(c.node.integers("shape")));
      break;
    case Op::Expand:
      c.out().type = c.in(0).type;
      c.out().shape = c.broadcast(c.shape(0), sizes_from(c, 1));
      if (c.in(0).contents) generate_contents(c.out(), [&](Index index) { return element_at(c.in(0), index); });
      break;
    case Op::Range: c.keeping_type(infer_range); break;
    case Op::Reshape: c.keeping_type(infer_reshape); break;
    case Op::Flatten: c.keeping_type(infer_flatten); break;
    case Op::Squeeze: c.keeping_type(infer_squeeze); break;
    case Op::Unsqueeze: c.keeping_type(infer_unsqueeze); break;
    case Op::Transpose: c.keeping_type(infer_transpose); break;
    case Op::Concat: c.keeping_type(infer_concat); break;
    case Op::Split: c.keeping_type(infer_split); break;
    case Op::Tile: c.keeping_type(infer_tile); break;
    case Op::Pad: c.keeping_type(infer_pad); break;
    case Op::DepthToSpace:
    case Op::SpaceToDepth: c.keeping_type(infer_block_move); break;
    default: return false;
  }
  return true;
}

}  // namespace trtmend::analysis
