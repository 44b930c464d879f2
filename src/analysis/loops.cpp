#include "analysis/loops.h"

#include <algorithm>

#include "support/error.h"

namespace trtmend::analysis {

using ir::Op;

const ir::Node* producer_past_identities(const ir::Value& value) {
  const ir::Node* node = value.producer;
  while (node != nullptr && node->op == Op::Identity) node = node->input(0)->producer;
  return node;
}

Loop::Loop(const ir::Node& loop, FactOf fact_of)
    : node(loop), body(loop.body("body")), fact_of_(std::move(fact_of)) {
  const size_t inputs = std::max<size_t>(node.inputs.size(), 2);
  bool fits = body.inputs.size() == inputs && body.outputs.size() + 1 >= inputs &&
              body.outputs.size() > node.outputs.size();
  for (size_t i = 2; i < inputs; ++i) fits &= node.input(i) != nullptr;
  for (const ir::Value* control : {node.input(0), node.input(1)})
    fits &= control == nullptr || fact_of_(*control).static_size() != 0;
  if (!fits) decline("the body does not fit the Loop");
}

Loop::Loop(const ir::Node& loop, const Facts& facts)
    : Loop(loop, [&facts](const ir::Value& value) -> const Fact& { return facts[value]; }) {}

ir::Value* Loop::limit() const {
  ir::Value* given = node.input(0);
  return given != nullptr && fact_of_(*given).scalar() >= ir::range(ir::Type::Int32).highest - 1 ? nullptr
                                                                                                 : given;
}

bool Loop::never_breaks() const {
  return first_condition() == nullptr ||
         (fact_of_(*first_condition()).scalar() == 1 && fact_of_(next_condition()).scalar() == 1);
}

const ir::Value& Loop::past_copies(const ir::Value& start) const {
  const ir::Value* value = &start;
  while (value->uses.size() == 1 && !value->is_output) {
    const ir::Node& user = *value->uses.front().node;
    const bool is_idle_cast =
        user.op == Op::Cast && user.integer("to", 0) == static_cast<int64_t>(fact_of_(start).type);
    if ((user.op != Op::Identity && !is_idle_cast) || user.output() == nullptr) break;
    value = user.output();
  }
  return *value;
}

const ir::Node* Loop::appender(size_t i) const {
  return past_copies(current(i)).uses.size() == 1 ? appender_past_last_reads(i) : nullptr;
}

const ir::Node* Loop::appender_past_last_reads(size_t i) const {
  const ir::Node* append = producer_past_identities(next(i));
  if (append == nullptr || (append->op != Op::SequenceInsert && append->op != Op::Concat) ||
      append->inputs.size() != 2)
    return nullptr;
  const auto is_harmless = [&](ir::Use use) {
    return use.node == append ? use.index == 0
                              : use.node->op == Op::SequenceAt && fact_of_(*use.node->input(1)).scalar() == -1;
  };
  const ir::Value& so_far = past_copies(current(i));
  if (append->input(0) != &so_far || so_far.is_output || !std::ranges::all_of(so_far.uses, is_harmless))
    return nullptr;
  for (const ir::Value* step = &next(i); step != &so_far; step = step->producer->input(0)) {
    if (step->uses.size() + std::ranges::count(body.outputs, step, &ir::Port::value) != 1) return nullptr;
  }
  return append;
}

std::optional<Expr> Loop::trips() const {
  try {
    std::vector<Expr> limits;
    if (limit() != nullptr) limits.push_back(sym::max(scalar(*limit()), 0));
    if (first_condition() != nullptr) count(next_condition(), limits, 0);
    if (limits.empty()) return std::nullopt;
    Expr least = limits.front();
    for (const Expr each : limits) least = sym::min(least, each);
    return first_condition() != nullptr ? least * scalar(*first_condition()) : least;
  } catch (const Declined&) {
    return std::nullopt;
  }
}

Expr Loop::scalar(const ir::Value& value) const {
  const auto elements = fact_of_(value).exprs();
  if (!elements || elements->size() != 1) decline("it is not a known integer");
  return elements->front();
}

void Loop::count(const ir::Value& go_on, std::vector<Expr>& limits, int depth) const {
  if (fact_of_(go_on).scalar() == 1) return;
  constexpr int kDeepest = 8;
  const ir::Node* test = go_on.producer;
  if (test == nullptr || depth > kDeepest) decline("the condition is not a count");
  const auto excess = [&](size_t more, size_t less) {
    return scalar(*test->input(more)) - scalar(*test->input(less));
  };
  switch (test->op) {
    case Op::And: count(*test->input(1), limits, depth + 1); [[fallthrough]];
    case Op::Identity:
    case Op::Cast:
    case Op::Squeeze:
    case Op::Reshape: return count(*test->input(0), limits, depth + 1);
    case Op::Less: return limits.push_back(trips_while_positive(excess(1, 0)));
    case Op::LessOrEqual: return limits.push_back(trips_while_positive(excess(1, 0) + 1));
    case Op::Greater: return limits.push_back(trips_while_positive(excess(0, 1)));
    case Op::GreaterOrEqual: return limits.push_back(trips_while_positive(excess(0, 1) + 1));
    default: decline("the condition is not a count");
  }
}

/// The margin is tested at the end of each iteration, and must shrink by a fixed step.
Expr Loop::trips_while_positive(Expr margin) const {
  const auto is_fixed = [](Expr e) {
    return (e.tags() & (tag::kIteration | tag::kData | tag::kUnresolved)) == 0;
  };
  if (const Expr first = margin + scalar(index()); is_fixed(first)) return sym::max(first, 0) + 1;
  for (size_t i = 0; i < carried_count(); ++i) {
    if (!fact_of_(current(i)).exprs() || !fact_of_(next(i)).exprs() || fact_of_(current(i)).static_size() != 1)
      continue;
    const Expr counter = scalar(current(i));
    const int64_t step = (scalar(next(i)) - counter).constant().value_or(0);
    const int64_t sign = step > 0 ? 1 : -1;
    if (step == 0 || !is_fixed(margin + sign * counter)) continue;
    const Expr first = margin + sign * (counter - scalar(initial(i)));
    return sym::ceil_div(sym::max(first, 0), Expr(step) * sign) + 1;
  }
  decline("the condition is not a count");
}

}  // namespace trtmend::analysis
