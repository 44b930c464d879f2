#include "ir/tensor.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "support/error.h"
#include "support/varint.h"

namespace trtmend::ir {
namespace {

static_assert(std::endian::native == std::endian::little);

/// The bits of element `index`.
uint64_t load(std::string_view bytes, int width, size_t index) {
  if (width < 8) {
    const size_t bit = index * width;
    return (static_cast<uint8_t>(bytes[bit / 8]) >> (bit % 8)) & ((1U << width) - 1);
  }
  uint64_t word = 0;
  std::memcpy(&word, bytes.data() + index * (width / 8), width / 8);
  return word;
}

void store(std::string& bytes, int width, size_t index, uint64_t word) {
  if (width < 8) {
    const size_t bit = index * width;
    bytes[bit / 8] = static_cast<char>(bytes[bit / 8] | (word & ((1U << width) - 1)) << (bit % 8));
  } else {
    std::memcpy(bytes.data() + index * (width / 8), &word, width / 8);
  }
}

double from_half(uint64_t word) {
  const int exponent = static_cast<int>(word >> 10 & 31);
  const auto fraction = static_cast<double>(word & 1023);
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return (word & 0x8000) != 0 ? -magnitude : magnitude;
}

uint64_t to_half(double value) {
  const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isnan(value)) return 0x7e00;
  if (std::abs(value) >= 65520) return sign | 0x7c00;
  const int exponent = value == 0 ? -14 : std::max(std::ilogb(value), -14);
  // A fraction that rounds up to the next power of two carries into the exponent by itself.
  const auto scaled = static_cast<uint64_t>(std::nearbyint(std::ldexp(std::abs(value), 10 - exponent)));
  return sign | ((static_cast<uint64_t>(exponent + 14) << 10) + scaled);
}

double from_float_bits(Type type, uint64_t word) {
  switch (type) {
    case Type::Float: return std::bit_cast<float>(static_cast<uint32_t>(word));
    case Type::Double: return std::bit_cast<double>(word);
    case Type::Half: return from_half(word);
    case Type::BFloat16: return std::bit_cast<float>(static_cast<uint32_t>(word << 16));
    default: decline("trtmend does not read {} values", name(type));
  }
}

uint64_t to_float_bits(Type type, double value) {
  const auto single = std::bit_cast<uint32_t>(static_cast<float>(value));
  switch (type) {
    case Type::Float: return single;
    case Type::Double: return std::bit_cast<uint64_t>(value);
    case Type::Half: return to_half(value);
    case Type::BFloat16: return std::isnan(value) ? 0x7fc0 : (single + 0x7fff + (single >> 16 & 1)) >> 16;
    default: decline("trtmend does not write {} values", name(type));
  }
}

bool is_whole(Type type) { return is_integer(type) || type == Type::Bool; }

int64_t saturate(double value) {
  if (std::isnan(value)) return 0;
  if (value >= 0x1p63) return range(Type::Int64).highest;
  return static_cast<int64_t>(std::max(value, -0x1p63));
}

std::vector<int64_t> saturated(std::span<const double> values) {
  std::vector<int64_t> whole(values.size());
  std::ranges::transform(values, whole.begin(), saturate);
  return whole;
}

}  // namespace

int64_t Tensor::size() const {
  return std::accumulate(dims.begin(), dims.end(), int64_t{1}, std::multiplies());
}

std::string_view Tensor::bytes(std::string& buffer) const {
  if (encoding == Encoding::Raw) return payload;
  if (encoding == Encoding::Strings) decline("trtmend does not read string values");
  const int width = std::max(bits(type), 8);
  buffer.assign(byte_size(), '\0');
  std::string_view rest = payload;
  for (size_t i = 0; i < buffer.size() * 8 / width; ++i) {
    const auto word = take_varint(rest);
    if (!word) fail("a tensor holds fewer values than its shape says");
    store(buffer, width, i, *word);
  }
  return buffer;
}

std::vector<int64_t> Tensor::ints() const {
  // `doubles` declines a type that cannot be read, before any memory is set aside for the size that it claims.
  if (!is_whole(type)) return saturated(doubles());
  std::vector<int64_t> values(size());
  std::string buffer;
  const std::string_view raw = bytes(buffer);
  const int width = bits(type);
  const int unused = is_signed(type) ? 64 - width : 0;
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<int64_t>(load(raw, width, i) << unused) >> unused;
  if (type == Type::Bool) {  // Any byte but 0 is true, and the analysis counts on 0 or 1.
    for (int64_t& value : values) value = static_cast<int64_t>(value != 0);
  }
  return values;
}

std::vector<double> Tensor::doubles() const {
  if (is_whole(type)) {
    const std::vector<int64_t> whole = ints();
    return {whole.begin(), whole.end()};
  }
  if (!is_float(type)) decline("trtmend does not read {} values", name(type));
  std::string buffer;
  const std::string_view raw = bytes(buffer);
  const int width = bits(type);
  std::vector<double> values(size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = from_float_bits(type, load(raw, width, i));
  return values;
}

std::string encode(Type type, std::span<const int64_t> values) {
  if (!is_whole(type)) return encode(type, std::vector<double>(values.begin(), values.end()));
  std::string bytes((values.size() * bits(type) + 7) / 8, '\0');
  for (size_t i = 0; i < values.size(); ++i) {
    store(bytes, bits(type), i, type == Type::Bool ? static_cast<int64_t>(values[i] != 0) : values[i]);
  }
  return bytes;
}

std::string encode(Type type, std::span<const double> values) {
  if (is_whole(type)) return encode(type, saturated(values));
  if (!is_float(type)) decline("trtmend does not write {} values", name(type));
  const int width = bits(type);
  std::string bytes((values.size() * width + 7) / 8, '\0');
  for (size_t i = 0; i < values.size(); ++i) store(bytes, width, i, to_float_bits(type, values[i]));
  return bytes;
}

}  // namespace trtmend::ir
