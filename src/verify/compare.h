#pragma once

#include <set>

#include "runner/ort.h"

namespace trtmend::verify {

struct Comparison {
  std::string mismatch;  ///< Empty if they agree.
  double largest_difference = 0;
  int64_t elements = 0;  ///< Finite ones that were compared.
  std::set<std::string> empty_outputs;
  bool exceeds_bound = false;  ///< The new model says so itself, and nothing was compared.
};

/// A float may be off by this share of its own size plus the output's median size. Integers must be equal.
constexpr double kTolerance = 1e-3;
constexpr double kHalfTolerance = 1e-2;
/// For the changed regions of a model that differs as a whole, though it has no op that is known to magnify.
constexpr double kRoundingTolerance = 1e-4;

/// In a quantized model one rounding that goes the other way moves every later value by a step of its own.
/// There the root mean square of the differences may be this share of the output's standard deviation.
constexpr double kQuantizationNoise = 0.03;
Comparison compare_within_noise(const runner::Arrays& expected, const runner::Arrays& actual);

/// Every output in `expected` must be in `actual`. There it may be padded, if a count is beside it.
Comparison compare(const runner::Arrays& expected, const runner::Arrays& actual, double tolerance);

}  // namespace trtmend::verify
