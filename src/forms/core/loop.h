#pragma once

// Writing the builder's anchor, a Loop, again with changes.

#include "analysis/loops.h"
#include "forms/core/form.h"

namespace trtmend::forms {

Vals initial_values(Builder& b);
/// One iteration of the anchor's body, inline. `index` is a scalar.
Builder::Iteration run_body(Builder& b, Val index, const Vals& carried);
/// A loop that begins and ends as the anchor does.
Vals loop_like_anchor(Builder& b, const Vals& initial,
                      const std::function<Builder::Iteration(Val, const Vals&)>& body);
/// The anchor again, with exactly this many iterations and no condition.
Vals counted_loop(Builder& b, Val trips);

/// Declines unless a value in a body has one shape on every iteration, as a scan output must.
void demand_steady_shape(Val value);

}  // namespace trtmend::forms
