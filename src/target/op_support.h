#pragma once

#include "ir/op.h"
#include "target/target.h"

namespace trtmend::target {

/// Whether the release takes this op in some form.
bool supports(const Target& target, ir::Op op);

/// How the release refuses an op that it lacks.
const Limit& refusal_of(const Target& target, ir::Op op);

}  // namespace trtmend::target
