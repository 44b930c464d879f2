#pragma once

// Sorting and searching as Loops, for lists of any length. Each works down every column of a matrix.

#include "forms/core/indices.h"

namespace trtmend::forms {

/// The rows of a matrix that `index` names. It has one column, or one for each of the matrix's.
Val rows_at(Val matrix, Val index);

struct Sorted {
  Val keys;
  Val order;  ///< The row that each came from.
};
/// Equal keys keep their order. n rows take log²(n) / 2 steps.
Sorted sorted(Val keys, bool descending = false);

/// For each of `wanted`, the last row of the ascending `keys` that is not above it; the first row must not be.
Val last_row_up_to(Val keys, Val wanted);

/// Combines each row of `values` with all earlier ones that have its key, given sorted keys.
Val accumulated_by_key(Op combine, Val keys, Val values);

}  // namespace trtmend::forms
