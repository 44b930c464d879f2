#pragma once

// Integer arithmetic that declines rather than wraps.

#include <cstdint>

#include "support/error.h"

namespace trtmend::sym::checked {

[[noreturn]] inline void overflow() { throw Declined("a size does not fit in 64 bits"); }

inline int64_t add(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) overflow();
  return sum;
}

inline int64_t multiply(int64_t a, int64_t b) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) overflow();
  return product;
}

inline int64_t floor_div(int64_t a, int64_t b) {
  if (b == 0) throw Declined("a size is divided by zero");
  if (b == -1) return multiply(a, -1);
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

inline int64_t ceil_div(int64_t a, int64_t b) { return multiply(floor_div(multiply(a, -1), b), -1); }

inline int64_t truncate(double value) {
  if (!(value > -0x1p63 && value < 0x1p63)) overflow();
  return static_cast<int64_t>(value);
}

}  // namespace trtmend::sym::checked
