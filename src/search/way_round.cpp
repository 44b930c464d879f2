#include "search/way_round.h"

#include <algorithm>

#include "forms/core/detours.h"
#include "onnx/read.h"
#include "reduce/likeness.h"
#include "repair/fold.h"

namespace trtmend::search {

using reduce::likeness_of;

std::vector<WayRound> ways_round(const reduce::Specimen& reduced, const std::vector<std::string>& suspects) {
  std::vector<ir::Node*> nodes = reduced.nodes();
  // Reduction leaves a guilty node last.
  std::ranges::reverse(nodes);
  std::ranges::stable_partition(
      nodes, [&](const ir::Node* node) { return std::ranges::count(suspects, node->label()) != 0; });
  std::vector<WayRound> ways;
  std::vector<WayRound> detours;
  std::set<std::string> seen;
  for (const ir::Node* node : nodes) {
    const std::string likeness = likeness_of(*node, *reduced.facts);
    if (!seen.insert(likeness).second) continue;
    for (const forms::Form* form : forms::forms_of(node->op))
      ways.push_back({form, likeness, node->label(), std::string(node->op_type)});
    for (const forms::Form& form : forms::detours())
      detours.push_back({&form, likeness, node->label(), std::string(node->op_type)});
  }
  std::ranges::move(detours, std::back_inserter(ways));
  return ways;
}

bool Taken::changes_anything() const {
  return std::ranges::any_of(uses, [](const Use& use) { return !use.nodes.empty(); });
}

Taken take(std::span<const WayRound> ways, const fs::path& file, const repair::Options& options) {
  Taken taken;
  const auto load = [&] {
    auto model = onnx::read(file);
    analysis::Facts facts(*model, options.premises);
    rewrite::Rewriter rewriter(*model);
    taken.uses.assign(ways.size(), {});
    // A cut can change what is known of a node, so it is looked at again as it stands here.
    std::vector<std::string> wanted(ways.size());
    ir::walk(model->graph, [&](const ir::Node& node) {
      for (size_t i = 0; i < ways.size(); ++i) {
        if (node.op_type == ways[i].op && node.label() == ways[i].guilty) wanted[i] = likeness_of(node, facts);
      }
    });
    ir::walk(model->graph, [&](ir::Node& node) {
      const std::string likeness = likeness_of(node, facts);
      for (size_t i = 0; i < ways.size(); ++i) {
        if (likeness != ways[i].likeness && likeness != wanted[i]) continue;
        try {
          rewrite::Builder builder(*model, facts, &node, "way-round");
          ways[i].form->build(builder);
          rewrite::Patch patch = builder.finish();
          if (!options.allowed.covers(patch.safety)) continue;
          taken.uses[i].notes = patch.notes;
          if (rewriter.add(std::move(patch))) taken.uses[i].nodes.push_back(node.label());
          return;
        } catch (const Declined&) {
        }
      }
    });
    const std::vector<ir::Value*> folds = rewriter.commit();
    if (!folds.empty()) rewriter.fold(folds, repair::evaluate_constants(*model, folds, options.python));
    return model;
  };
  taken.repaired = repair::repair(load, options);
  return taken;
}

}  // namespace trtmend::search
