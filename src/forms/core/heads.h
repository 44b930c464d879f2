#pragma once

// The parts of attention, on tensors of [batch, heads, length, head size]. They are written as exporters write
// them, because that is the pattern that TensorRT fuses.

#include "forms/core/form.h"

namespace trtmend::forms {

/// From [batch, length, heads * head size]. A tensor of rank 4 is split already.
Val split_heads(Val x, int64_t heads);
Val merge_heads(Val x);
/// Each head several times in a row, so that there are as many as `queries` has.
Val heads_repeated_for(Val queries, Val x);
/// `past`, which may be omitted, and then `x`.
Val after_past(Val past, Val x);

/// Queries times keys. The usual scale is one over the root of the head size.
Val scaled_scores(Val queries, Val keys, std::optional<double> scale);
/// A cap of zero is none.
Val soft_capped(Val scores, double cap);
Val over_keys(Val scores);

/// One number for each batch item, as [batch, 1, 1, 1].
Val per_batch_item(Val vector);
/// The place of each query among the keys, as a column. `first` may be omitted.
Val query_places(Val queries, Val first);
/// Both conditions, either of which may be omitted.
inline Val both(Val x, Val y) { return x && y ? x & y : x ? x : y; }

/// Rotary embedding. `cos` and `sin` are [batch, length, pairs]; what lies past those pairs is left alone.
Val rotated(Val x, Val cos, Val sin, bool is_interleaved);
/// `cache` with `update` written along `axis`, at `places` of [batch, the update's length].
Val written_into(Val cache, Val update, Val places, int axis);

}  // namespace trtmend::forms
