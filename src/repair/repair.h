#pragma once

#include <functional>
#include <memory>

#include "analysis/facts.h"
#include "diag/finding.h"
#include "profile/shape_flags.h"
#include "target/target.h"

namespace trtmend::repair {

struct Options {
  target::Target target = target::Target::newest();
  analysis::Premises premises;
  ir::Safety allowed;
  std::vector<std::string> ignored_rules;
  std::optional<fs::path> python;
  std::vector<std::string> mended_risks;  ///< Rules whose risks are mended as blockers are.
  profile::ShapeFlags shapes;             ///< As they were typed; `premises` has what is usable of them.
};

/// What is wrong, and the first step that `repair` would take about it. It changes no graph and starts no
/// process.
std::vector<diag::Finding> diagnose(ir::Model& model, analysis::Facts& facts, const Options& options);

struct Repaired {
  std::unique_ptr<ir::Model> model;
  std::unique_ptr<analysis::Facts> facts;  ///< Of the model as it is now.
  std::vector<diag::Finding> findings;     ///< Those that were mended, and those that stand.
  bool changed = false;
  ir::Safety liberties;  ///< Those that were taken.
};

/// Finds, patches and analyses again until nothing more can be mended. If a form leads to ops that cannot be
/// mended in turn, it starts over from `load` without that form, so the result holds no dead end.
Repaired repair(const std::function<std::unique_ptr<ir::Model>()>& load, const Options& options);

}  // namespace trtmend::repair
