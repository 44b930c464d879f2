#pragma once

#include <unordered_set>

#include "reduce/cut.h"
#include "reduce/failure.h"

namespace trtmend::reduce {

/// Holds the smallest model that still fails. Passes propose cuts; it drops the invalid and the repeated,
/// builds the rest, and adopts the first that fails the same way.
class Driver {
 public:
  /// `failing` has been built. `on_progress` is told of each new best.
  Driver(Specimen failing, Bench& bench, const Failure& failure,
         std::function<void(const Specimen&)> on_progress);

  /// The cuts refer to the present best, which changes if one is adopted. Returns the place of that one.
  std::optional<size_t> first_that_fails(std::span<const Cut> cuts);
  bool adopts(const Cut& cut) { return first_that_fails({&cut, 1}).has_value(); }

  const Specimen& best() const { return best_; }
  Specimen take_best() { return std::move(best_); }
  int jobs() const { return bench_.jobs(); }

 private:
  using Labels = std::set<std::string>;

  /// `broken` are the nodes of the present best that cannot run.
  std::optional<Specimen> prepare(const Cut& cut, const Labels& broken);

  Specimen best_;
  Bench& bench_;
  const Failure& failure_;
  std::function<void(const Specimen&)> on_progress_;
  std::unordered_set<size_t> tried_;  // Hashes of files with their flags.
};

}  // namespace trtmend::reduce
