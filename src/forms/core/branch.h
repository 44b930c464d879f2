#pragma once

// Ways to do without an If. Each replaces the builder's anchor.

#include "forms/core/form.h"

namespace trtmend::forms {

void take_decided_branch(Builder& b);
/// Keeps one branch, for the profile's shapes alone.
void take_branch_of_profile(Builder& b);
/// Runs both branches, and picks each result.
void flatten_if(Builder& b);

/// The branch that runs for all shapes in the profile, if one does.
ir::Graph* branch_in_profile(const ir::Node& if_node, const analysis::Facts& facts);

}  // namespace trtmend::forms
