// If, Loop and Scan. A symbol made inside a body means nothing outside it, and none may leak.

#include <algorithm>

#include "analysis/inference.h"
#include "analysis/loops.h"

namespace trtmend::analysis {
namespace {

using ir::Op;

/// What a body's result says to the outside, given the number of symbols that there were before the body.
Fact exported(Inference& c, Fact fact, int outer_symbols) {
  const auto is_inner = [&](Expr e) { return e.newest_symbol() >= outer_symbols; };
  if (fact.shape) {
    for (Expr& dim : *fact.shape) {
      if (is_inner(dim)) dim = fact.container == ir::Container::Tensor ? c.forget(dim) : Fact::kVaries;
    }
  }
  const auto elements = fact.exprs();
  if (elements ? std::ranges::any_of(*elements, is_inner) : fact.content_tags() != 0) fact.contents.reset();
  return fact;
}

/// What holds of a value that is either `a` or `b`.
template <class Differing>
Fact join(const Fact& a, const Fact& b, Differing differing) {
  Fact fact{.type = a.type != ir::Type::Unknown ? a.type : b.type, .container = a.container};
  if (a.contents == b.contents) fact.contents = a.contents;
  if (!a.shape || a.rank() != b.rank()) return fact;
  fact.shape = a.shape;
  for (int axis = 0; axis < a.rank(); ++axis) {
    const auto [x, y] = std::pair((*a.shape)[axis], (*b.shape)[axis]);
    if (x != y) (*fact.shape)[axis] = a.container == ir::Container::Tensor ? differing(x, y) : Fact::kVaries;
  }
  return fact;
}

void infer_if(Inference& c) {
  const ir::Graph& then_branch = c.node.body("then_branch");
  const ir::Graph& else_branch = c.node.body("else_branch");
  const size_t count = c.node.outputs.size();
  if (then_branch.outputs.size() != count || else_branch.outputs.size() != count)
    decline("the branches do not fit the If");
  const auto known = c.in(0).exprs();
  const std::optional<Expr> condition =
      known && known->size() == 1 ? std::optional(known->front()) : std::nullopt;
  const int outer_symbols = c.symbol_count();
  c.analyse_body(then_branch, {}, condition != Expr(1));
  c.analyse_body(else_branch, {}, condition != Expr(0));
  for (size_t i = 0; i < count; ++i) {
    const Fact& a = c.fact(*then_branch.outputs[i].value);
    const Fact& b = c.fact(*else_branch.outputs[i].value);
    if (condition && condition->is_constant()) {
      c.out(i) = *condition == 1 ? a : b;
      c.out(i).level = std::max(c.out(i).level, c.in(0).level);
      if (c.in(0).level != Level::Weights) c.out(i).level = std::max(c.out(i).level, Level::Constant);
      c.out(i) = exported(c, c.out(i), outer_symbols);
      continue;
    }
    const auto differing = [&](Expr x, Expr y) {
      const bool is_outer = std::max(x.newest_symbol(), y.newest_symbol()) < outer_symbols;
      // A guard against an empty input gives the same size either way, though in other words.
      if (condition && is_outer) return sym::max(sym::select(*condition, x, y), 0);
      return c.symbol(c.in(0).level == Level::Data || ((x.tags() | y.tags()) & tag::kData) != 0
                          ? tag::kData
                          : tag::kUnresolved);
    };
    const int before_join = c.symbol_count();
    Fact joined = join(a, b, differing);
    if (joined.shape) {
      for (Expr& dim : *joined.shape) {
        if (dim.newest_symbol() >= outer_symbols && dim.newest_symbol() < before_join) dim = c.forget(dim);
      }
    }
    const auto [x, y] = std::pair(exported(c, a, outer_symbols).exprs(), exported(c, b, outer_symbols).exprs());
    joined.contents.reset();
    if (condition && x && y && a.shape == b.shape) {
      joined.contents.emplace();
      for (size_t k = 0; k < x->size(); ++k)
        joined.contents->emplace_back(sym::select(*condition, (*x)[k], (*y)[k]));
    }
    joined.level = std::max({a.level, b.level, c.in(0).level, Level::Constant});
    c.out(i) = std::move(joined);
  }
}

/// Analyses a body until the facts of its carried values hold on every iteration. It starts by hoping that they
/// are those of the first, and gives up a size only when the body is seen to change it.
void settle(Inference& c, const ir::Graph& body, std::vector<Fact>& inputs, size_t first_input,
            size_t first_output, size_t count) {
  // Each level of nesting doubles the passes.
  constexpr int kDeepestHope = 4;
  const bool has_hope = c.loop_depth() < kDeepestHope;
  for (Fact& carried : std::span(inputs).subspan(first_input, count)) {
    carried.contents.reset();
    carried.level = Level::Data;
    if (!has_hope) carried.shape.reset();
  }
  const int outer_symbols = c.symbol_count();
  for (bool changed = true; changed;) {
    c.analyse_body(body, inputs, true);
    changed = false;
    for (size_t i = 0; i < count && has_hope; ++i) {
      Fact& carried = inputs[first_input + i];
      const Fact& next = c.fact(*body.outputs[first_output + i].value);
      if (carried.container == ir::Container::Sequence) continue;
      const Fact joined = join(carried, next, [&](Expr x, Expr y) {
        return x.newest_symbol() >= outer_symbols ? x : c.forget(y, tag::kIteration);
      });
      changed |= joined.shape != carried.shape;
      carried.shape = joined.shape;
    }
  }
}

Fact stacked(Fact element, Expr count, int64_t axis) {
  element.contents.reset();
  element.level = Level::Data;
  if (element.shape)
    element.shape->insert(element.shape->begin() + Inference::axis_in(element.rank() + 1, axis), count);
  return element;
}

void infer_loop(Inference& c) {
  const ir::Graph& body = c.node.body("body");
  const size_t carried = std::max<size_t>(c.node.inputs.size(), 2) - 2;
  if (body.outputs.size() <= std::max(carried, c.node.outputs.size()))
    decline("the body does not fit the Loop");
  std::vector<Fact> inputs{{.type = ir::Type::Int64, .shape = Shape{}},
                           {.type = ir::Type::Bool, .shape = Shape{}}};
  if (c.has(1)) inputs[1].shape = c.in(1).shape;
  // The body runs only while the condition is true.
  if (c.has(1) && inputs[1].static_size() == 1) inputs[1].contents = Contents{Expr(1)};
  const ir::Declaration* counter = body.inputs.empty() ? nullptr : body.inputs[0].declared;
  if (counter != nullptr && counter->shape && counter->shape->size() == 1) inputs[0].shape = Shape{1};
  for (size_t i = 0; i < carried; ++i) {
    inputs.push_back(c.in(i + 2));
    // A sequence starts empty more often than not, so its first elements say nothing of the later ones.
    if (inputs.back().container == ir::Container::Sequence) inputs.back().shape.reset();
  }
  const int outer_symbols = c.symbol_count();
  settle(c, body, inputs, 2, 1, carried);

  const std::optional<Expr> most = c.has(0) ? std::optional(sym::max(c.expr(0), 0)) : std::nullopt;
  const Loop loop(c.node, [&](const ir::Value& value) -> const Fact& { return c.fact(value); });
  const std::optional<Expr> counted = loop.never_breaks() ? most : loop.trips();
  const Expr trips = counted ? *counted : c.data_dependent(most);
  for (size_t i = 0; i < c.node.outputs.size(); ++i) {
    const Fact result = exported(c, c.fact(*body.outputs[i + 1].value), outer_symbols);
    if (i >= carried) {
      c.out(i) = stacked(result, trips, 0);
    } else if (result.container == ir::Container::Sequence) {
      c.out(i) = {.type = result.type, .container = result.container};
      const ir::Node* start = c.node.input(i + 2)->producer;
      if (start != nullptr && start->op == Op::SequenceEmpty) c.out(i).shape = result.shape;
    } else {
      c.out(i) = inputs[i + 2];
      if (!c.out(i).shape) continue;
      for (Expr& dim : *c.out(i).shape) {
        if (dim.newest_symbol() >= outer_symbols) dim = c.forget(dim, trips.tags() & tag::kData);
      }
    }
  }
}

void infer_scan(Inference& c) {
  const ir::Graph& body = c.node.body("body");
  const auto scanned = static_cast<size_t>(c.node.integer("num_scan_inputs"));
  if (scanned == 0 || scanned > c.node.inputs.size() || body.outputs.size() < c.node.outputs.size())
    decline("the body does not fit the Scan");
  const size_t carried = c.node.inputs.size() - scanned;
  if (body.outputs.size() < carried) decline("the body does not fit the Scan");
  const auto axis_of = [&](std::string_view attribute, size_t i) {
    const std::vector<int64_t> axes = c.node.integers(attribute);
    return i < axes.size() ? axes[i] : 0;
  };
  std::vector<Fact> inputs;
  Expr steps = c.unknown();
  for (size_t i = 0; i < c.node.inputs.size(); ++i) {
    Fact& input = inputs.emplace_back(Fact{.type = c.in(i).type, .shape = c.in(i).shape});
    if (i < carried || !input.shape) continue;
    const int axis = Inference::axis_in(input.rank(), axis_of("scan_input_axes", i - carried));
    steps = (*input.shape)[axis];
    input.shape->erase(input.shape->begin() + axis);
  }
  const int outer_symbols = c.symbol_count();
  settle(c, body, inputs, 0, 0, carried);
  for (size_t i = 0; i < c.node.outputs.size(); ++i) {
    const Fact result = exported(c, i < carried ? inputs[i] : c.fact(*body.outputs[i].value), outer_symbols);
    c.out(i) = i < carried ? result : stacked(result, steps, axis_of("scan_output_axes", i - carried));
  }
}

}  // namespace

bool infer_control_flow(Inference& c) {
  switch (c.node.op) {
    case Op::If: infer_if(c); break;
    case Op::Loop: infer_loop(c); break;
    case Op::Scan: infer_scan(c); break;
    default: return false;
  }
  return true;
}

}  // namespace trtmend::analysis
