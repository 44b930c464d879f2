#pragma once

// Which importer or plugin a node goes to, given the user's plugins.

#include "rules/core/rule.h"
#include "target/op_support.h"
#include "target/plugins.h"

namespace trtmend::rules {

/// A node that a repair adds is never meant for a plugin.
inline bool has_users_plugin(const ir::Node& node, const Report& report) {
  return report.facts.premises().plugins.contains(node.op_type) && node.original().op_type == node.op_type;
}

inline target::Route route_of(const ir::Node& node, const Report& report) {
  return target::route_of(report.target, node, has_users_plugin(node, report));
}

/// With its domain.
inline std::string full_op_name(const ir::Node& node) {
  return node.domain.empty() ? std::string(node.op_type) : fmt::format("{}.{}", node.domain, node.op_type);
}

/// What gets a node past a standard op of its name.
inline std::string_view how_to_reach_plugin(const Report& report) {
  if (report.target.has(target::kNamespaceChoosesPlugin)) return "give the node a `plugin_namespace` attribute";
  if (report.target.has(target::kHasOverrideFlag)) return "build with trtexec's --enablePluginOverride";
  return "give the plugin and the node a name that no standard op has";
}

}  // namespace trtmend::rules
