#include <algorithm>

#include "forms/bounding/step.h"
#include "forms/core/formulas.h"
#include "forms/core/resizing.h"
#include "forms/core/sampling.h"

namespace trtmend::forms {
namespace {

/// The longest side of any image that the model convolves; 0 if that is not known. No box in it is longer.
int64_t largest_image(const Builder& b) {
  int64_t longest = 0;
  for (const ir::Node* node : b.facts().model().graph.nodes) {
    if (node->op != Op::Conv || b.facts()[*node->input(0)].rank() != 4) continue;
    for (const Expr side : std::span(*b.facts()[*node->input(0)].shape).subspan(2)) {
      const sym::Interval range = b.facts().bounds_in_profile(side);
      if (!range.has_upper()) return 0;
      longest = std::max(longest, range.hi);
    }
  }
  return longest;
}

/// `y` read at `places` along an axis on which it has the size of `x`.
Val resampled(const ir::Node& resize, const Padded& x, Val y, int axis, Val places) {
  Builder& b = y.builder();
  const auto at = [&](Val pixel) {
    const Val real = min(pixel, as_index(b, x.size(axis) - 1));
    return b.gather(y, brought_inside(real, y.dim(axis), Border::Edge), axis);
  };
  Filter filter = Filter::named(resize.text("mode", "nearest"));
  filter.cubic_a = resize.real("cubic_coeff_a", -0.75F);
  if (filter.kind == Filter::Kind::Nearest) return at(nearest_pixels(resize, places));
  const Val low = unary(Op::Floor, places);
  Val total;
  for (int step = 1 - filter.radius(); step <= filter.radius(); ++step) {
    const Val weight = laid_along(filter.weight_at(places - low - step), axis, y.rank());
    total = biased(at(stepped(b.cast(low, Type::Int32), 1, step)) * b.cast(weight, y.type()), total);
  }
  return total;
}

}  // namespace

void pad_resize(Step& s) {
  Builder& b = s.b;
  const Padded x = s.in[0];
  const bool by_sizes = s.in[3] && s.in[3].data().fact().static_size() != 0;
  if (s.node.has("axes")) s.refuse();
  Shape size;
  for (const std::optional<Expr>& each : s.predicted()) {
    if (!each) s.refuse();
    size.push_back(sym::max(*each, 0));
  }
  const std::vector<double> scales = by_sizes ? std::vector<double>{} : s.in[2].data().reals();
  Ints resized;
  Shape held = size;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (by_sizes ? size[axis] != x.size(axis) : scales[axis] != 1) resized.push_back(axis);
    if (x.varies(axis)) held[axis] = x.data().dim(axis);
  }
  if (std::ranges::none_of(resized,
                           [&](int64_t axis) { return x.varies(axis) || s.sizes.varies(size[axis]); })) {
    if (by_sizes) s.in[3] = {s.sizes, b.emit(held)};
    s.focus();
    return s.give({s.sizes, b.again(b.inputs())[0], size});
  }
  if (s.node.integer("exclude_outside", 0) != 0 || s.node.integer("antialias", 0) != 0) s.refuse();
  for (const int64_t axis : resized) s.sizes.suggest_bound(size[axis], largest_image(b));
  s.give({s.sizes, x.type(), size, [=, &b, &node = s.node](const std::vector<Places>& window) {
            std::vector<Places> whole = window;
            for (const int64_t axis : resized) whole[axis] = {x.data().dim(axis)};
            Val y = x.read(whole);
            for (const int64_t axis : resized) {
              const Val scale =
                  by_sizes ? b.emit_scalar(size[axis], Type::Float) / b.emit_scalar(x.size(axis), Type::Float)
                           : b.scalar(Type::Float, scales[axis]);
              y = resampled(node, x, y, static_cast<int>(axis),
                            resize_sources(node, b.cast(window[axis].list(b), Type::Float), x.size(axis),
                                           size[axis], scale));
            }
            return y;
          }});
}

}  // namespace trtmend::forms
