// Conv, ConvTranspose, DeformConv and Col2Im.

#include <algorithm>

#include "forms/core/formulas.h"
#include "forms/core/shortcut.h"
#include "forms/core/window.h"

namespace trtmend::forms {
namespace {

Shape output_shape(Builder& b) { return b(b.anchor().output()).shape(); }

Val with_bias(Val y, Val bias) { return bias ? y + laid_along(bias, 1, y.rank()) : y; }

/// The anchor's result, from its input as [batch, channel, tap..., step...].
Val weighed(Val columns, Val bias) {
  Builder& b = columns.builder();
  const Val weights = b.input(1);
  const Shape shape = output_shape(b);
  const int64_t groups = b.anchor().integer("group", 1);
  const Expr depth = sym::product(std::span(weights.shape()).subspan(1));
  const Val filters = b.reshape(weights, {groups, sym::floor_div(shape[1], groups), depth});
  columns = b.reshape(columns, {shape[0], groups, depth, sym::product(spatial(shape))});
  return with_bias(b.reshape(matmul(filters, columns), shape), bias);
}

void drop_idle_pads(Builder& b) {
  only_if(b.anchor().text("auto_pad", "").starts_with("SAME") && b.anchor().has("pads"));
  b.replace(b.again(b.inputs(), {}, {"pads"}));
}

void add_bias_afterwards(Builder& b) {
  only_if(b.input(2) && b.input(2).fact().level != analysis::Level::Weights);
  b.replace(with_bias(b.again({b.input(0), b.input(1)})[0], b.input(2)));
}

/// The weights say how many there must be.
void state_channels(Builder& b) {
  Vals inputs = b.inputs();
  Shape shape = inputs[0].shape();
  only_if(!inputs[0].dim(1).is_constant());
  shape[1] = b.anchor().op == Op::Conv ? inputs[1].static_dim(1) * b.anchor().integer("group", 1)
                                       : inputs[1].static_dim(0);
  inputs[0] = b.reshape(inputs[0], shape);
  b.replace(b.again(inputs));
}

void multiply_windows(Builder& b) {
  Val x = b.input(0);
  const Shape shape = output_shape(b);
  const std::vector<Window> windows = windows_of(b.anchor(), spatial(x.shape()), spatial(b.input(1).shape()));
  const int count = static_cast<int>(windows.size());
  for (int i = count - 1; i >= 0; --i) x = windows[i].unfold(x, i + 2, shape[i + 2], 0);
  Ints taps_first{0, 1};
  for (const int first : {3, 2}) {
    for (int i = 0; i < count; ++i) taps_first.push_back(first + 2 * i);
  }
  b.note("it holds a copy of the input for each element of the kernel");
  b.replace(weighed(b.transpose(x, taps_first), b.input(2)));
}

/// A ConvTranspose with no other attribute than these. What its pads cannot say is cropped or added afterwards.
Val spread(Val x, Val weights, const std::vector<Window>& windows, int64_t groups) {
  Builder& b = x.builder();
  const size_t rank = windows.size();
  Ints strides, dilations, pads(2 * rank);
  Shape starts{0, 0};
  Shape shape{x.dim(0), weights.dim(1) * groups};
  for (size_t i = 0; i < rank; ++i) {
    const Window& window = windows[i];
    strides.push_back(window.stride);
    dilations.push_back(window.dilation);
    pads[i] = std::max<int64_t>(sym::lower_bound(window.pad_before), 0);
    pads[rank + i] = std::max<int64_t>(sym::lower_bound(window.pad_after), 0);
    starts.push_back(window.pad_before - pads[i]);
    shape.push_back(window.size);
  }
  const Attrs attributes{{"strides", strides}, {"dilations", dilations}, {"pads", pads}, {"group", groups}};
  return framed(b.op(Op::ConvTranspose, {x, weights}, attributes), starts, shape);
}

/// With zeros between its elements along `axis`, so that they lie `step` apart.
Val spaced(Val x, int axis, int64_t step) {
  if (step == 1) return x;
  Builder& b = x.builder();
  const Val place = indices_to(b, (x.dim(axis) - 1) * step + 1);
  const Val distance = as_index(b, step);
  const Val is_real = laid_along(equal(remainder(place, distance), 0), axis, x.rank());
  return where(is_real, b.gather(x, place / distance, axis), 0);
}

/// Puts the zeros that dilation stands for into the kernel.
Val undilated(Val kernel, std::vector<Window>& windows) {
  int axis = 2;
  for (Window& window : windows) {
    kernel = spaced(kernel, axis++, window.dilation);
    window.kernel = window.reach();
    window.dilation = 1;
  }
  return stored_if_constant(kernel);
}

bool strides_and_dilates(const std::vector<Window>& windows) {
  return std::ranges::any_of(windows, [](const Window& window) { return window.stride != 1; }) &&
         std::ranges::any_of(windows, [](const Window& window) { return window.dilation != 1; });
}

void state_padding(Builder& b) {
  const ir::Node& node = b.anchor();
  Val weights = b.input(1);
  std::vector<Window> windows = transposed_windows_of(node, spatial(b.input(0).shape()),
                                                      spatial(weights.shape()), spatial(output_shape(b)));
  if (strides_and_dilates(windows)) {
    weights = undilated(weights, windows);
  } else {
    only_if(node.has("output_shape") || node.has("output_padding") || node.has("auto_pad"));
  }
  b.replace(with_bias(spread(b.input(0), weights, windows, node.integer("group", 1)), b.input(2)));
}

/// A transposed convolution is a plain one, with the kernel turned round, over an input that its strides space
/// out.
void convolve_spaced_input(Builder& b) {
  Val x = b.input(0);
  Val weights = b.input(1);
  const int64_t groups = b.anchor().integer("group", 1);
  Shape kernel = weights.shape();
  Shape starts{0, 0};
  Shape shape{x.dim(0), x.dim(1)};
  Ints dilations;
  int axis = 2;
  for (const Window& window :
       transposed_windows_of(b.anchor(), spatial(x.shape()), spatial(kernel), spatial(output_shape(b)))) {
    x = spaced(x, axis, window.stride);
    weights = b.gather(weights, stepped(indices_to(b, window.kernel), -1, window.kernel - 1), axis++);
    starts.push_back(window.pad_before - window.reach() + 1);
    shape.push_back(window.size + window.reach() - 1);
    dilations.push_back(window.dilation);
  }
  const Expr inputs = sym::floor_div(kernel[0], groups), outputs = kernel[1];
  weights =
      b.transpose(b.reshape(weights, {groups, inputs, outputs, sym::product(spatial(kernel))}), {0, 2, 1, 3});
  kernel[0] = outputs * groups;
  kernel[1] = inputs;
  b.note("it also multiplies the zeros between the strides");
  b.replace(b.op(Op::Conv, {framed(x, starts, shape), b.reshape(weights, kernel), b.input(2)},
                 {{"dilations", dilations}, {"group", groups}}));
}

/// The windows of a Col2Im, and its input as [batch × channel, tap, step...].
struct Columns {
  explicit Columns(Builder& b) : image(output_shape(b)) {
    const auto block = b.input(2).fact().exprs();
    if (!block) decline("its `block_shape` is unknown");
    kernel = *block;
    windows = windows_of(b.anchor(), spatial(image), kernel);
    Shape shape{image[0] * image[1], sym::product(kernel)};
    for (Window& window : windows) {
      shape.push_back(window.whole_steps());
      window.pad_after = (shape.back() - 1) * window.stride + window.reach() - window.pad_before - window.size;
    }
    values = b.reshape(b.input(0), shape);
  }
  Shape image, kernel;
  std::vector<Window> windows;
  Val values;
};

void tile_blocks(Builder& b) {
  const Columns columns(b);
  const int count = static_cast<int>(columns.windows.size());
  Shape blocks{columns.values.dim(0)};
  blocks.insert(blocks.end(), columns.kernel.begin(), columns.kernel.end());
  Shape tiled{columns.image[0], columns.image[1]};
  Shape starts{0, 0};
  Ints order{0};
  for (int i = 0; i < count; ++i) {
    const Window& window = columns.windows[i];
    only_if(window.kernel == window.stride && window.dilation == 1);
    blocks.push_back(window.whole_steps());
    tiled.push_back(blocks.back() * window.stride);
    starts.push_back(window.pad_before);
    order.insert(order.end(), {1 + count + i, 1 + i});
  }
  b.replace(
      framed(b.reshape(b.transpose(b.reshape(columns.values, blocks), order), tiled), starts, columns.image));
}

/// Each channel of the kernel has a 1 at its own tap.
void add_up_blocks(Builder& b) {
  Columns columns(b);
  const int64_t taps = columns.values.static_dim(1);
  constexpr int64_t kMostTaps = 4096;
  if (taps > kMostTaps) decline("its blocks have {} elements", taps);
  Ints identity(taps * taps);
  for (int64_t tap = 0; tap < taps; ++tap) identity[tap * taps + tap] = 1;
  Ints dims = analysis::constants(columns.kernel).value_or(Ints{});
  dims.insert(dims.begin(), {taps, 1});
  Val kernel = b.constant(columns.values.type(), dims, identity);
  if (strides_and_dilates(columns.windows)) kernel = undilated(kernel, columns.windows);
  b.note(fmt::format("it multiplies {} times for each element that it adds", taps));
  b.replace(b.reshape(spread(columns.values, kernel, columns.windows, 1), columns.image));
}

/// Each group of offsets is an image of its own to GridSample, and each tap a row of the grid.
void sample_then_multiply(Builder& b) {
  const Val x = widened(b.input(0));
  const Shape steps = spatial(output_shape(b));
  const Shape kernel = spatial(b.input(1).shape());
  const std::vector<Window> windows = windows_of(b.anchor(), spatial(x.shape()), kernel);
  const int count = static_cast<int>(windows.size());
  const int64_t groups = b.anchor().integer("offset_group", 1);
  const Expr images = x.dim(0) * groups, taps = sym::product(kernel), points = sym::product(steps);
  check_room_for(b, x.dim(0) * x.dim(1) * taps * points);

  Shape all = kernel;
  all.insert(all.end(), steps.begin(), steps.end());
  const Val offsets = b.reshape(widened(b.input(2)), {images, taps, count, points});
  Vals grid;
  for (int i = count - 1; i >= 0; --i) {
    const Window& window = windows[i];
    const Val regular = stepped(coordinate(b, all, i), window.dilation) +
                        stepped(coordinate(b, all, count + i), window.stride, -window.pad_before);
    const Val place = b.pick(offsets, 2, i) + as_matrix(b.expand(b.cast(regular, x.type()), all), count);
    grid.push_back(b.unsqueeze((place * 2 + 1) / b.emit_scalar(window.size, x.type()) - 1, {3}));
  }
  Shape grid_shape(count + 2, 1);
  grid_shape[0] = images;
  grid_shape[1] = count > 1 ? taps : 1;
  grid_shape[count] = count > 1 ? points : taps * points;
  grid_shape.back() = count;

  Shape image = x.shape();
  image[0] = images;
  image[1] = sym::floor_div(x.dim(1), groups);
  const Val samples = b.op(Op::GridSample, {b.reshape(x, image), b.reshape(b.concat(grid, 3), grid_shape)});
  Val columns = b.cast(b.reshape(samples, {images, image[1], taps, points}), b.input(0).type());
  if (b.input(4)) columns = columns * b.reshape(b.input(4), {images, 1, taps, points});
  b.replace(weighed(columns, b.input(3)));
}

constexpr std::string_view kDropsPads = "leaves out `pads`, which `auto_pad` overrides";
constexpr std::string_view kAddsBias = "adds the bias afterwards";
constexpr std::string_view kStatesChannels =
    "reshapes its input to the number of channels that its weights have";

}  // namespace

extern const Family convolution{
    {Op::Conv, kDropsPads, drop_idle_pads},
    {Op::ConvTranspose, kDropsPads, drop_idle_pads},
    {Op::Conv, kAddsBias, add_bias_afterwards},
    {Op::ConvTranspose, kAddsBias, add_bias_afterwards},
    {Op::Conv, kStatesChannels, state_channels},
    {Op::ConvTranspose, kStatesChannels, state_channels},
    {Op::Conv, "gathers its windows and multiplies them by the weights", multiply_windows, Cost::More},
    {Op::ConvTranspose, "spells out its padding and its kernel", state_padding},
    {Op::ConvTranspose, "spaces out its input and convolves that", convolve_spaced_input, Cost::More},
    {Op::DeformConv, "samples with GridSample and multiplies by the weights", sample_then_multiply},
    {Op::Col2Im, "lays the blocks side by side with Transpose", tile_blocks},
    {Op::Col2Im, "adds up the blocks with ConvTranspose", add_up_blocks},
};

}  // namespace trtmend::forms
