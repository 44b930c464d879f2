#pragma once

// The activations of LSTM, GRU and RNN.

#include <optional>
#include <vector>

#include "ir/graph.h"

namespace trtmend::forms {

struct GateActivation {
  std::string_view name;             ///< As ONNX spells it.
  std::optional<float> alpha, beta;  ///< Present if it takes one.

  bool operator==(const GateActivation&) const = default;
};

/// The activation of this name, in any case, with its default parameters. Declines if there is none.
GateActivation gate_activation(std::string_view name);

/// Those that the node names, forward ones first. As ONNX says, the values of `activation_alpha` and
/// `activation_beta` go in order to the activations that take one.
std::vector<GateActivation> gate_activations(const ir::Node& node);

}  // namespace trtmend::forms
