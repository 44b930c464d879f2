#pragma once

#include "analysis/facts.h"
#include "sym/evaluate.h"

namespace trtmend::profile {

/// False where a symbol has no value.
bool is_broken(const analysis::Requirement& requirement, const sym::Assignment& values);
std::set<int> symbols_of(const analysis::Requirement& requirement);

/// Of the branches that a run may skip.
enum class Branches { All, Then, None };

/// Finds values for the inputs' symbols at which the graph's requirements hold.
class LegalSizes {
 public:
  /// By default it holds sizes to what every run needs. Sizes that we choose ourselves can afford to meet more:
  /// those marked in `chosen` may not get by through broadcasting from 1, and must suit the given branches.
  explicit LegalSizes(const analysis::Facts& facts, const std::vector<bool>& chosen = {},
                      Branches branches = Branches::None);
  LegalSizes(const LegalSizes&) = delete;
  LegalSizes& operator=(const LegalSizes&) = delete;

  /// Those on the inputs' symbols alone that every run meets, without repeats.
  const std::deque<analysis::Requirement>& all() const { return requirements_; }
  const std::vector<const analysis::Requirement*>& about(int symbol) const { return by_symbol_[symbol]; }
  /// Whether the symbol matters to any size. The elements of most integer inputs do not.
  bool sets_a_size(int symbol) const { return sets_a_size_[symbol]; }
  /// The first requirement that `values` break.
  const analysis::Requirement* first_broken(const sym::Assignment& values) const;
  /// Legal values near `wanted`, each within its range. Nothing if the search finds none.
  std::optional<sym::Assignment> nearest(sym::Assignment wanted, std::span<const sym::Interval> ranges) const;

 private:
  size_t count_broken(const sym::Assignment& values, int symbol) const;

  std::deque<analysis::Requirement> requirements_;
  std::vector<std::vector<const analysis::Requirement*>> by_symbol_;
  std::vector<bool> sets_a_size_;
};

/// Values of the inputs' symbols at which to try a model: the profile's three points and some between, or for
/// want of a profile small legal sizes that differ from each other. Never empty.
std::vector<sym::Assignment> sample_sizes(const analysis::Facts& facts);

}  // namespace trtmend::profile
