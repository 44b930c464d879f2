// Ops that pick, place, count or reduce elements.

#include <algorithm>
#include <numeric>

#include "analysis/inference.h"
#include "analysis/slicing.h"

namespace trtmend::analysis {
namespace {

using ir::Op;
using ir::Type;
using Index = std::span<const int64_t>;
using Kind = Requirement::Kind;

int64_t position(const Element& index, Expr length) {
  const auto* e = std::get_if<Expr>(&index);
  if (e == nullptr || !e->is_constant() || !length.is_constant()) decline("an index is unknown");
  return Inference::axis_in(length.offset(), e->offset());
}

void infer_slice(Inference& c) {
  Shape shape = c.shape(0);
  if (!c.in(1).static_size() || (c.has(3) && !c.in(3).ints()))
    return c.set(c.in(0).type, c.unknown_shape(c.rank(0)));
  const std::vector<Expr> starts = c.exprs(1);
  const std::vector<Expr> ends = c.exprs(2);
  const std::vector<Expr> steps = c.has(4) ? c.exprs(4) : std::vector<Expr>(starts.size(), 1);
  std::vector<int64_t> axes(starts.size());
  std::iota(axes.begin(), axes.end(), 0);
  if (c.has(3)) axes = c.ints(3);
  if (ends.size() != starts.size() || steps.size() != starts.size() || axes.size() != starts.size())
    decline("lengths differ");
  std::vector<Expr> firsts(shape.size(), 0);
  std::vector<int64_t> strides(shape.size(), 1);
  for (size_t i = 0; i < axes.size(); ++i) {
    const int axis = Inference::axis_in(c.rank(0), axes[i]);
    try {
      if (!steps[i].is_constant()) decline("a step is unknown");
      const auto [first, count] = cut(shape[axis], starts[i], ends[i], steps[i].offset());
      std::tie(firsts[axis], shape[axis], strides[axis]) = std::tuple(first, count, steps[i].offset());
    } catch (const Declined&) {
      firsts[axis] = shape[axis] = c.unknown();
    }
  }
  c.out().shape = std::move(shape);
  auto source = c.in(0).contents ? constants(firsts) : std::nullopt;
  if (!source) return;
  generate_contents(c.out(), [&](Index index) {
    for (size_t i = 0; i < index.size(); ++i) (*source)[i] = firsts[i].offset() + index[i] * strides[i];
    return element_at(c.in(0), *source);
  });
}

void infer_gather(Inference& c) {
  const int axis = Inference::axis_in(c.rank(0), c.node.integer("axis", 0));
  Shape shape = c.shape(0);
  shape.insert(shape.erase(shape.begin() + axis), c.shape(1).begin(), c.shape(1).end());
  c.out().shape = std::move(shape);
  if (const auto index = c.in(1).scalar(); index && std::abs(*index / 2) < kMostIntegers) {
    if (sym::lower_bound(c.dim(0, axis)) <= std::abs(*index))
      c.require(Kind::AtLeast, c.dim(0, axis), *index < 0 ? -*index : *index + 1);
  }
  if (!c.in(0).contents || !c.in(1).contents) return;
  generate_contents(c.out(), [&](Index index) {
    std::vector<int64_t> source(index.begin(), index.begin() + axis);
    source.push_back(position(element_at(c.in(1), index.subspan(axis, c.rank(1))), c.dim(0, axis)));
    source.insert(source.end(), index.begin() + axis + c.rank(1), index.end());
    return element_at(c.in(0), source);
  });
}

void infer_gather_elements(Inference& c) {
  c.out().shape = c.shape(1);
  if (!c.in(0).contents || !c.in(1).contents) return;
  const int axis = Inference::axis_in(c.rank(1), c.node.integer("axis", 0));
  generate_contents(c.out(), [&](Index index) {
    std::vector<int64_t> source(index.begin(), index.end());
    source[axis] = position(element_at(c.in(1), index), c.dim(0, axis));
    return element_at(c.in(0), source);
  });
}

void infer_gather_nd(Inference& c) {
  const auto depth = c.dim(1, -1).constant();
  const int64_t batch_dims = c.node.integer("batch_dims", 0);
  if (!depth || batch_dims < 0 || *depth > c.rank(0) - batch_dims) decline("the rank is unknown");
  Shape shape(c.shape(1).begin(), c.shape(1).end() - 1);
  shape.insert(shape.end(), c.shape(0).begin() + *depth + batch_dims, c.shape(0).end());
  c.out().shape = std::move(shape);
}

/// Contents only for vectors, which is how a shape gets one size replaced.
void infer_scatter(Inference& c) {
  c.out().shape = c.shape(0);
  if (!c.in(0).contents || c.rank(0) != 1 || c.node.text("reduction", "none") != "none") return;
  if (c.contents(1).size() != c.contents(2).size() || c.in(2).type != c.in(0).type) return;
  Contents contents = c.contents(0);
  for (size_t i = 0; i < c.contents(1).size(); ++i)
    contents[position(c.contents(1)[i], c.dim(0, 0))] = c.contents(2)[i];
  c.out().contents = std::move(contents);
}

void infer_one_hot(Inference& c) {
  c.out().type = c.in(2).type;
  Shape shape = c.shape(0);
  const int axis = Inference::axis_in(c.rank(0) + 1, c.node.integer("axis", -1));
  const auto integer = [](const Element& e) {
    return std::holds_alternative<Expr>(e) ? std::get<Expr>(e) : sym::truncate(std::get<sym::Real>(e));
  };
  const Expr depth = c.in(1).contents && !c.contents(1).empty() ? integer(c.contents(1).front()) : c.unknown();
  shape.insert(shape.begin() + axis, depth);
  c.out().shape = std::move(shape);
  if (!c.in(0).contents || !c.in(2).contents || c.contents(2).size() != 2) return;
  generate_contents(c.out(), [&](Index index) -> Element {
    std::vector<int64_t> source(index.begin(), index.end());
    source.erase(source.begin() + axis);
    const Expr hot = integer(element_at(c.in(0), source));
    const Expr is_hot = sym::equal(hot, index[axis]) + sym::equal(hot + depth, index[axis]);
    if (is_hot.is_constant()) return c.contents(2)[is_hot.offset()];
    if (ir::is_float(c.in(2).type)) decline("an index is unknown");
    return sym::select(is_hot, integer(c.contents(2)[1]), integer(c.contents(2)[0]));
  });
}

Shape reduced(const Shape& input, const std::vector<bool>& is_reduced, bool keep) {
  Shape shape;
  for (size_t axis = 0; axis < input.size(); ++axis) {
    if (keep || !is_reduced[axis]) shape.push_back(is_reduced[axis] ? 1 : input[axis]);
  }
  return shape;
}

void infer_reduction(Inference& c) {
  const bool keep = c.node.integer("keepdims", 1) != 0;
  if (!c.has(1) && !keep && c.node.integer("noop_with_empty_axes", 0) == 0) c.out().shape = Shape{};
  if (c.has(1) && !c.in(1).ints() && c.in(1).static_size() != 0) {
    return c.set(c.in(0).type, c.unknown_shape(c.rank(0) - (keep ? 0 : std::ssize(c.exprs(1)))));
  }
  const std::vector<int64_t> axes =
      c.has(1) ? c.in(1).ints().value_or(std::vector<int64_t>{}) : std::vector<int64_t>{};
  std::vector<bool> is_reduced(c.rank(0), axes.empty() && c.node.integer("noop_with_empty_axes", 0) == 0);
  for (const int64_t axis : axes) is_reduced[Inference::axis_in(c.rank(0), axis)] = true;
  c.out().shape = reduced(c.shape(0), is_reduced, keep);

  // The order of a sum of floats is the runtime's choice.
  constexpr std::pair<Op, Op> kFolds[] = {
      {Op::ReduceSum, Op::Add}, {Op::ReduceProd, Op::Mul}, {Op::ReduceMin, Op::Min}, {Op::ReduceMax, Op::Max}};
  const auto* fold = std::ranges::find(kFolds, c.node.op, &std::pair<Op, Op>::first);
  if (fold == std::end(kFolds) || !c.in(0).contents || c.contents(0).empty() || c.out().static_size() != 1)
    return;
  if (ir::is_float(c.in(0).type) && c.contents(0).size() > 2 &&
      (fold->second == Op::Add || fold->second == Op::Mul))
    return;
  c.out().contents = Contents{std::accumulate(
      c.contents(0).begin() + 1, c.contents(0).end(), c.contents(0).front(),
      [&](const Element& a, const Element& b) { return combine(fold->second, c.in(0).type, a, b); })};
}

void infer_arg_extreme(Inference& c) {
  c.out().type = Type::Int64;
  std::vector<bool> is_reduced(c.rank(0));
  is_reduced[Inference::axis_in(c.rank(0), c.node.integer("axis", 0))] = true;
  c.out().shape = reduced(c.shape(0), is_reduced, c.node.integer("keepdims", 1) != 0);
}

void infer_cumulative_sum(Inference& c) {
  c.out().shape = c.shape(0);
  const bool is_plain = c.node.integer("exclusive", 0) == 0 && c.node.integer("reverse", 0) == 0;
  if (!c.in(0).contents || c.rank(0) != 1 || !is_plain || ir::is_float(c.in(0).type)) return;
  Element total = Expr(0);
  generate_contents(c.out(), [&](Index index) {
    return total = combine(Op::Add, c.in(0).type, total, element_at(c.in(0), index));
  });
}

void infer_top_k(Inference& c) {
  c.out(1).type = Type::Int64;
  Shape shape = c.shape(0);
  Expr& length = shape[Inference::axis_in(c.rank(0), c.node.integer("axis", -1))];
  const Expr k = c.at_least(c.expr(1), 0);
  if (!sym::proves_at_most(k, length)) c.require(Kind::AtLeast, length, k);
  length = k;
  c.out(0).shape = c.out(1).shape = shape;
}

void infer_non_zero(Inference& c) {
  c.out().type = Type::Int64;
  if (!c.in(0).shape) return c.set(Type::Int64, {c.unknown(), c.data_dependent({})});
  const Expr volume = sym::product(c.shape(0));
  // Old exporters spell `arange(n)` as the NonZero of n ones.
  const ir::Node* producer = c.node.input(0)->producer;
  const auto* fill = producer != nullptr && producer->op == Op::ConstantOfShape
                         ? producer->get<const ir::Tensor*>("value")
                         : nullptr;
  const bool is_full = fill != nullptr && (*fill)->size() == 1 && (*fill)->doubles().front() != 0;
  const auto values = c.in(0).reals();
  const Expr count = values    ? std::ssize(*values) - std::ranges::count(*values, 0.0)
                     : is_full ? volume
                               : c.data_dependent(volume);
  c.out().shape = Shape{std::max(c.rank(0), 1), count};
  if (!values || c.rank(0) != 1) return;
  Contents& places = c.out().contents.emplace();
  for (int64_t i = 0; i < std::ssize(*values); ++i) {
    if ((*values)[i] != 0) places.emplace_back(Expr(i));
  }
}

void infer_compress(Inference& c) {
  Shape shape = c.node.has("axis") ? c.shape(0) : Shape{sym::product(c.shape(0))};
  Expr& length = shape[Inference::axis_in(std::ssize(shape), c.node.integer("axis", 0))];
  const auto flags = c.in(1).ints();
  length = flags ? std::ranges::count(*flags, 1) : c.data_dependent(length);
  c.out().shape = std::move(shape);
}

void infer_unique(Inference& c) {
  c.out(1).type = c.out(2).type = c.out(3).type = Type::Int64;
  Shape shape = c.node.has("axis") ? c.shape(0) : Shape{sym::product(c.shape(0))};
  Expr& length = shape[Inference::axis_in(std::ssize(shape), c.node.integer("axis", 0))];
  c.out(2).shape = Shape{length};
  length = c.data_dependent(length);
  c.out(1).shape = c.out(3).shape = Shape{length};
  c.out(0).shape = std::move(shape);
}

void infer_suppression(Inference& c) {
  std::optional<Expr> upper;
  if (c.in(1).rank() == 3) {
    const Expr per_class =
        c.has(2) && c.in(2).scalar() ? sym::min(*c.in(2).scalar(), c.dim(1, 2)) : c.dim(1, 2);
    upper = c.dim(1, 0) * c.dim(1, 1) * sym::max(per_class, 0);
  }
  c.set(Type::Int64, {c.data_dependent(upper), 3});
}

}  // namespace

bool infer_indexing(Inference& c) {
  switch (c.node.op) {
    case Op::Slice: c.keeping_type(infer_slice); break;
    case Op::Gather: c.keeping_type(infer_gather); break;
    case Op::GatherElements: c.keeping_type(infer_gather_elements); break;
    case Op::GatherND: c.keeping_type(infer_gather_nd); break;
    case Op::Scatter:
    case Op::ScatterElements:
    case Op::ScatterND: c.keeping_type(infer_scatter); break;
    case Op::CumSum: c.keeping_type(infer_cumulative_sum); break;
    case Op::TopK: c.keeping_type(infer_top_k); break;
    case Op::Compress: c.keeping_type(infer_compress); break;
    case Op::Unique: c.keeping_type(infer_unique); break;
    case Op::OneHot: infer_one_hot(c); break;
    case Op::ArgMax:
    case Op::ArgMin: infer_arg_extreme(c); break;
    case Op::NonZero: infer_non_zero(c); break;
    case Op::NonMaxSuppression: infer_suppression(c); break;
    case Op::CumProd:
    case Op::Trilu:
    case Op::ReverseSequence:
    case Op::TensorScatter: c.copy_type_and_shape(0); break;
    default:
      if (!ir::is_reduction(c.node.op)) return false;
      c.keeping_type(infer_reduction);
  }
  return true;
}

}  // namespace trtmend::analysis
