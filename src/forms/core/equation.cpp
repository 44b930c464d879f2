#include "forms/core/equation.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "support/error.h"

namespace trtmend::forms {
namespace {

constexpr std::string_view kEllipsis = "...";

Equation::Labels labels_of(std::string_view term, int ellipsis_rank) {
  Equation::Labels labels;
  for (size_t at = 0; at < term.size(); ++at) {
    if (term.substr(at).starts_with(kEllipsis)) {
      for (int label = -ellipsis_rank; label < 0; ++label) labels.push_back(label);
      at += kEllipsis.size() - 1;
    } else if (std::isalpha(static_cast<unsigned char>(term[at])) != 0) {
      labels.push_back(term[at]);
    } else {
      decline("its equation is malformed");
    }
  }
  return labels;
}

}  // namespace

Equation::Equation(const ir::Node& einsum, const analysis::Facts& facts) {
  std::string text(einsum.text("equation", ""));
  std::erase(text, ' ');
  const size_t arrow = text.find("->");
  std::string_view terms = std::string_view(text).substr(0, arrow);
  if (std::ranges::count(terms, ',') + 1 != std::ssize(einsum.inputs))
    decline("its equation does not fit its inputs");
  std::map<int, int> uses;
  int ellipsis_rank = 0;
  for (const ir::Value* input : einsum.inputs) {
    if (input == nullptr || !facts[*input].shape) decline("the rank of an input is unknown");
    const std::string_view term = terms.substr(0, terms.find(','));
    terms.remove_prefix(std::min(term.size() + 1, terms.size()));
    const int unnamed = facts[*input].rank() - static_cast<int>(labels_of(term, 0).size());
    const Operand& operand = operands.emplace_back(Operand{labels_of(term, unnamed), *facts[*input].shape});
    if (operand.labels.size() != operand.shape.size()) decline("its equation does not fit its inputs");
    ellipsis_rank = std::max(ellipsis_rank, unnamed);
    for (const int label : operand.labels) ++uses[label];
  }
  if (arrow != std::string::npos) {
    result = labels_of(std::string_view(text).substr(arrow + 2), ellipsis_rank);
  } else {
    for (const auto& [label, count] : uses) {
      if (label < 0 || count == 1) result.push_back(label);
    }
  }
  for (const int label : result) {
    if (!uses.contains(label) || std::ranges::count(result, label) > 1) decline("its equation is malformed");
  }
}

bool Equation::is_broadcast(const Operand& operand, size_t axis) const {
  return operand.shape[axis] == 1 && std::ranges::any_of(operands, [&](const Operand& other) {
           const auto found = std::ranges::find(other.labels, operand.labels[axis]);
           return found != other.labels.end() && other.shape[found - other.labels.begin()] != 1;
         });
}

}  // namespace trtmend::forms
