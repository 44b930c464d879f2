#pragma once

#include <set>

#include "repair/repair.h"
#include "rules/core/rule.h"

namespace trtmend::repair {

struct Choice {
  std::optional<rewrite::Patch> patch;  ///< Only if it is allowed.
  diag::Remedy remedy;
};

inline ir::Node* anchor_of(const rules::Mend& mend, const rules::Problem& problem) {
  return mend.anchor != nullptr ? mend.anchor : problem.node;
}

/// Returns a verdict on a mend that is not to be tried.
using Veto = std::function<std::optional<diag::Remedy>(const rules::Mend&)>;

/// Builds the first of the problem's mends that neither declines nor takes a liberty that is not allowed.
Choice choose(const rules::Problem& problem, ir::Model& model, analysis::Facts& facts, ir::Safety allowed,
              const Veto& veto = {});

/// Merges findings of one rule, title and outcome. Blockers come first.
class Grouping {
 public:
  /// `remedy` is asked only for the first of a group, unless `status` tells groups apart.
  void add(const rules::Problem& problem, diag::Remedy::Status status,
           const std::function<diag::Remedy()>& remedy);
  std::vector<diag::Finding> finish();

 private:
  std::vector<diag::Finding> findings_;
  std::map<std::tuple<std::string, std::string, diag::Remedy::Status>, size_t> groups_;
  std::set<std::pair<size_t, const ir::Node*>> placed_;
};

}  // namespace trtmend::repair
