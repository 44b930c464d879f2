#pragma once

#include "analysis/fact.h"

namespace trtmend::analysis {

struct Cut {
  Expr first, count;
};

/// What a Slice takes from an axis of that length.
Cut cut(Expr length, Expr start, Expr end, int64_t step);

}  // namespace trtmend::analysis
