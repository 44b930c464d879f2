#pragma once

#include <cstdint>
#include <string_view>

namespace trtmend::ir {

enum class Op : uint16_t {
#define TRTMEND_OP(enumerator, domain, op_type, min_inputs) enumerator,
#include "ir/ops.def"
#undef TRTMEND_OP
  Other,  ///< A plugin, or an op that trtmend does not know.
};

constexpr size_t kOpCount = static_cast<size_t>(Op::Other) + 1;

Op find_op(std::string_view domain, std::string_view op_type);
std::string_view name(Op op);
std::string_view domain(Op op);
int min_inputs(Op op);

/// ReduceSum and its kin.
bool is_reduction(Op op);
/// Its result differs from run to run.
bool is_random(Op op);

}  // namespace trtmend::ir
