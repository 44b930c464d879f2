#include "verify/compare.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ir/added_outputs.h"
#include "support/text.h"

namespace trtmend::verify {
namespace {

/// Not the mean: one sentinel such as a mask's -3e38 would excuse everything else.
double typical_size(const std::vector<double>& values) {
  std::vector<double> sizes;
  const size_t stride = values.size() / 4096 + 1;
  for (size_t i = 0; i < values.size(); i += stride) {
    if (values[i] != 0 && std::abs(values[i]) < 1e4) sizes.push_back(std::abs(values[i]));
  }
  if (sizes.empty()) return 0;
  std::ranges::nth_element(sizes, sizes.begin() + std::ssize(sizes) / 2);
  return sizes[sizes.size() / 2];
}

std::string compare_floats(const runner::Array& expected, const runner::Array& actual, double tolerance,
                           Comparison& total) {
  const std::vector<double> want = expected.view().doubles();
  const std::vector<double> got = actual.view().doubles();
  if (ir::bits(expected.type) <= 16) tolerance = std::max(tolerance, kHalfTolerance);
  // What should be zero comes out as the rounding error of whatever cancelled.
  constexpr double kRoundingOfOne = 1e-6;
  const double floor = tolerance * typical_size(want) + kRoundingOfOne;
  for (size_t i = 0; i < want.size(); ++i) {
    total.elements += std::isfinite(want[i]) ? 1 : 0;
    if (want[i] == got[i] || (std::isnan(want[i]) && std::isnan(got[i]))) continue;
    const double difference = std::abs(want[i] - got[i]);
    if (!std::isfinite(difference) || difference > tolerance * std::abs(want[i]) + floor) {
      return fmt::format("has {:.6g} for {:.6g} at element {}", got[i], want[i], i);
    }
    total.largest_difference = std::max(total.largest_difference, difference);
  }
  return {};
}

std::string compare_arrays(const runner::Array& expected, const runner::Array& actual, double tolerance,
                           Comparison& total) {
  // An exported guard gives "nothing" as a vector, and an engine's ranks are fixed.
  if (expected.dims.size() != actual.dims.size() && expected.view().size() == 0 && actual.view().size() == 0)
    return {};
  if (expected.dims != actual.dims) return fmt::format("has the shape {} for {}", actual.dims, expected.dims);
  if (ir::is_float(expected.type) && ir::is_float(actual.type))
    return compare_floats(expected, actual, tolerance, total);
  total.elements += expected.view().size();
  if (expected.type == actual.type && expected.bytes == actual.bytes) return {};
  if (ir::is_float(expected.type) != ir::is_float(actual.type))
    return fmt::format("is {}, not {}", name(actual.type), name(expected.type));
  if (expected.type == ir::Type::Unknown || actual.type == ir::Type::Unknown) return "differs";
  const std::vector<int64_t> want = expected.view().ints();
  const std::vector<int64_t> got = actual.view().ints();
  const auto [wanted, given] = std::ranges::mismatch(want, got);
  return wanted == want.end()
             ? ""
             : fmt::format("has {} for {} at element {}", *given, *wanted, wanted - want.begin());
}

/// The first `count` along `axis`.
runner::Array front_of(const runner::Array& padded, size_t axis, int64_t count) {
  runner::Array real{padded.type, padded.dims};
  real.dims[axis] = count;
  size_t slice = ir::bits(padded.type) / 8;
  for (size_t later = axis + 1; later < padded.dims.size(); ++later) slice *= padded.dims[later];
  for (size_t start = 0; start < padded.bytes.size(); start += slice * padded.dims[axis])
    real.bytes.append(padded.bytes, start, slice * count);
  return real;
}

/// Nothing unless the output is padded.
std::optional<runner::Array> without_padding(const std::string& name, const runner::Arrays& expected,
                                             const runner::Arrays& actual) {
  std::optional<runner::Array> real;
  const runner::Array& padded = actual.at(name);
  for (size_t axis = 0; axis < padded.dims.size(); ++axis) {
    const auto count = actual.find(ir::count_output(name, static_cast<int>(axis)));
    if (count == actual.end() || expected.contains(count->first) || count->second.view().size() != 1) continue;
    real = front_of(real ? *real : padded, axis,
                    std::clamp<int64_t>(count->second.view().ints()[0], 0, padded.dims[axis]));
  }
  return real;
}

/// Returns the largest difference, or nothing if the differences are more than noise.
std::optional<double> noise_between(const runner::Array& expected, const runner::Array& actual) {
  const bool holds_amounts =
      ir::is_float(expected.type) || (ir::is_integer(expected.type) && ir::bits(expected.type) == 8);
  if (!holds_amounts || expected.dims != actual.dims || actual.type == ir::Type::Unknown) return std::nullopt;
  const std::vector<double> want = expected.view().doubles();
  const std::vector<double> got = actual.view().doubles();
  const double mean =
      want.size() > 1 ? std::reduce(want.begin(), want.end()) / static_cast<double>(want.size()) : 0;
  double spread = 0, error = 0, largest = 0;
  for (size_t i = 0; i < want.size(); ++i) {
    spread += std::pow(want[i] - mean, 2);
    error += std::pow(want[i] - got[i], 2);
    largest = std::max(largest, std::abs(want[i] - got[i]));
  }
  return std::sqrt(error) <= kQuantizationNoise * std::sqrt(spread) ? std::optional(largest) : std::nullopt;
}

}  // namespace

Comparison compare_within_noise(const runner::Arrays& expected, const runner::Arrays& actual) {
  Comparison total;
  for (const auto& [name, array] : expected) {
    Comparison strict = compare({{name, array}}, actual, kTolerance);
    if (strict.exceeds_bound) return strict;
    total.empty_outputs.merge(strict.empty_outputs);
    if (!strict.mismatch.empty()) {
      const auto other = actual.find(name);
      const auto noise = other != actual.end() ? noise_between(array, other->second) : std::nullopt;
      if (!noise) return strict;
      strict = {.largest_difference = *noise, .elements = array.view().size()};
    }
    total.elements += strict.elements;
    total.largest_difference = std::max(total.largest_difference, strict.largest_difference);
  }
  return total;
}

Comparison compare(const runner::Arrays& expected, const runner::Arrays& actual, double tolerance) {
  Comparison total;
  const auto excess = actual.find(ir::kExcessOutput);
  total.exceeds_bound =
      excess != actual.end() && !expected.contains(excess->first) && excess->second.bytes.starts_with('\1');
  if (total.exceeds_bound) return total;
  for (const auto& [name, array] : expected) {
    std::string mismatch = "is missing";
    if (const auto other = actual.find(name); other != actual.end()) {
      const std::optional<runner::Array> real = without_padding(name, expected, actual);
      mismatch = compare_arrays(array, real ? *real : other->second, tolerance, total);
    }
    if (array.view().size() == 0) total.empty_outputs.insert(name);
    if (mismatch.empty()) continue;
    total.mismatch = fmt::format("the output {} {}", code(name), mismatch);
    break;
  }
  return total;
}

}  // namespace trtmend::verify
