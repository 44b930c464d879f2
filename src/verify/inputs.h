#pragma once

#include "analysis/facts.h"
#include "runner/ort.h"
#include "sym/evaluate.h"

namespace trtmend::verify {

/// Ever plainer ways to fill inputs, for a model that refuses the one before.
enum class Filling { Varied, Positive, Ones, Zeros };

/// Valid data for `value` at these sizes: indices in range, lengths that fit, masks that keep most. The same
/// seed gives the same data. Declines for a type or rank that it cannot make.
runner::Array make_input(const ir::Value& value, const analysis::Facts& facts, const sym::Assignment& sizes,
                         Filling filling, uint64_t seed);

}  // namespace trtmend::verify
