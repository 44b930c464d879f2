#include <set>

#include "onnx/functions.h"
#include "rules/core/route.h"
#include "target/flow_limits.h"

namespace trtmend::rules {
namespace {

/// `first` is the first node of the function's body, which stands in the graph in the call's place.
Problem* check_call(ir::Node& first, onnx::Namesakes functions, Report& report) {
  const ir::Node& site = *first.call->site;
  const target::Route route = route_of(site, report);
  if (route == target::Route::Namesake || route == target::Route::Importer || route == target::Route::Barred) {
    const bool is_lone_namesake = first.call->node_count == 1 && first.op_type == site.op_type;
    if (is_lone_namesake && first.attributes.empty() && site.attributes.empty() && first.inputs == site.inputs)
      return nullptr;
    const std::string title =
        fmt::format("the local function {} has the name of a standard op", code(site.op_type));
    Problem& problem = route == target::Route::Barred ? report.error(&first, target::kFunctionsGoByName, title)
                       : is_lone_namesake ? report.wrong_result(&first, target::kFunctionsGoByName, title)
                                          : report.risk(&first, target::kFunctionsGoByName, title);
    return &problem.cause("the parser uses its own op, and does not read the function").mend_in_passing();
  }
  if (report.target.has(target::kNoLocalFunctions)) {
    if (route == target::Route::Plugin) return nullptr;
    return &report
                .error(&first, target::kNoLocalFunctions,
                       fmt::format("{} has no local functions", report.target.title()))
                .cause(fmt::format("{} calls {}", mention(site), code(full_op_name(site))));
  }
  if (functions.count > 1) {
    return &report
                .wrong_result(&first, target::kFunctionsGoByName,
                              fmt::format("several local functions are named {}", code(site.op_type)))
                .cause("the parser goes by the name alone, and uses the first for every call");
  }
  if (site.inputs.size() >= functions.input_count) return nullptr;
  return &report.error(&first, target::kCallPassesEveryInput, "a call leaves out inputs of its local function")
              .cause(
                  fmt::format("{} passes {} of {}", mention(site), site.inputs.size(), functions.input_count));
}

void check(Report& report) {
  if (report.model.calls.empty()) return;
  auto functions = onnx::local_functions(report.model);
  std::set<const ir::Call*> seen;
  ir::walk(report.model.graph, [&](ir::Node& node) {
    if (node.call == nullptr || node.call->must_inline || !seen.insert(node.call).second ||
        !report.facts.is_parsed(node))
      return;
    Problem* problem = check_call(node, functions[node.call->site->op_type], report);
    if (problem == nullptr) return;
    problem->help("export without local functions")
        .mend("puts the function's body in place of the call", [call = node.call](Builder& b) {
          b.edit_model([call](ir::Model&) { call->must_inline = true; });
        });
  });
}

}  // namespace

extern const Rule local_function{
    .id = "local-function",
    .doc =
        "Older releases take a call of a local function for a plugin. Newer ones read functions, but know them "
        "by name alone: a "
        "standard op of that name wins, and so does the first of two functions in different domains. `fix` "
        "inlines the calls at fault, "
        "and leaves the others.",
    .check_model = check,
};

}  // namespace trtmend::rules
