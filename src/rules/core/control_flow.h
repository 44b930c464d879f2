#pragma once

// What the builder can tell of an If before it runs.

#include "rules/core/rule.h"

namespace trtmend::rules {

/// Whether something changes from run to run of one engine. `Perhaps` if that hangs on shapes that were not
/// given.
enum class Varies { No, Perhaps, Yes };

Varies varies(Expr e, const Report& report);
/// Whether the two are unequal for all shapes of the profile.
bool differ_in_profile(Expr a, Expr b, const Report& report);
Varies condition_varies(const ir::Node& if_node, const Report& report);

/// An error if it is certain, and otherwise a risk.
Problem& report_as(Varies certainty, ir::Node& node, const target::Limit& limit, std::string title,
                   Report& report);

/// The nearest node of this op around `node`. An If of which the parser reads one branch only does not count.
ir::Node* enclosing(const ir::Node& node, Op op, const Report& report);

/// The facts of what the two branches give for each output. Empty where the parser reads one branch only.
std::vector<std::pair<const Fact*, const Fact*>> branch_results(const ir::Node& if_node, const Report& report);

/// Offers the If's forms, and then the branch that the profile leaves.
void mend_if(Problem& problem, ir::Node& if_node);

}  // namespace trtmend::rules
