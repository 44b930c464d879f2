#pragma once

#include "reduce/driver.h"
#include "support/error.h"

namespace trtmend::reduce {

/// The builder fails at random, or on everything.
struct NoCulprit : Error {
  using Error::Error;
};

struct Reduced {
  Specimen specimen;
  bool ran_out_of_builds = false;
};

/// The smallest model found that fails as `failing` did. Throws NoCulprit.
Reduced reduce(
    Specimen failing, Bench& bench, const Failure& failure, const std::vector<std::string>& suspects,
    const std::function<void(const Specimen&)>& on_progress = [](const Specimen&) {});

}  // namespace trtmend::reduce
