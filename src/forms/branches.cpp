// Forms of If.

#include <algorithm>

#include "analysis/ranks.h"
#include "forms/core/branch.h"
#include "forms/core/sequence.h"
#include "ir/clone.h"

namespace trtmend::forms {
namespace {

bool surely_fails(const ir::Node& node, const analysis::Facts& facts) {
  const ir::Graph* taken = node.op == Op::If ? facts.decided_branch(node) : nullptr;
  if (taken == nullptr) return analysis::rank_misfit(node, facts).has_value();
  return std::ranges::any_of(taken->nodes, [&](const ir::Node* inner) { return surely_fails(*inner, facts); });
}

/// Whether the nodes after the anchor would fail on these results. It analyses copies of them, which nothing
/// uses.
bool fails_later(Builder& b, const Vals& results) {
  const ir::Node& anchor = b.anchor();
  ir::Cloner cloner(b.model());
  for (size_t i = 0; i < std::min(results.size(), anchor.outputs.size()); ++i) {
    if (anchor.output(i) != nullptr) cloner.map(*anchor.output(i), *results[i].value());
  }
  constexpr int kFarthest = 200;
  const std::vector<ir::Node*>& nodes = anchor.graph->nodes;
  int copies = 0;
  for (auto next = std::ranges::find(nodes, &anchor); next != nodes.end() && copies < kFarthest; ++next) {
    if (std::ranges::none_of(ir::values_read(**next),
                             [&](const ir::Value* value) { return cloner.is_mapped(*value); }))
      continue;
    ir::Node& copy = cloner.clone(**next, *anchor.graph);
    b.adopt(std::array{&copy});
    if (surely_fails(copy, b.facts())) return true;
    ++copies;
  }
  return false;
}

/// PyTorch exports `x.squeeze(d)` as "if that size is 1, Squeeze, else leave it". Mostly only one rank can go
/// on.
void take_viable_branch(Builder& b) {
  const bool is_ranked = std::ranges::all_of(b.anchor().outputs, [&](ir::Value* output) {
    return output == nullptr || b(output).fact().shape.has_value();
  });
  if (is_ranked) decline("either branch may run");
  const Vals if_true = b.inline_graph(b.anchor().body("then_branch"));
  const Vals if_false = b.inline_graph(b.anchor().body("else_branch"));
  const bool then_fails = fails_later(b, if_true);
  if (then_fails == fails_later(b, if_false)) decline("either branch may run, and an engine's ranks are fixed");
  b.replace(then_fails ? if_false : if_true);
}

void drop_unused_results(Builder& b) {
  const ir::Node& node = b.anchor();
  std::vector<size_t> used;
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (node.output_is_used(i)) used.push_back(i);
  }
  if (used.empty() || used.size() == node.outputs.size())
    decline("which branch runs depends on the model's inputs");
  const auto narrowed = [&](std::string_view branch) {
    const Vals all = b.inline_graph(node.body(branch));
    if (all.size() != node.outputs.size()) decline("the branches do not fit the If");
    Vals kept;
    for (const size_t i : used) kept.push_back(all[i]);
    return kept;
  };
  const Vals results = b.branch(
      b.input(0), [&] { return narrowed("then_branch"); }, [&] { return narrowed("else_branch"); });
  for (size_t k = 0; k < used.size(); ++k) b.replace(node.output(used[k]), results[k]);
}

/// Each sequence must be as long in one branch as in the other.
void yield_tensors(Builder& b) {
  const auto is_sequence = [&](ir::Value* value) {
    return value != nullptr && b(value).fact().container == ir::Container::Sequence;
  };
  if (std::ranges::none_of(b.anchor().outputs, is_sequence))
    decline("which branch runs depends on the model's inputs");
  std::vector<size_t> lengths;
  const auto spread = [&](std::string_view branch) {
    Vals tensors;
    std::vector<size_t> own;
    for (const Val result : b.inline_graph(b.anchor().body(branch))) {
      const Vals elements = is_sequence(result.value_or_null()) ? Sequence(result).elements() : Vals{result};
      tensors.insert(tensors.end(), elements.begin(), elements.end());
      own.push_back(elements.size());
    }
    if (tensors.empty() || own.size() != b.anchor().outputs.size() || (!lengths.empty() && lengths != own))
      decline("its branches yield sequences of different lengths");
    lengths = own;
    return tensors;
  };
  const Vals tensors = b.branch(
      b.input(0), [&] { return spread("then_branch"); }, [&] { return spread("else_branch"); });
  Vals results;
  auto next = tensors.begin();
  for (size_t i = 0; i < lengths.size(); ++i) {
    const Vals elements(next, next + static_cast<ptrdiff_t>(lengths[i]));
    next += std::ssize(elements);
    ir::Value* output = b.anchor().output(i);
    results.push_back(is_sequence(output) ? sequence_of(b, elements, b(output).type())
                      : output != nullptr ? elements[0]
                                          : Val{});
  }
  b.replace(results);
}

}  // namespace

extern const Family branches{
    {Op::If, "keeps the one branch that ever runs", take_decided_branch, Cost::Less},
    {Op::If, "keeps the one branch after which the model can go on", take_viable_branch, Cost::Less},
    {Op::If, "drops the results that nothing uses", drop_unused_results, Cost::Less},
    {Op::If, "has it yield the tensors of its sequences", yield_tensors},
    {Op::If, "runs both branches and selects the result", flatten_if, Cost::More},
};

}  // namespace trtmend::forms
