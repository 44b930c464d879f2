#include "reduce/reduce.h"

#include <algorithm>

#include "reduce/passes.h"
#include "support/error.h"

namespace trtmend::reduce {
namespace {

/// A builder that fails at random, at any rate, passes this less than once in a hundred times. The models are
/// tiny.
void confirm(const Specimen& result, Bench& bench, const Failure& failure) {
  constexpr int kBuilds = 7;
  bench.grant(kBuilds);
  int failures = 0;
  int controls_failed = 0;
  for (int done = 0; done < kBuilds;) {
    std::vector<Specimen> batch;
    const int first = done;
    for (; done < kBuilds && std::ssize(batch) < bench.jobs(); ++done)
      batch.push_back(done % 2 == 0 ? bench.restage(result) : bench.stage_control());
    bench.build(batch);
    for (int i = first; i < done; ++i)
      (i % 2 == 0 ? failures : controls_failed) += failure.recurs_in(batch[i - first].ending) ? 1 : 0;
    std::ranges::for_each(batch, Bench::discard);
  }
  if (failures + controls_failed == kBuilds)
    throw NoCulprit("the builder fails in this way even on a model of one Neg, so the model is not at fault");
  if (failures != kBuilds - kBuilds / 2 || controls_failed != 0) {
    throw NoCulprit(
        fmt::format("the builder fails at random: the same file failed {} times of {}, and a harmless one {} "
                    "of {}. No node can be blamed; look at "
                    "memory, the driver or the device",
                    failures, kBuilds - kBuilds / 2, controls_failed, kBuilds / 2));
  }
}

}  // namespace

Reduced reduce(Specimen failing, Bench& bench, const Failure& failure, const std::vector<std::string>& suspects,
               const std::function<void(const Specimen&)>& on_progress) {
  Driver driver(std::move(failing), bench, failure, on_progress);
  bool ran_out = false;
  try {
    run_passes(driver, suspects);
  } catch (const BudgetSpent&) {
    ran_out = true;
  }
  confirm(driver.best(), bench, failure);
  return {driver.take_best(), ran_out};
}

}  // namespace trtmend::reduce
