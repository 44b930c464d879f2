#pragma once

#include "analysis/facts.h"
#include "sym/evaluate.h"

namespace trtmend::analysis {

/// The inputs' symbols at a point of the profile. Those that it leaves out have no value.
inline sym::Assignment sizes_at(const Facts& facts, Point point) {
  sym::Assignment values;
  for (int symbol = 0; symbol < facts.input_symbol_count(); ++symbol)
    values.push_back(facts.in_profile(symbol, point));
  return values;
}

/// False also where a value is missing.
inline bool is_broken_at(const Requirement& requirement, const sym::Assignment& values) {
  const auto a = sym::evaluate(requirement.a, values);
  const auto b = sym::evaluate(requirement.b, values);
  return a && b && !requirement.holds(*a, *b);
}

}  // namespace trtmend::analysis
