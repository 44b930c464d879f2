#include "ir/tensor.h"

#include <gtest/gtest.h>

#include <cmath>

namespace trtmend::ir {
namespace {

TEST(Tensor, EveryHalfSurvivesARoundTrip) {
  std::string raw;
  for (int word = 0; word < 1 << 16; ++word) {
    const bool is_nan = (word & 0x7fff) > 0x7c00;
    if (!is_nan) raw += {static_cast<char>(word), static_cast<char>(word >> 8)};
  }
  const Tensor tensor{.type = Type::Half, .dims = {std::ssize(raw) / 2}, .payload = raw};
  EXPECT_EQ(encode(Type::Half, tensor.doubles()), raw);
}

TEST(Tensor, AnyByteButZeroIsTrue) {
  const Tensor flags{.type = Type::Bool, .dims = {3}, .payload = std::string_view("\xff\0\x02", 3)};
  EXPECT_EQ(flags.ints(), (std::vector<int64_t>{1, 0, 1}));
}

TEST(Tensor, NarrowIntegersKeepTheirSign) {
  const std::vector<int64_t> values{-8, 7, -1};
  const std::string raw = encode(Type::Int4, values);
  EXPECT_EQ(raw, "\x78\x0f");
  EXPECT_EQ((Tensor{.type = Type::Int4, .dims = {3}, .payload = raw}.ints()), values);
  EXPECT_EQ((Tensor{.type = Type::UInt4, .dims = {3}, .payload = raw}.ints()),
            (std::vector<int64_t>{8, 7, 15}));
}

}  // namespace
}  // namespace trtmend::ir
