#include "forms/core/gate_activations.h"

#include "support/error.h"
#include "support/text.h"

namespace trtmend::forms {

GateActivation gate_activation(std::string_view name) {
  constexpr GateActivation kAll[] = {{"Relu"},
                                     {"Tanh"},
                                     {"Sigmoid"},
                                     {"Softsign"},
                                     {"Softplus"},
                                     {"Elu", 1},
                                     {"LeakyRelu", 0.01F},
                                     {"ThresholdedRelu", 1},
                                     {"Affine", 1, 0},
                                     {"ScaledTanh", 1, 1},
                                     {"HardSigmoid", 0.2F, 0.5F}};
  for (const GateActivation& each : kAll) {
    if (lower_case(each.name) == lower_case(name)) return each;
  }
  decline("its activation {} is unknown", code(name));
}

std::vector<GateActivation> gate_activations(const ir::Node& node) {
  std::vector<GateActivation> all;
  if (const auto* names = node.get<std::vector<std::string_view>>("activations")) {
    for (const std::string_view name : *names) all.push_back(gate_activation(name));
  }
  const auto hand_out = [&](const std::vector<float>& values, std::optional<float> GateActivation::*parameter) {
    auto next = values.begin();
    for (GateActivation& each : all) {
      if (each.*parameter && next != values.end()) each.*parameter = *next++;
    }
  };
  hand_out(node.reals("activation_alpha"), &GateActivation::alpha);
  hand_out(node.reals("activation_beta"), &GateActivation::beta);
  return all;
}

}  // namespace trtmend::forms
