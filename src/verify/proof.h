#pragma once

// A proof is a test on samples: both models run in ONNX Runtime, at several shapes, on valid inputs.

#include "analysis/premises.h"
#include "ir/model.h"
#include "verify/compare.h"

namespace trtmend::verify {

struct Proof {
  enum class Status { Passed, Failed, Impossible };
  Status status = Status::Impossible;
  std::string reason;               ///< Why it failed or was impossible; why a passed one went by region.
  std::vector<std::string> shapes;  ///< Of the inputs, for each run that was compared.
  double largest_difference = 0;
  std::string engine;
  bool by_region = false;    ///< Only the changed nodes were compared.
  bool holds_draws = false;  ///< Random ops gave one fixed number, since a seed would not give both the same.
  std::set<std::string> empty_outputs;  ///< In every run, so that nothing is shown of them.
  std::vector<std::string> hard_cases;  ///< Those that were reached: "none", "one", "all", "ties".
  bool within_noise = false;            ///< The outputs agree only up to kQuantizationNoise.
  bool fails_hard_case = false;         ///< Regions are not steered, so they cannot excuse it.
  bool machine_gave_out = false;        ///< Of memory or time, or it has no ONNX Runtime.
};

struct Options {
  analysis::Premises premises;
  std::vector<fs::path> inputs;  ///< .npz files to use in place of inputs of our own.
  std::optional<fs::path> python;
};

/// Whether two model files compute the same.
Proof prove(const fs::path& original, const fs::path& candidate, const Options& options);

/// The same for a model that was edited in memory and written to `written`. Where the whole cannot run, or
/// turns one bit of rounding into another result, the changed regions are compared alone.
Proof prove_edits(const fs::path& original, ir::Model& edited, const fs::path& written, const Options& options);

}  // namespace trtmend::verify
