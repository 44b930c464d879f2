#pragma once

#include "analysis/facts.h"

namespace trtmend::forms {

/// An Einsum's equation with nothing left implicit: one label for every axis.
struct Equation {
  /// A letter, or for an axis under an ellipsis its place from the ellipsis's end: -1, -2, ...
  using Labels = std::vector<int>;
  struct Operand {
    Labels labels;
    analysis::Shape shape;
  };

  /// Declines if it is malformed, or an operand's rank is unknown.
  Equation(const ir::Node& einsum, const analysis::Facts& facts);

  /// Whether the operand has size 1 on this axis and another operand does not.
  bool is_broadcast(const Operand& operand, size_t axis) const;

  std::vector<Operand> operands;
  Labels result;
};

}  // namespace trtmend::forms
