#include "profile/graph_faults.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "onnx/origin.h"
#include "profile/constraints.h"
#include "profile/legal_sizes.h"
#include "rules/core/rule.h"
#include "target/profile_limits.h"

namespace trtmend::profile {
namespace {

using analysis::Requirement;
using ir::Op;

/// By node id: whether an output depends on it. The builder drops the rest unchecked.
std::vector<bool> live_nodes(const ir::Model& model) {
  std::vector<bool> is_live(model.node_count());
  std::vector<const ir::Value*> pending;
  for (const ir::Port& output : model.graph.outputs) pending.push_back(output.value);
  while (!pending.empty()) {
    const ir::Node* node = pending.back()->producer;
    pending.pop_back();
    if (node == nullptr || is_live[node->id]) continue;
    is_live[node->id] = true;
    std::ranges::copy_if(node->inputs, std::back_inserter(pending),
                         [](const ir::Value* input) { return input != nullptr; });
    for (const ir::Graph* body : node->bodies()) {
      for (const ir::Port& output : body->outputs) pending.push_back(output.value);
    }
  }
  return is_live;
}

/// Whether the builder notices a requirement that is broken. It lets some pass that ONNX Runtime does not.
bool builder_notices(const Requirement& broken, const sym::Assignment& values) {
  switch (broken.node->op) {
    case Op::Gather:
    case Op::Pad:
    case Op::Squeeze: return false;
    case Op::Split: return broken.kind != Requirement::Kind::Divisible;
    case Op::TopK: return true;
    default: break;
  }
  if (broken.kind != Requirement::Kind::AtLeast) return true;
  // A window may yield nothing, though not less. Where the bound is 0, `a` is the room that is left beside it.
  int64_t stride = 1;
  for (const int64_t each : broken.node->integers("strides")) stride = std::max(stride, each);
  return *sym::evaluate(broken.a, values) < (broken.b == 0 ? -stride : 0);
}

void report(const Requirement& broken, analysis::Point point, bool stops_the_build,
            const analysis::Facts& facts, const sym::Assignment& values, Faults& faults) {
  diag::Finding& fault = faults.add(stops_the_build, kConstraint,
                                    stops_the_build ? target::kGraphRunsAtOpt : target::kGraphMayFailLater,
                                    fmt::format("the graph cannot run at the {} shapes, where {}",
                                                kPointNames[point], sizes_in(broken, facts, values)),
                                    why_broken(broken, values));
  fault.places.push_back(rules::place_of(*broken.node));
  fault.origin = onnx::origin_of(*broken.node);
  if (!stops_the_build)
    fault.notes.emplace_back("the engine builds, and fails or is wrong when it is given these shapes");
}

void check_point(const analysis::Facts& facts, const Requirement& first, analysis::Point point,
                 const sym::Assignment& values, Faults& faults) {
  if (point == analysis::kOpt) {
    const std::vector<bool> is_live = live_nodes(facts.model());
    for (const Requirement& each : facts.requirements()) {
      if (each.always_runs && is_live[each.node->id] && is_broken(each, values) &&
          builder_notices(each, values))
        return report(each, point, true, facts, values, faults);
    }
  }
  report(first, point, false, facts, values, faults);
}

}  // namespace

void find_graph_faults(const analysis::Facts& facts, const target::Target& target, const Points& points,
                       Faults& faults) {
  const LegalSizes legal(facts);
  const auto& values = points.values;
  for (const analysis::Point point : {analysis::kOpt, analysis::kMin, analysis::kMax}) {
    const Requirement* broken = legal.first_broken(values[point]);
    if (point != analysis::kOpt && broken == legal.first_broken(values[analysis::kOpt])) continue;
    // What fails at every size is the model's fault, and a rule's to report.
    if (broken != nullptr && !broken->is_refuted()) check_point(facts, *broken, point, values[point], faults);
  }
  if (const ir::Value* large = first_too_large(facts, target, values[analysis::kMax])) {
    diag::Finding& fault = faults.add(
        true, kVolume, target::kVolumeFitsInt32, "at the max shapes a tensor has 2^31 elements or more",
        fmt::format("{} is {}", code(large->name),
                    fmt::join(*sym::evaluate(*facts[*large].shape, values[analysis::kMax]), "x")));
    if (large->producer != nullptr) fault.places.push_back(rules::place_of(*large->producer));
  }
}

const ir::Value* first_too_large(const analysis::Facts& facts, const target::Target& target,
                                 const sym::Assignment& values) {
  if (!target.has(target::kVolumeFitsInt32)) return nullptr;
  const ir::Value* found = nullptr;
  const auto look_at = [&](const ir::Value* value) {
    if (found != nullptr || value == nullptr) return;
    const analysis::Fact& fact = facts[*value];
    if (!fact.shape || fact.shape_tags() == 0) return;
    double volume = 1;
    for (const sym::Expr size : *fact.shape)
      volume *= static_cast<double>(sym::evaluate(size, values).value_or(0));
    if (volume > std::numeric_limits<int32_t>::max()) found = value;
  };
  std::ranges::for_each(facts.model().inputs(), look_at);
  for (const ir::Node* node : facts.model().graph.nodes) std::ranges::for_each(node->outputs, look_at);
  return found;
}

}  // namespace trtmend::profile
