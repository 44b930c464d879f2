#include "rules/core/quantized_ops.h"
#include "rules/core/route.h"

namespace trtmend::rules {
namespace {

using target::Route;

void note_other_releases(const ir::Node& node, const Report& report, Problem& problem) {
  const bool is_rtx = report.target.release().is_rtx();
  std::optional<target::Target> first, last_before;
  bool is_before = true;
  for (const target::Target& other : target::Target::all()) {
    is_before &= &other.release() != &report.target.release();
    const Route route = target::route_of(other, node, false);
    if (other.release().is_rtx() != is_rtx || (route != Route::Importer && route != Route::Plugin)) continue;
    if (is_before) last_before = other;
    if (!is_before && !first) first = other;
  }
  if (first) problem.note(fmt::format("{} is the first that has it", first->title()));
  if (last_before) problem.note(fmt::format("{} is the last that has it", last_before->title()));
}

void note_near_names(const ir::Node& node, const Report& report, Problem& problem) {
  std::vector<std::string_view> names = target::stock_plugin_names();
  for (const auto& [name, signature] : report.facts.premises().plugins) names.push_back(name);
  const auto near = nearest(node.op_type, names);
  if (near && *near != node.op_type) problem.note(fmt::format("there is a plugin named {}", code(*near)));
  if (near == node.op_type && node.has("plugin_version"))
    problem.note(
        fmt::format("the node asks for version {} of the plugin", code(node.text("plugin_version", ""))));
}

std::string help_for(const ir::Node& node, Route route, const Report& report) {
  constexpr std::string_view kRewrite = "write it with other ops before export";
  if (report.target.has(target::kTakesNoPlugins))
    return fmt::format("{}; {} takes no plugins", kRewrite, report.target.title());
  if (route == Route::Barred)
    return fmt::format("{}; to use a plugin, {}", kRewrite, how_to_reach_plugin(report));
  return fmt::format("{}, or build with a plugin for it and say so: --plugin {}", kRewrite,
                     shell_word(node.op_type));
}

void check(ir::Node& node, Report& report) {
  const Route route = route_of(node, report);
  if (route == Route::Unknown) {
    report
        .risk(&node, target::refusal_of(report.target, node.op),
              fmt::format("{} may lack {}", report.target.title(), code(full_op_name(node))))
        .cause("the op is newer than one parser that was read, and older than the next");
  }
  if ((route != Route::Barred && route != Route::NotFound) || is_quantized_operator(node.op)) return;
  const Op dispatched_as = route == Route::Barred ? ir::find_op("", node.op_type) : node.op;
  Problem& problem = report.error(&node, target::refusal_of(report.target, dispatched_as),
                                  fmt::format("{} has no {}", report.target.title(), code(full_op_name(node))));
  problem.mend_by_forms().help(help_for(node, route, report));
  if (has_users_plugin(node, report))
    problem.cause("the parser refuses the node without looking for your plugin");
  note_other_releases(node, report, problem);
  if (node.op == Op::Other) note_near_names(node, report, problem);
}

}  // namespace

extern const Rule unsupported_op{
    .id = "unsupported-op",
    .doc =
        "The release has neither an importer nor a stock plugin for the op. Ops in If, Loop and Scan bodies "
        "count, and so do ops whose results nothing uses: the parser imports them all.\n\n"
        "`--plugin NAME` says that the build will have a plugin of your own. That does not help for the "
        "standard ops that newer parsers know and refuse outright, such as Col2Im or Unique: those fail before "
        "any plugin is looked for.",
    .check_node = check,
};

}  // namespace trtmend::rules
