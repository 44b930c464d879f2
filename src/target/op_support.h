#pragma once

#include "ir/graph.h"
#include "target/target.h"

namespace trtmend::target {

/// Whether the release has an importer for this op.
bool supports(const Target& target, ir::Op op);

/// What the parser makes of a node. It goes by the op type alone, whatever the domain.
enum class Route {
  Importer,
  Namesake,  ///< The importer of the standard op that has the same name.
  Plugin,
  Unknown,  ///< The parser of this release was not read.
  Barred,   ///< A standard op that is refused before any plugin is looked for.
  NotFound,
};
Route route_of(const Target& target, const ir::Node& node, bool has_users_plugin);

/// How the release refuses an op that it lacks.
const Limit& refusal_of(const Target& target, ir::Op op);

constexpr Limit kDomainIsIgnored{"all", source("parseNode"), ""};

}  // namespace trtmend::target
