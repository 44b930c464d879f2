#include "forms/core/window.h"

#include <algorithm>

#include "forms/core/formulas.h"

namespace trtmend::forms {
namespace {

/// The odd one goes at the end for SAME_UPPER, and otherwise at the start.
void share_padding(Window& window, Expr total, std::string_view auto_pad) {
  window.pad_before = sym::floor_div(sym::max(total, 0) + (auto_pad == "SAME_UPPER" ? 0 : 1), 2);
  window.pad_after = total - window.pad_before;
}

}  // namespace

Val Window::places(Builder& b, Expr steps) const {
  return b.unsqueeze(stepped(indices_to(b, steps), stride, -pad_before), {1}) +
         stepped(indices_to(b, kernel), dilation);
}

Val Window::unfold(Val x, int axis, Expr steps, double fill) const {
  Builder& b = x.builder();
  check_room_for(b, sym::product(Shape(x.shape().begin(), x.shape().begin() + axis)) * steps * kernel *
                        sym::product(std::span(x.shape()).subspan(axis + 1)));
  const Val taps = places(b, steps);
  if (pad_before == 0 && sym::proves_at_most((steps - 1) * stride + reach(), size))
    return b.gather(x, taps, axis);
  const Val mask = b.unsqueeze(is_inside(taps, size), axes_between(2, x.rank() - axis + 1));
  return where(mask, b.gather(x, brought_inside(taps, size, Border::Edge), axis), fill);
}

std::vector<Window> windows_of(const ir::Node& node, const Shape& image, const Shape& kernel) {
  const size_t rank = image.size();
  const std::string_view auto_pad = node.text("auto_pad", "NOTSET");
  const Ints strides = node.integers("strides", Ints(rank, 1));
  const Ints dilations = node.integers("dilations", Ints(rank, 1));
  const Ints pads = auto_pad == "VALID" ? Ints(2 * rank) : node.integers("pads", Ints(2 * rank));
  if (kernel.size() != rank || strides.size() != rank || dilations.size() != rank || pads.size() != 2 * rank)
    decline("its attributes do not fit its input's rank");
  std::vector<Window> windows;
  for (size_t i = 0; i < rank; ++i) {
    if (strides[i] < 1 || dilations[i] < 1) decline("a stride or dilation is not positive");
    Window window{image[i], kernel[i], strides[i], dilations[i], pads[i], pads[rank + i]};
    if (auto_pad.starts_with("SAME")) {
      const Expr covered = (sym::ceil_div(image[i], strides[i]) - 1) * strides[i] + window.reach();
      share_padding(window, sym::max(covered - image[i], 0), auto_pad);
    }
    windows.push_back(window);
  }
  return windows;
}

std::vector<Window> transposed_windows_of(const ir::Node& node, const Shape& input, const Shape& kernel,
                                          const Shape& output) {
  const std::string_view auto_pad = node.text("auto_pad", "NOTSET");
  std::vector<Window> windows = windows_of(node, output, kernel);
  if (input.size() != windows.size()) decline("its kernel does not fit its input's rank");
  Ints extra = node.integers("output_padding");
  extra.resize(windows.size());
  for (size_t i = 0; i < windows.size(); ++i) {
    Window& window = windows[i];
    const Expr excess = (input[i] - 1) * window.stride + window.reach() - window.size;
    if (node.has("output_shape") || auto_pad.starts_with("SAME"))
      share_padding(window, excess + extra[i], auto_pad);
    window.pad_after = excess - window.pad_before;
  }
  return windows;
}

Shape spatial(const Shape& shape) {
  if (shape.size() < 3) decline("it has no spatial axis");
  return {shape.begin() + 2, shape.end()};
}

Shape kernel_shape_of(const ir::Node& node) {
  const Ints kernel = node.integers("kernel_shape");
  return {kernel.begin(), kernel.end()};
}

}  // namespace trtmend::forms
