#include "ir/op.h"

#include <array>
#include <unordered_map>

namespace trtmend::ir {
namespace {

struct Traits {
  std::string_view domain, name;
  int min_inputs;
};

constexpr std::array<Traits, kOpCount> kTraits{{
#define TRTMEND_OP(enumerator, domain, op_type, min_inputs) {domain, op_type, min_inputs},
#include "ir/ops.def"
#undef TRTMEND_OP
    {"", "", 0},
}};

}  // namespace

Op find_op(std::string_view domain, std::string_view op_type) {
  static const auto by_name = [] {
    std::unordered_multimap<std::string_view, Op> ops;
    for (size_t i = 0; i + 1 < kOpCount; ++i) ops.emplace(kTraits[i].name, static_cast<Op>(i));
    return ops;
  }();
  for (auto [it, end] = by_name.equal_range(op_type); it != end; ++it) {
    if (ir::domain(it->second) == domain) return it->second;
  }
  return Op::Other;
}

std::string_view name(Op op) { return kTraits[static_cast<size_t>(op)].name; }
std::string_view domain(Op op) { return kTraits[static_cast<size_t>(op)].domain; }
int min_inputs(Op op) { return kTraits[static_cast<size_t>(op)].min_inputs; }

bool is_reduction(Op op) { return name(op).starts_with("Reduce"); }
bool is_random(Op op) { return name(op).starts_with("Random") || op == Op::Bernoulli || op == Op::Multinomial; }

}  // namespace trtmend::ir
