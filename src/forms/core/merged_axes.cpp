#include "forms/core/merged_axes.h"

#include <algorithm>

#include "forms/core/formulas.h"
#include "forms/core/indices.h"
#include "onnx/spelling.h"

namespace trtmend::forms {
namespace {

// clang-format off
constexpr Op kElementwise[] = {Op::Abs, Op::Add, Op::And, Op::Cast, Op::Ceil, Op::Clip, Op::Cos, Op::Div, Op::Elu, Op::Equal, Op::Erf, Op::Exp, Op::Floor, Op::Gelu, Op::Greater, Op::GreaterOrEqual, Op::HardSigmoid, Op::HardSwish, Op::IsInf, Op::IsNaN, Op::LeakyRelu, Op::Less, Op::LessOrEqual, Op::Log, Op::Max, Op::Mean, Op::Min, Op::Mish, Op::Mod, Op::Mul, Op::Neg, Op::Not, Op::Or, Op::Pow, Op::Reciprocal, Op::Relu, Op::Round, Op::Sigmoid, Op::Sign, Op::Sin, Op::Softplus, Op::Sqrt, Op::Sub, Op::Sum, Op::Tanh, Op::Where, Op::Xor};
// clang-format on

Val regrouped(Val x, const Shape& shape) {
  Builder& b = x.builder();
  x = before_reshaping(x);
  const ir::Tensor* stored = x.value()->constant();
  const auto dims = analysis::constants(shape);
  if (stored == nullptr || !dims || x.shape() == shape) return b.reshape(x, shape);
  ir::Tensor copy = *stored;
  copy.dims = *dims;
  copy.source = {};
  return b.constant(b.model().keep(std::move(copy)));
}

/// Runs of neighbouring axes that an op treats alike.
class Groups {
 public:
  /// Axes join where each of `shapes`, which broadcast, spans both or neither. Those in `apart` join none.
  Groups(std::vector<Shape> shapes, const Ints& apart, int most) {
    size_t rank = 0;
    for (const Shape& shape : shapes) rank = std::max(rank, shape.size());
    for (Shape& shape : shapes) shape.insert(shape.begin(), rank - shape.size(), 1);
    std::optional<std::vector<bool>> open;  // The shapes that span the current group; none if it is closed.
    for (size_t axis = 0; axis < rank; ++axis) {
      std::vector<bool> spans;
      Shape sizes;
      for (const Shape& shape : shapes) {
        spans.push_back(shape[axis] != 1);
        if (spans.back()) sizes.push_back(shape[axis]);
      }
      // Sizes that are not known to be equal may broadcast at run time.
      const bool is_apart = std::ranges::count(apart, axis) != 0 ||
                            std::ranges::adjacent_find(sizes, std::not_equal_to()) != sizes.end();
      if (is_apart || (!sizes.empty() && open != spans)) {
        ++count_;
        open = is_apart ? std::nullopt : std::optional(spans);
      }
      group_of_.push_back(std::max(count_ - 1, 0));
    }
    count_ = std::max(count_, 1);
    if (count_ > most) decline("it treats {} runs of axes differently", count_);
  }

  int64_t operator[](int64_t axis) const { return group_of_[axis]; }
  Shape merged(const Shape& shape) const {
    Shape sizes(count_, 1);
    for (size_t i = 0; i < shape.size(); ++i) {
      Expr& size = sizes[group_of_[group_of_.size() - shape.size() + i]];
      size = size * shape[i];
    }
    return sizes;
  }
  Val merged(Val x) const { return x.rank() == 0 ? x : regrouped(x, merged(x.shape())); }

 private:
  std::vector<int> group_of_;
  int count_ = 0;
};

/// A transposition, with the axes that stay neighbours taken as one.
struct Runs {
  Runs(const Shape& input, const Ints& order) {
    Ints starts;  // Of the runs, in the order of the output.
    for (size_t i = 0; i < order.size(); ++i) {
      if (i == 0 || order[i] != order[i - 1] + 1) starts.push_back(order[i]);
    }
    for (int64_t axis = 0; axis < std::ssize(input); ++axis) {
      if (std::ranges::count(starts, axis) != 0) shape.emplace_back(1);
      shape.back() = shape.back() * input[axis];
    }
    for (const int64_t start : starts)
      permutation.push_back(std::ranges::count_if(starts, [&](int64_t other) { return other < start; }));
  }
  Shape shape;
  Ints permutation;
};

/// In as many steps as it takes: each brings to the front as many of the wanted axes as it can.
Val transposed(Builder& b, int most) {
  Val x = b.input(0);
  const Shape input = x.shape();
  Ints current = axes_between(0, x.rank());
  Ints wanted = b.anchor().integers("perm", {current.rbegin(), current.rend()});
  if (!std::ranges::is_permutation(wanted, current)) decline("its `perm` does not fit its input");
  for (Ints* axes : {&current, &wanted}) std::erase_if(*axes, [&](int64_t axis) { return input[axis] == 1; });
  for (auto settled = wanted.end(); current != wanted;) {
    Ints next(wanted.begin(), settled);
    std::ranges::copy_if(current, std::back_inserter(next),
                         [&](int64_t axis) { return std::find(wanted.begin(), settled, axis) == settled; });
    Shape shape;
    Ints order;
    for (const int64_t axis : current) shape.push_back(input[axis]);
    for (const int64_t axis : next) order.push_back(std::ranges::find(current, axis) - current.begin());
    const Runs runs(shape, order);
    if (std::ssize(runs.shape) > most) {
      --settled;
      continue;
    }
    x = b.transpose(regrouped(x, runs.shape), runs.permutation);
    current = next;
    settled = wanted.end();
  }
  return x;
}

/// The anchor again, on its first `count` inputs merged. It works along the axes in `apart`.
Vals merged_around(Builder& b, size_t count, const Ints& apart, int most) {
  Vals inputs = b.inputs();
  std::vector<Shape> shapes;
  for (size_t i = 0; i < count; ++i) shapes.push_back(inputs[i].shape());
  const Groups groups(shapes, apart, most);
  for (size_t i = 0; i < count; ++i) inputs[i] = groups.merged(inputs[i]);
  if (b.anchor().op == Op::Slice) {
    Ints axes = apart;
    for (int64_t& axis : axes) axis = groups[axis];
    inputs.resize(std::max<size_t>(inputs.size(), 4));
    inputs[3] = b.ints(axes);
    return b.again(inputs);
  }
  return apart.size() == 1 ? b.again(inputs, {{"axis", groups[apart[0]]}}) : b.again(inputs);
}

Ints axes_in(Val x, Ints axes) {
  for (int64_t& axis : axes) axis = x.axis(axis);
  return axes;
}

Val reduced(Builder& b, int most) {
  const Val x = b.input(0);
  Ints axes = b.input(1) ? axes_in(x, b.input(1).ints()) : Ints{};
  if (axes.empty() && b.anchor().integer("noop_with_empty_axes", 0) != 0) decline("it reduces no axis");
  if (axes.empty()) axes = axes_between(0, x.rank());
  Shape kept = x.shape();
  for (const int64_t axis : axes) kept[axis] = 1;
  const Groups groups({x.shape(), kept}, {}, most - 1);
  // A last axis of 1 is something to reduce even if every reduced size is 1.
  Shape shape = groups.merged(x.shape());
  kept = groups.merged(kept);
  Ints merged_axes;
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] != kept[axis]) merged_axes.push_back(axis);
  }
  if (merged_axes.empty()) {
    merged_axes.push_back(std::ssize(shape));
    shape.emplace_back(1);
  }
  return b.reduce(b.anchor().op, regrouped(x, shape), merged_axes);
}

Vals computed(Builder& b, int most) {
  const ir::Node& node = b.anchor();
  const Val x = b.input(0);
  const Val y = b(node.output());
  const auto along = [&](int64_t fallback) { return Ints{x.axis(node.integer("axis", fallback))}; };
  if (ir::is_reduction(node.op)) return {reduced(b, most)};
  if (std::ranges::count(kElementwise, node.op) != 0)
    return merged_around(b, node.op == Op::Clip ? 1 : node.inputs.size(), {}, most);
  switch (node.op) {
    case Op::Transpose: return {transposed(b, most)};
    case Op::Concat: return merged_around(b, node.inputs.size(), along(0), most);
    case Op::Split: return merged_around(b, 1, along(0), most);
    case Op::Softmax:
    case Op::LogSoftmax:
      if (node.has(onnx::mark::kFlattens)) decline("it is of an opset in which it flattens its input");
      return merged_around(b, 1, along(-1), most);
    case Op::MatMul:
      if (x.rank() < 2 || b.input(1).rank() < 2) decline("it multiplies by a vector");
      return merged_around(b, 2, {y.rank() - 2, y.rank() - 1}, most);
    case Op::Slice:
      return merged_around(b, 1,
                           axes_in(x, b.input(3) ? b.input(3).ints()
                                                 : axes_between(0, static_cast<int>(b.input(1).static_dim(0)))),
                           most);
    case Op::Gather: {
      const Groups groups({x.shape()}, along(0), most);
      return {b.gather(groups.merged(x), regrouped(b.input(1), {sym::product(b.input(1).shape())}),
                       groups[along(0)[0]])};
    }
    case Op::Expand: {
      const Groups groups({x.shape(), y.shape()}, {}, most);
      return {b.expand(groups.merged(x), groups.merged(y.shape()))};
    }
    default: decline("trtmend cannot merge the axes of a {}", node.op_type);
  }
}

}  // namespace

void compute_in_fewer_axes(Builder& b, int most) {
  const Val y = b(b.anchor().output());
  if (const Val source = before_reshaping(y); source.value() != y.value()) {
    if (y.rank() > most || (source.rank() > most && source.value()->constant() == nullptr))
      decline("a node next to it, or the model's interface, needs all of its axes");
    return b.replace(regrouped(y, y.shape()));
  }
  Vals outputs = computed(b, most);
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i]) outputs[i] = b.reshape(outputs[i], b(b.anchor().output(i)).shape());
  }
  b.replace(outputs);
}

}  // namespace trtmend::forms
