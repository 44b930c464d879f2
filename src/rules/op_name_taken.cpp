#include <algorithm>

#include "rules/core/route.h"

namespace trtmend::rules {
namespace {

bool has_zero_int8_offset(const ir::Node& node) {
  const ir::Tensor* offset = node.input(2) != nullptr ? node.input(2)->constant() : nullptr;
  return offset != nullptr && offset->type == Type::Int8 &&
         std::ranges::all_of(offset->ints(), [](int64_t value) { return value == 0; });
}

/// The standard op's importer does just what this node means.
bool means_the_standard_op(const ir::Node& node) {
  const bool is_quantizing = node.op == Op::MsQuantizeLinear || node.op == Op::MsDequantizeLinear;
  return node.op == Op::MsGelu || (is_quantizing && has_zero_int8_offset(node));
}

void check(ir::Node& node, Report& report) {
  const bool has_plugin = has_users_plugin(node, report);
  if (node.domain.empty() && !has_plugin) return;
  const target::Route route = route_of(node, report);
  if (has_plugin && (route == target::Route::Importer || route == target::Route::Namesake)) {
    report
        .risk(&node, target::kDomainIsIgnored,
              fmt::format("{} uses its own {}, not your plugin", report.target.title(), code(node.op_type)))
        .help(std::string(how_to_reach_plugin(report)));
  }
  if (route != target::Route::Namesake || means_the_standard_op(node)) return;
  std::string title = fmt::format("{} takes {} for the standard {}", report.target.title(),
                                  code(full_op_name(node)), code(node.op_type));
  if (node.op != Op::Other) {
    report.error(&node, target::kDomainIsIgnored, std::move(title))
        .cause("the two differ in their inputs or types")
        .mend_by_forms()
        .help("export the model without ONNX Runtime's optimisations");
  } else if (!has_plugin) {
    report.risk(&node, target::kDomainIsIgnored, std::move(title))
        .cause("the parser ignores a node's domain, and nothing shows whether the two mean the same")
        .help(fmt::format("if it is meant for a plugin, {}", how_to_reach_plugin(report)));
  }
}

}  // namespace

extern const Rule op_name_taken{
    .id = "op-name-taken",
    .doc =
        "A node of another domain, or one meant for a plugin, has the name of a standard op. The parser goes "
        "by the name alone, so it uses the standard op's importer.\n\n"
        "That is an error for an op that is known to differ, such as ONNX Runtime's `Attention`, and a risk "
        "for an op that trtmend does not know. ONNX Runtime's `Gelu` means the same as the standard one, and "
        "is left alone.",
    .check_node = check,
};

}  // namespace trtmend::rules
