// Fourier transforms as products with a matrix of sines and cosines. A complex number is a last axis of size 2.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "forms/core/formulas.h"
#include "forms/core/indices.h"

namespace trtmend::forms {
namespace {

/// A longer transform is split in two, if its length has factors.
constexpr int64_t kLongestWhole = 512;
/// The matrix for this length takes 256 MB.
constexpr int64_t kLongestMatrix = 4096;

struct Transform {
  Expr length;
  bool is_inverse = false;
  bool is_one_sided = false;

  Expr half() const { return sym::floor_div(length, 2) + 1; }
  bool gives_real() const { return is_inverse && is_one_sided; }
  Expr outputs() const { return is_one_sided && !is_inverse ? half() : length; }
};

Val as_complex(Val real, Val imaginary) {
  Builder& b = real.builder();
  return b.concat({b.unsqueeze(real, {real.rank()}), b.unsqueeze(imaginary, {real.rank()})}, real.rank());
}

struct Roots {
  Val cos, sin;
};

/// The roots of unity to the power of row times column. The whole turns come off in integers, where that is
/// exact.
Roots roots(Builder& b, const Transform& transform, Expr rows, Expr columns, Type type) {
  const Val length = b.emit_scalar(transform.length);
  const Val power = b.unsqueeze(b.iota(rows), {1}) * b.iota(columns);
  const Val turns = b.cast(remainder(power, length), type) / b.cast(length, type);
  const Val angle = turns * (transform.is_inverse ? 2 * std::numbers::pi : -2 * std::numbers::pi);
  return {unary(Op::Cos, angle), unary(Op::Sin, angle)};
}

/// In half a spectrum each frequency stands also for its mirror image, but for the two that are their own.
Val mirror_weights(Builder& b, const Transform& transform, Expr count, Type type) {
  const Val frequency = b.iota(count);
  return where((frequency > 0) & (frequency * 2 < b.emit_scalar(transform.length)), b.scalar(type, 2), 1);
}

/// [inputs, their parts, outputs, their parts].
Val basis(Builder& b, const Transform& transform, Expr inputs, int64_t parts, Type type) {
  const int64_t longest = b.facts().bounds_in_profile(transform.length).hi;
  if (longest > kLongestMatrix && longest != sym::Interval::kNoUpper)
    decline("a transform of length {} would need too large a matrix; give it a fixed length with small factors",
            longest);
  if (!transform.length.is_constant())
    b.note("its matrix is computed on each run, and grows with the square of the length");
  const auto [cos, sin] = roots(b, transform, inputs, transform.outputs(), type);
  Vals rows{b.unsqueeze(as_complex(cos, sin), {1})};
  if (parts == 2) rows.push_back(b.unsqueeze(as_complex(unary(Op::Neg, sin), cos), {1}));
  Val matrix = b.concat(rows, 1);
  if (transform.gives_real())
    matrix = b.slice(matrix, 3, 0, 1) * laid_along(mirror_weights(b, transform, inputs, type), 0, 4);
  return transform.is_inverse ? matrix / b.emit_scalar(transform.length, type) : matrix;
}

/// `x` with its last `count` axes made into `tail`.
Val with_tail(Val x, int count, const Shape& tail) {
  Shape shape(x.shape().begin(), x.shape().end() - count);
  shape.insert(shape.end(), tail.begin(), tail.end());
  return x.builder().reshape(x, shape);
}

Val by_matrix(Val x, const Transform& transform) {
  Builder& b = x.builder();
  const int64_t parts = x.static_dim(-1);
  const Val matrix = basis(b, transform, x.dim(-2), parts, x.type());
  const Shape result{matrix.dim(2), matrix.dim(3)};
  const Val flat = stored_if_constant(b.reshape(matrix, {x.dim(-2) * parts, sym::product(result)}));
  return with_tail(matmul(with_tail(x, 2, {flat.dim(0)}), flat), 1, result);
}

/// The divisor nearest below the root; 1 for a prime.
int64_t middle_factor(int64_t n) {
  auto factor = static_cast<int64_t>(std::sqrt(static_cast<double>(n)));
  while (n % factor != 0) --factor;
  return factor;
}

Val transformed(Val x, const Transform& transform);

/// One step of Cooley and Tukey: the signal as a matrix, transformed down its columns, turned, and transformed
/// along its rows.
Val by_factors(Val x, const Transform& transform, int64_t rows) {
  Builder& b = x.builder();
  const int64_t columns = transform.length.offset() / rows;
  const Ints swap{0, 2, 1, 3};
  const Val matrix = b.reshape(padded_to(x, -2, transform.length, 0), {-1, rows, columns, x.dim(-1)});
  const Val down = transformed(b.transpose(matrix, swap), {rows, transform.is_inverse});
  const auto [cos, sin] = roots(b, transform, columns, rows, x.type());
  const Val turned = b.slice(down, 3, 0, 1) * stored_if_constant(as_complex(cos, sin)) +
                     b.slice(down, 3, 1, 2) * stored_if_constant(as_complex(unary(Op::Neg, sin), cos));
  const Val across = transformed(b.transpose(turned, swap), {columns, transform.is_inverse});
  Shape shape = x.shape();
  shape[shape.size() - 2] = transform.length;
  shape.back() = 2;
  return b.reshape(b.transpose(across, swap), shape);
}

/// Along the last axis but one.
Val transformed(Val x, const Transform& transform) {
  Builder& b = x.builder();
  x = b.slice(x, -2, 0, sym::min(x.dim(-2), transform.gives_real() ? transform.half() : transform.length));
  const int64_t length = transform.length.constant().value_or(0);
  const int64_t factor = length > kLongestWhole ? middle_factor(length) : 1;
  if (factor == 1) return by_matrix(x, transform);
  if (!transform.gives_real()) return b.slice(by_factors(x, transform, factor), -2, 0, transform.outputs());
  const Val weights = b.unsqueeze(mirror_weights(b, transform, x.dim(-2), x.type()), {1});
  return b.slice(by_factors(x * stored_if_constant(weights), transform, factor), -1, 0, 1);
}

void dft(Builder& b) {
  const Val input = b.input(0);
  const int rank = input.rank();
  const int axis = input.axis(b.input(2) ? size_in(b.input(2)).constant().value_or(rank) : -2);
  if (axis == rank - 1) decline("its axis is that of the complex parts");
  Transform transform{input.dim(axis), b.anchor().integer("inverse", 0) != 0,
                      b.anchor().integer("onesided", 0) != 0};
  if (transform.gives_real()) transform.length = 2 * (transform.length - 1);
  if (b.input(1)) transform.length = size_in(b.input(1));
  const Val y = transformed(b.transpose(widened(input), moving_axis(rank, axis, rank - 2)), transform);
  b.replace(b.cast(b.transpose(y, moving_axis(rank, rank - 2, axis)), input.type()));
}

/// An STFT's signal, as [batch, length, parts], and the transform of each frame.
struct Frames {
  explicit Frames(Builder& b) : signal(widened(b.input(0))), step(size_in(b.input(1))) {
    if (signal.rank() == 2) signal = b.unsqueeze(signal, {2});
    if (b.input(2)) window = b.cast(b.input(2), signal.type());
    transform.length = b.input(3) ? size_in(b.input(3)) : window ? window.dim(0) : signal.dim(1);
    transform.is_one_sided = b.anchor().integer("onesided", 1) != 0;
  }

  Val signal, window;
  Expr step;
  Transform transform;
};

void stft_as_convolution(Builder& b) {
  const auto [signal, window, step, transform] = Frames(b);
  if (!step.is_constant() || !transform.length.is_constant() ||
      (window && window.fact().level > analysis::Level::Constant))
    decline("its frames change with the model's inputs");
  if (transform.length.offset() > 2 * kLongestWhole) decline("its frames are too long for one kernel");
  const int64_t parts = signal.static_dim(2);
  Val kernel = basis(b, transform, transform.length, parts, signal.type());
  if (window) kernel = kernel * laid_along(window, 0, 4);
  kernel = b.reshape(b.transpose(kernel, {2, 3, 1, 0}), {2 * transform.outputs(), parts, transform.length});
  const Val y = b.op(Op::Conv, {b.transpose(signal, {0, 2, 1}), b.fold(kernel)},
                     {{"strides", Ints{step.offset()}}, {"kernel_shape", Ints{transform.length.offset()}}});
  b.replace(b.cast(with_tail(b.transpose(y, {0, 2, 1}), 1, {transform.outputs(), 2}), b.input(0).type()));
}

void stft_by_frames(Builder& b) {
  const auto [signal, window, step, transform] = Frames(b);
  const Expr count = sym::floor_div(signal.dim(1) - transform.length, step) + 1;
  const Val starts = b.unsqueeze(b.iota(count) * b.emit_scalar(step), {1});
  Val frames = b.gather(signal, starts + b.iota(transform.length), 1);
  if (window) frames = frames * b.unsqueeze(window, {1});
  b.replace(b.cast(transformed(frames, transform), b.input(0).type()));
}

void cosine_window(Builder& b) {
  const ir::Node& node = b.anchor();
  const Expr size = size_in(b.input(0));
  const Val period = b.emit_scalar(node.integer("periodic", 1) != 0 ? size : size - 1, Type::Float);
  const Val angle = b.iota(size, Type::Float) * (2 * std::numbers::pi) / period;
  const double level = node.op == Op::HammingWindow ? 25.0 / 46 : 0.5;
  Val y = level - unary(Op::Cos, angle) * (1 - level);
  if (node.op == Op::BlackmanWindow) y = y + (unary(Op::Cos, angle * 2) - 1) * 0.08;
  b.replace(b.cast(y, ir::to_type(node.integer("output_datatype", 1))));
}

/// Triangles between points that are evenly spaced in mels, each rounded down to a bin.
void mel_filters(Builder& b) {
  const auto is_constant = [](Val x) { return x.fact().level <= analysis::Level::Constant; };
  if (std::ranges::all_of(b.inputs(), is_constant)) return b.replace(b.fold(b.again(b.inputs())[0]));
  const Expr filters = size_in(b.input(0));
  const Expr length = size_in(b.input(1));
  const auto real = [&](size_t index) { return b.cast(b.input(index), Type::Float); };
  const auto mels = [&](size_t index) { return unary(Op::Log, real(index) / 700 + 1); };
  const Val low = mels(3);
  const Val points =
      b.iota(filters + 2, Type::Float) * ((mels(4) - low) / b.emit_scalar(filters + 2, Type::Float)) + low;
  const Val bins = unary(Op::Floor, (unary(Op::Exp, points) - 1) * 700 * (real(1) + 1) / real(2));
  const auto corner = [&](int index) { return b.slice(bins, 0, index, filters + index); };
  const Val peak = corner(1);
  const Val past_peak = b.unsqueeze(b.iota(sym::floor_div(length, 2) + 1, Type::Float), {1}) - peak;
  const Val width = max(where(past_peak < 0, peak - corner(0), corner(2) - peak), 1);
  b.replace(b.cast(max(1 - unary(Op::Abs, past_peak) / width, 0),
                   ir::to_type(b.anchor().integer("output_datatype", 1))));
}

constexpr std::string_view kWithCos = "writes it with Cos";

}  // namespace

extern const Family fourier{
    {Op::DFT, "multiplies by a matrix of sines and cosines", dft},
    {Op::STFT, "writes it as a Conv with sines and cosines", stft_as_convolution},
    {Op::STFT, "gathers the frames and multiplies them by sines and cosines", stft_by_frames},
    {Op::HannWindow, kWithCos, cosine_window},
    {Op::HammingWindow, kWithCos, cosine_window},
    {Op::BlackmanWindow, kWithCos, cosine_window},
    {Op::MelWeightMatrix, "writes out its triangles", mel_filters},
};

}  // namespace trtmend::forms
