#pragma once

#include <functional>

#include "analysis/facts.h"
#include "runner/tensorrt.h"

namespace trtmend::reduce {

/// A model on disk, alone in its folder, as read back from there.
struct Specimen {
  fs::path file;
  std::unique_ptr<ir::Model> model;
  std::unique_ptr<analysis::Facts> facts;
  std::vector<std::string> shape_flags;
  runner::Ending ending;  ///< Once it has been built.

  /// In bodies too.
  std::vector<ir::Node*> nodes() const;
};

/// No builds are left.
struct BudgetSpent {};

/// Puts models before the builder, several at a time, and counts the builds.
class Bench {
 public:
  struct Limits {
    int jobs = 1;
    int builds = 300;
  };
  /// `progress` is told of each build.
  Bench(const runner::TensorRt& builder, Limits limits,
        std::function<void(const Specimen&, int number)> progress);

  /// Writes `graph` of `model`. The premises' profile must be that of `graph`.
  Specimen stage(ir::Model& model, ir::Graph& graph, analysis::Premises premises);
  /// A copy of a specimen, to be built again.
  Specimen restage(const Specimen& specimen) {
    return stage(*specimen.model, specimen.model->graph, specimen.facts->premises());
  }
  /// A model that any working builder takes.
  Specimen stage_control();
  /// Frees its disk space.
  static void discard(const Specimen& specimen);

  /// Builds side by side, and fills in their endings. Throws BudgetSpent.
  void build(std::span<Specimen> specimens, const fs::path& engine = {});
  void build(Specimen& specimen, const fs::path& engine = {}) { build({&specimen, 1}, engine); }

  int jobs() const { return limits_.jobs; }
  int builds() const { return builds_; }
  /// Lets through builds that must be made whatever they cost.
  void grant(int more) { limits_.builds = std::max(limits_.builds, builds_ + more); }

 private:
  const runner::TensorRt& builder_;
  Limits limits_;
  std::function<void(const Specimen&, int)> progress_;
  TemporaryFolder scratch_;
  int staged_ = 0;
  int builds_ = 0;
};

}  // namespace trtmend::reduce
