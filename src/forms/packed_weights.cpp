// ONNX Runtime's MatMulNBits, as the weight-only quantization that TensorRT has: signed codes in blocks, with
// positive scales and no zero point.

#include "forms/core/formulas.h"
#include "forms/core/grid.h"

namespace trtmend::forms {
namespace {

enum : size_t { kX, kCodes, kScales, kZeroPoints, kGroups, kBias };

/// The bytes of a uint8 constant, read as narrower codes.
Ints unpacked(Val packed, Type type) {
  const ir::Tensor* tensor = packed.value()->constant();
  if (tensor == nullptr || tensor->type != Type::UInt8) decline("its weights are not stored in the model");
  std::string buffer;
  return ir::Tensor{
      .type = type, .dims = {tensor->size() * 8 / ir::bits(type)}, .payload = tensor->bytes(buffer)}
      .ints();
}

/// One for each block. Each row of packed ones starts on a byte.
std::vector<double> zero_points_of(Builder& b, Type type, int64_t rows, int64_t blocks) {
  const Val given = b.input(kZeroPoints);
  if (given && ir::is_float(given.type())) return given.reals();
  std::vector<double> all(rows * blocks, std::ldexp(1.0, ir::bits(type) - 1));
  if (!given) return all;
  const Ints codes = unpacked(given, type);
  const int64_t stride = std::ssize(codes) / rows;
  if (stride < blocks) decline("it has too few zero points");
  for (int64_t i = 0; i < rows * blocks; ++i)
    all[i] = static_cast<double>(codes[i / blocks * stride + i % blocks]);
  return all;
}

void blocked_matmul(Builder& b) {
  const ir::Node& node = b.anchor();
  const int64_t bits = node.integer("bits", 4);
  const int64_t rows = node.integer("N");
  const int64_t block_size = node.integer("block_size");
  if (b.input(kGroups)) decline("its rows are grouped by `g_idx`");
  if (node.integer("weight_prepacked", 0) != 0) decline("its weights are laid out for one GPU kernel");
  if (bits != 2 && bits != 4 && bits != 8) decline("its codes are of {} bits", bits);
  const Type stored_type = bits == 2 ? Type::UInt2 : bits == 4 ? Type::UInt4 : Type::UInt8;
  Ints codes = unpacked(b.input(kCodes), stored_type);
  std::vector<double> scales = b.input(kScales).reals();
  if (rows < 1 || block_size < 1 || scales.empty() || std::ssize(scales) % rows != 0 ||
      std::ssize(codes) / block_size != std::ssize(scales) || std::ssize(codes) % block_size != 0)
    decline("its weights do not match its scales");
  const int64_t blocks = std::ssize(scales) / rows;
  const std::vector<double> zero_points = zero_points_of(b, stored_type, rows, blocks);
  if (zero_points.size() != scales.size()) decline("its zero points do not match its scales");

  // A weight is code × scale + its block's offset. Where the scale is negative, the codes are turned upside
  // down.
  const int64_t middle = int64_t{1} << (bits - 1);
  std::vector<double> offsets(scales.size());
  bool has_offsets = false;
  for (int64_t block = 0; block < rows * blocks; ++block) {
    const double scale = scales[block];
    for (int64_t& code : std::span(codes).subspan(block * block_size, block_size))
      code = scale > 0 ? code - middle : scale < 0 ? middle - 1 - code : 0;
    const double offset = (static_cast<double>(scale < 0 ? middle - 1 : middle) - zero_points[block]) * scale;
    offsets[block % blocks * rows + block / blocks] = offset;
    has_offsets |= offset != 0;
    scales[block] = scale != 0 ? std::abs(scale) : 1;
  }

  const Type real_type = b.input(kX).type();
  const Type code_type = bits == 8 ? Type::Int8 : Type::Int4;
  const Grid grid(code_type, b.constant(real_type, {rows, blocks}, scales), {}, 1, block_size);
  const Val weights = grid.dequantize(b.constant(code_type, {rows, blocks * block_size}, codes));
  const Val x = padded_to(b.input(kX), -1, blocks * block_size, 0);
  Val product = matmul(x, b.transpose(weights, {1, 0}));
  if (has_offsets) {
    Ints by_block(x.rank() - 1, 0);
    by_block.insert(by_block.end(), {blocks, block_size});
    const Val sums = b.reduce(Op::ReduceSum, b.op(Op::Reshape, {x, b.ints(by_block)}), {x.rank()}, false);
    product = product + matmul(sums, b.constant(real_type, {blocks, rows}, offsets));
  }
  constexpr int64_t kInt8Activations = 4;
  if (node.integer("accuracy_level", 0) == kInt8Activations) b.note("its input is no longer rounded to 8 bits");
  b.replace(biased(product, b.input(kBias)));
}

}  // namespace

extern const Family packed_weights{
    {Op::MsMatMulNBits, "writes it as a DequantizeLinear in blocks and a MatMul", blocked_matmul},
};

}  // namespace trtmend::forms
