// Ifs and Loops in which sizes depend on data.

#include <algorithm>

#include "forms/bounding/bounding.h"
#include "forms/core/compaction.h"
#include "support/text.h"
#include "sym/evaluate.h"

namespace trtmend::forms {
namespace {

using analysis::tag::kData;

/// Whether the condition has this value as soon as all that it counts is zero, and is read from shapes alone.
bool holds_when_empty(Builder& b, Val condition, bool value) {
  for (const ir::Value* step = condition.value(); step->producer != nullptr;) {
    const ir::Node& node = *step->producer;
    if (node.op == Op::Shape || node.op == Op::Size) {
      const auto elements = condition.fact().exprs();
      if (!elements || elements->size() != 1) return false;
      sym::Assignment zeros(b.facts().scope().symbol_count(), 0);
      std::fill_n(zeros.begin(), b.facts().input_symbol_count(), 1);
      return sym::evaluate(elements->front(), zeros) == int64_t{value};
    }
    const auto is_data = [&](ir::Value* input) {
      return input != nullptr && b(input).fact().level == analysis::Level::Data;
    };
    if (std::ranges::count_if(node.inputs, is_data) != 1) return false;
    step = *std::ranges::find_if(node.inputs, is_data);
  }
  return false;
}

bool needs_elements(const ir::Node& node, Builder& b) {
  const auto may_be_empty = [](Expr size) { return (size.tags() & kData) != 0; };
  switch (node.op) {
    case Op::ArgMax:
    case Op::ArgMin:
    case Op::Gather:
    case Op::GatherElements:
      return may_be_empty(b(node.input(0)).dim(node.integer("axis", 0))) &&
             (node.input(1) == nullptr || !b(node.input(1)).fact().shape_depends_on_data());
    // A size of zero means "as before", and leaves -1 undecided.
    case Op::Reshape: return (b(node.input(1)).fact().content_tags() & kData) != 0;
    case Op::Div:
    case Op::Mod:
      return ir::is_integer(b(node.input(1)).type()) && b(node.input(1)).fact().level == analysis::Level::Data;
    default: return !node.bodies().empty();
  }
}

void demand_runs_on_nothing(Builder& b, const ir::Graph& branch) {
  const auto refuse = [](const ir::Node& node) {
    decline("the {} {} may fail on the empty input that the If keeps from it", node.op_type,
            code(node.original().label()));
  };
  for (const ir::Node* node : branch.nodes) {
    if (needs_elements(*node, b)) refuse(*node);
  }
  for (const analysis::Requirement& each : b.facts().requirements()) {
    const bool relates_two = (each.a.tags() & each.b.tags() & kData) != 0;
    if (each.node->graph == &branch && !relates_two) refuse(*each.node);
  }
}

/// For an If that gives empty results where a tensor is empty.
void drop_guard(Builder& b) {
  const auto gives_nothing = [&](const ir::Graph& branch) {
    return std::ranges::all_of(branch.outputs, [&](const ir::Port& output) {
      return b(output.value).rank() > 0 && b(output.value).dim(0) == 0;
    });
  };
  const bool skips_if = gives_nothing(b.anchor().body("then_branch"));
  const ir::Graph& idle = b.anchor().body(skips_if ? "then_branch" : "else_branch");
  const ir::Graph& working = b.anchor().body(skips_if ? "else_branch" : "then_branch");
  if (!gives_nothing(idle) || !holds_when_empty(b, b.input(0), skips_if))
    decline("the If does more than guard against an empty input");
  demand_runs_on_nothing(b, working);

  const Val none = b.ints({0});
  const Val all = b.ints({ir::range(Type::Int32).highest});
  const Val condition = b.reshape(b.input(0), {1});
  const Val end = skips_if ? where(condition, none, all) : where(condition, all, none);
  Vals results = b.inline_graph(working);
  for (size_t i = 0; i < results.size(); ++i) {
    const Shape& empty = b(idle.outputs[i].value).shape();
    const Shape& full = results[i].shape();
    if (!std::equal(empty.begin() + 1, empty.end(), full.begin() + std::min<size_t>(full.size(), 1),
                    full.end()))
      decline("its branches give different shapes");
    results[i] = at_most(results[i], end);
  }
  b.replace(results);
}

}  // namespace

extern const Family sized_bodies{
    {Op::If, "moves the work out of the If, which only guards against an empty input", drop_guard},
    {Op::Loop, "carries the loop's tensors at their greatest sizes, and masks the padding", pad_bodies,
     Cost::Generic},
};

}  // namespace trtmend::forms
