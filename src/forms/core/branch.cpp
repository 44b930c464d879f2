#include "forms/core/branch.h"

#include <algorithm>

#include "analysis/loops.h"
#include "analysis/points.h"
#include "analysis/ranks.h"
#include "support/text.h"

namespace trtmend::forms {
namespace {

/// A branch may be there to guard against an index out of range, a division by zero or an endless loop.
bool may_fail_on_data(const ir::Node& node, const analysis::Facts& facts) {
  const auto is_data = [&](size_t input) { return facts[*node.input(input)].level == analysis::Level::Data; };
  switch (node.op) {
    case Op::Gather:
    case Op::GatherElements:
    case Op::GatherND:
    case Op::ScatterElements:
    case Op::ScatterND: return is_data(1);
    case Op::Div:
    case Op::Mod:
      return ir::is_integer(facts[*node.input(1)].type) &&
             facts[*node.input(1)].level > analysis::Level::Constant;
    case Op::Loop: return analysis::Loop(node, facts).limit() == nullptr;
    default: return false;
  }
}

/// Declines unless the branch can run when it is not taken.
void demand_harmless(Builder& b, const ir::Graph& branch) {
  const analysis::Facts& facts = b.facts();
  const auto refuse = [](const ir::Node& node) {
    decline("its branches cannot both run: the {} {} may fail when its branch is not taken", node.op_type,
            code(node.original().label()));
  };
  ir::walk(branch, [&](const ir::Node& node) {
    if (may_fail_on_data(node, facts) || analysis::rank_misfit(node, facts)) refuse(node);
  });
  const std::array points{sizes_at(facts, analysis::kMin), sizes_at(facts, analysis::kOpt),
                          sizes_at(facts, analysis::kMax)};
  for (const analysis::Requirement& each : facts.requirements()) {
    if (!branch.encloses(*each.node->graph)) continue;
    const auto is_same = [&](const analysis::Requirement& other) {
      return other.always_runs && other.kind == each.kind && other.a == each.a && other.b == each.b;
    };
    if (std::ranges::any_of(facts.requirements(), is_same)) continue;
    const bool is_of_inputs = ((each.a.tags() | each.b.tags()) & ~analysis::tag::kInputDim) == 0;
    if (!is_of_inputs || each.is_refuted() ||
        std::ranges::any_of(points, [&](const auto& sizes) { return is_broken_at(each, sizes); }))
      refuse(*each.node);
    b.needs(ir::Liberty::Profile);
  }
}

Val select(Builder& b, Val condition, Val if_true, Val if_false) {
  if (if_true.fact().container != ir::Container::Tensor) decline("it yields a sequence or an optional");
  if (if_true.rank() != if_false.rank()) decline("either branch may run, and an engine's ranks are fixed");
  if (if_true.shape() == if_false.shape()) return where(condition, if_true, if_false);
  // Where would broadcast one shape to the other. So the two are laid end to end, and one is cut out again.
  const Val first_size = b.emit(Shape{sym::product(if_true.shape())});
  const Val second_size = b.emit(Shape{sym::product(if_false.shape())});
  const Val both = b.concat({b.reshape(if_true, {-1}), b.reshape(if_false, {-1})}, 0);
  const Val start = where(condition, b.ints({0}), first_size);
  const Val chosen =
      b.op(Op::Slice, {both, start, start + where(condition, first_size, second_size), b.ints({0})});
  Vals sizes;
  bool may_be_empty = false;
  for (int axis = 0; axis < if_true.rank(); ++axis) {
    const auto [x, y] = std::pair(if_true.dim(axis), if_false.dim(axis));
    sizes.push_back(x == y ? b.emit(Shape{x}) : where(condition, b.emit(Shape{x}), b.emit(Shape{y})));
    may_be_empty |= std::min(sym::lower_bound(x), sym::lower_bound(y)) < 1;
  }
  return b.op(Op::Reshape, {chosen, b.concat(sizes, 0)}, may_be_empty ? Attrs{{"allowzero", 1}} : Attrs{});
}

}  // namespace

void take_decided_branch(Builder& b) {
  const ir::Graph* branch = b.facts().decided_branch(b.anchor());
  if (branch == nullptr) decline("which branch runs depends on the model's inputs");
  b.replace(b.inline_graph(*branch));
}

ir::Graph* branch_in_profile(const ir::Node& if_node, const analysis::Facts& facts) {
  const auto condition = facts[*if_node.input(0)].exprs();
  if (!condition || condition->size() != 1) return nullptr;
  const sym::Interval range = facts.bounds_in_profile(condition->front());
  return range.lo == range.hi ? &if_node.body(range.lo != 0 ? "then_branch" : "else_branch") : nullptr;
}

void take_branch_of_profile(Builder& b) {
  const ir::Graph* branch = branch_in_profile(b.anchor(), b.facts());
  if (branch == nullptr) decline("either branch may run within the given shapes");
  b.needs(ir::Liberty::Profile);
  b.replace(b.inline_graph(*branch));
}

void flatten_if(Builder& b) {
  const ir::Graph& then_branch = b.anchor().body("then_branch");
  const ir::Graph& else_branch = b.anchor().body("else_branch");
  for (size_t i = 0; i < std::min(then_branch.outputs.size(), else_branch.outputs.size()); ++i) {
    if (b.anchor().output_is_used(i) &&
        b(then_branch.outputs[i].value).rank() != b(else_branch.outputs[i].value).rank())
      decline("either branch may run, and an engine's ranks are fixed");
  }
  demand_harmless(b, then_branch);
  demand_harmless(b, else_branch);
  const Val condition = b.reshape(b.input(0), {});
  const Vals if_true = b.inline_graph(then_branch);
  const Vals if_false = b.inline_graph(else_branch);
  Vals results;
  for (size_t i = 0; i < std::min(if_true.size(), if_false.size()); ++i)
    results.push_back(b.anchor().output_is_used(i) ? select(b, condition, if_true[i], if_false[i]) : Val{});
  b.note("both branches now run every time");
  b.replace(results);
}

}  // namespace trtmend::forms
