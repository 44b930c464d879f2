#include "logs/blame.h"

#include <algorithm>

#include "target/log_quirks.h"

namespace trtmend::logs {
namespace {

/// A fused layer lists its nodes: `{ForeignNode[a...b]}`, `a + PWN(b, c)`.
bool is_part_of(const std::string& name, const std::string& layer) {
  constexpr std::string_view kBorders = " ,.+()[]";
  for (size_t at = layer.find(name); at != std::string::npos; at = layer.find(name, at + 1)) {
    const size_t end = at + name.size();
    if ((at == 0 || kBorders.find(layer[at - 1]) != std::string_view::npos) &&
        (end == layer.size() || kBorders.find(layer[end]) != std::string_view::npos)) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::vector<const ir::Node*> suspects(const Cause& cause, const ir::Model& model,
                                      const std::optional<target::Target>& target) {
  std::vector<const ir::Node*> found;
  const auto add = [&](const ir::Graph& graph, auto&& test) {
    ir::walk(graph, [&](const ir::Node& node) {
      if (test(node) && std::ranges::count(found, &node) == 0) found.push_back(&node);
    });
  };
  const auto add_named = [&](const std::string& name) {
    if (!name.empty()) add(model.graph, [&](const ir::Node& node) { return node.label() == name; });
  };
  const ParserReport& report = cause.blamed;
  const std::string op = report.failing_op();
  const bool knows_inner_op = op != report.op;

  add_named(cause.layer);
  // A node's second layer is its name with a number.
  if (found.empty()) add_named(cause.layer.substr(0, cause.layer.find_last_not_of("0123456789")));
  if (found.empty() && !cause.layer.empty())
    add(model.graph, [&](const ir::Node& node) { return is_part_of(node.label(), cause.layer); });
  if (report.function.starts_with("import") || report.function.starts_with("parse"))
    add_named(cause.last_parsed);
  if (report.name_is_reliable) add_named(report.name);

  const auto is_printed = [&](const ir::Node& node) {
    if (!report.name.empty()) return node.label() == report.name;
    return node.graph == &model.graph && node.position == report.index &&
           (report.op.empty() || node.op_type == report.op);
  };
  if (!knows_inner_op) add(model.graph, is_printed);
  if (report.index && !report.name_is_reliable && (!target || target->has(target::kBlamesUnrelatedNode))) {
    add(model.graph, [&](const ir::Node& node) {
      return node.graph != &model.graph && node.position == report.index &&
             (node.op_type == op || (!knows_inner_op && !report.function.ends_with(op)));
    });
  }
  // Other releases print the If or Loop that holds the node.
  ir::walk(model.graph, [&](const ir::Node& holder) {
    if (!is_printed(holder)) return;
    for (const ir::Graph* body : holder.bodies())
      add(*body, [&](const ir::Node& node) { return !knows_inner_op || node.op_type == op; });
  });
  if (report.op.empty()) add(model.graph, is_printed);
  if (found.empty() && !op.empty() && report.name.empty())
    add(model.graph, [&](const ir::Node& node) { return node.op_type == op; });
  return found;
}

std::optional<Tie> tie(const Cause& cause, std::span<const ir::Node* const> suspects,
                       std::span<const diag::Finding> findings) {
  std::optional<Tie> best;
  size_t best_suspect = 0;
  for (size_t index = 0; index < findings.size(); ++index) {
    const diag::Finding& finding = findings[index];
    const Pattern* pattern = match(finding.message);
    Tie tie{.finding = index,
            .same_words = !finding.message.empty() && cause.text.find(finding.message) != std::string::npos,
            .same_kind = finding.rule == cause.rule || (pattern != nullptr && pattern->kind == cause.kind)};
    size_t suspect = 0;
    for (; suspect < suspects.size() && !tie.same_node; ++suspect) {
      const std::string name = suspects[suspect]->label();
      const auto place = std::ranges::find(finding.places, name, &diag::Place::node);
      tie.place = place != finding.places.end() ? place - finding.places.begin() : 0;
      tie.same_node =
          place != finding.places.end() || std::ranges::count(finding.path, name, &diag::Place::node) > 0;
    }
    // A finding about other nodes is another fault, however alike the words.
    const bool may_be_elsewhere = suspects.empty() || finding.places.empty();
    const bool agrees = tie.same_words || tie.same_kind;
    if (tie.same_node ? !agrees && finding.severity != diag::Severity::Error : !may_be_elsewhere || !agrees)
      continue;
    if (!best || tie.strength() > best->strength() ||
        (tie.strength() == best->strength() && suspect < best_suspect)) {
      best = tie;
      best_suspect = suspect;
    }
  }
  return best;
}

}  // namespace trtmend::logs
