#pragma once

#include <functional>

#include "verify/inputs.h"
#include "verify/proof.h"

namespace trtmend::verify {

/// A file that ONNX Runtime can run for `graph`: `existing` itself if possible, or else a copy in `scratch`. In
/// the copy, random ops have a seed.
fs::path runnable_file(ir::Model& model, ir::Graph& graph, const std::optional<fs::path>& existing,
                       const fs::path& scratch);

/// Inputs for one run, if it has any at that filling. It may decline.
using Sample = std::function<std::optional<runner::Arrays>(Filling)>;

/// The samples of the options' .npz files, or else of trtmend's own making. They refer to `facts`.
std::vector<Sample> samples_for(const analysis::Facts& facts, const Options& options);

struct Tolerance {
  double share = kTolerance;
  bool allows_noise = false;  ///< See kQuantizationNoise.
};

struct Trial {
  fs::path original, candidate;
  std::vector<Sample> samples;
  /// The candidate's inputs, where they are not the original's.
  std::function<runner::Arrays(const runner::Arrays&)> adapt;
  Tolerance tolerance;
  bool may_ask_reference = false;  ///< It is far too slow for a large model.
  /// A difference does not count where the original gives another result itself for a change in the last bits.
  bool excuses_rounding = false;
  bool accepts_empty = false;  ///< A sample whose outputs are all empty is not tried again with other values.
  std::function<void()> on_agreement;
};

/// Runs both files side by side on each sample.
Proof run(const Trial& trial, const Options& options);

/// Why the whole models did not settle it.
enum class Obstacle {
  CannotRun,
  TooLarge,  ///< So the regions are fed made-up values, not the original's own.
  Differs,   ///< So all that did not change is compared too, on the original's values of what did.
};

/// Compares only the nodes that differ.
Proof prove_regions(ir::Model& original, const analysis::Facts& facts, ir::Model& edited,
                    const Options& options, Obstacle obstacle, Tolerance tolerance = {});

/// Compares all but the plugins, which must be the same in both: their results are made up, and their inputs
/// compared. Nothing if the original has none.
std::optional<Proof> prove_around_plugins(ir::Model& original, const analysis::Facts& facts,
                                          ir::Model& candidate, const Options& options);

}  // namespace trtmend::verify
