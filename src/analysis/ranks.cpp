#include "analysis/ranks.h"

#include <fmt/format.h>

namespace trtmend::analysis {
namespace {

using ir::Op;

int rank_of(const ir::Value* value, const Facts& facts) { return value != nullptr ? facts[*value].rank() : -1; }

/// Of the first input; -1 if any will do.
int rank_needed(const ir::Node& node, const Facts& facts) {
  const auto length_of = [&](std::string_view list, int more) {
    return node.has(list) ? static_cast<int>(node.integers(list).size()) + more : -1;
  };
  switch (node.op) {
    case Op::Transpose: return length_of("perm", 0);
    case Op::MaxPool:
    case Op::AveragePool: return length_of("kernel_shape", 2);
    case Op::Conv:
    case Op::ConvTranspose:
    case Op::Concat:
    case Op::GatherElements: return rank_of(node.input(1), facts);
    case Op::Gemm: return 2;
    case Op::LSTM:
    case Op::GRU:
    case Op::RNN: return 3;
    default: return -1;
  }
}

}  // namespace

std::optional<std::string> rank_misfit(const ir::Node& node, const Facts& facts) {
  const int rank = rank_of(node.input(0), facts);
  const int needed = rank >= 0 ? rank_needed(node, facts) : -1;
  if (needed < 0 || needed == rank) return std::nullopt;
  return fmt::format("it needs rank {}, and is given {}", needed, to_string(facts[*node.input(0)]));
}

}  // namespace trtmend::analysis
