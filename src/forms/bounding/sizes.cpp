#include "forms/bounding/sizes.h"

#include <algorithm>

#include "ir/added_outputs.h"
#include "support/text.h"
#include "sym/scope.h"

namespace trtmend::forms {
namespace {

using Kind = sym::Atom::Kind;
constexpr unsigned kVarying = analysis::tag::kData | analysis::tag::kIteration;
/// Exporters write "no limit" as any huge number.
constexpr int64_t kHuge = 1'000'000'000;

Expr alone(const sym::Atom& atom) { return atom.scope->intern(0, {sym::Term{{&atom}, 1}}); }

std::optional<Expr> tighter(std::optional<Expr> a, std::optional<Expr> b, bool is_upper) {
  if (!a || !b) return a ? a : b;
  return is_upper ? sym::min(*a, *b) : sym::max(*a, *b);
}

/// Has the model's output `bound_exceeded` be true where the scalar `condition` is.
void report_excess(Val condition) {
  Builder& b = condition.builder();
  if (condition.value()->graph->owner != nullptr) decline("nothing in the graph limits a size inside a body");
  b.edit_model([flag = b.op(Op::Identity, {b.reshape(condition, {1})}).value()](ir::Model& model) {
    const auto earlier = std::ranges::find(model.graph.outputs, ir::kExcessOutput,
                                           [](const ir::Port& port) { return port.value->name; });
    if (earlier == model.graph.outputs.end())
      return ir::add_output(model, *flag, std::string(ir::kExcessOutput), Type::Bool);
    // The output keeps its name, and becomes the Or of both.
    ir::Value& before = model.new_value({}, &model.graph);
    ir::Value& output = *earlier->value;
    before.producer = output.producer;
    std::ranges::replace(before.producer->outputs, &output, &before);
    before.producer->edited = true;
    ir::Node& either = *model.graph.nodes.emplace_back(&model.new_node(Op::Or));
    either.graph = &model.graph;
    either.derived_from = flag->producer->derived_from;
    either.inputs = {&before, flag};
    either.outputs = {&output};
    output.producer = &either;
  });
}

}  // namespace

bool Sizes::varies(Expr size) const {
  if ((size.tags() & kVarying) == 0) return false;
  if (settled_.empty()) return true;
  const auto is_varying = [&](const sym::Atom* atom) {
    if (atom->kind == Kind::Symbol)
      return (atom->summary.tags & kVarying) != 0 && !settled_.contains(atom->symbol);
    return atom->kind == Kind::Truncate ? (atom->summary.tags & kVarying) != 0
                                        : varies(atom->a) || varies(atom->b);
  };
  return std::ranges::any_of(
      size.terms(), [&](const sym::Term& term) { return std::ranges::any_of(term.factors, is_varying); });
}

bool Sizes::varies(const Shape& shape) const {
  return std::ranges::any_of(shape, [&](Expr size) { return varies(size); });
}

std::optional<Expr> Sizes::bound(Expr size, bool is_upper) const {
  if (size.is_constant() && std::abs(size.offset() / 2) >= kHuge / 2) return std::nullopt;
  if (!varies(size)) return size;
  if (const auto known = limits_.find(key(size)); is_upper && known != limits_.end()) return known->second;
  const sym::Interval range = sym::bounds(size);
  const int64_t number = is_upper ? range.hi : range.lo;
  return tighter(size.atom() != nullptr ? bound_of_atom(*size.atom(), is_upper) : bound_of_sum(size, is_upper),
                 -kHuge < number && number < kHuge ? std::optional<Expr>(number) : std::nullopt, is_upper);
}

std::optional<Expr> Sizes::bound_of_sum(Expr size, bool is_upper) const {
  Expr total = size.offset();
  for (const sym::Term& term : size.terms()) {
    Expr product = term.coefficient;
    for (const sym::Atom* factor : term.factors) {
      const auto extreme = bound(alone(*factor), is_upper == (term.coefficient > 0));
      if (!extreme || (term.factors.size() > 1 && sym::lower_bound(alone(*factor)) < 0)) return std::nullopt;
      product = product * *extreme;
    }
    total = total + product;
  }
  return total;
}

std::optional<Expr> Sizes::bound_of_atom(const sym::Atom& atom, bool is_upper) const {
  if (atom.kind == Kind::Symbol) {
    const std::optional<Expr>& most = b.facts().source(atom.symbol).upper;
    return is_upper && most ? upper(*most) : std::nullopt;
  }
  if (atom.kind == Kind::Truncate) {
    const auto real = is_upper ? upper_of({0, atom.real}) : std::nullopt;
    return real ? std::optional(sym::truncate(*real)) : std::nullopt;
  }
  const auto left = bound(atom.a, is_upper);
  if (atom.kind == Kind::FloorDiv) {
    if (sym::lower_bound(atom.b) < 1 || (varies(atom.b) && sym::lower_bound(atom.a) < 0)) return std::nullopt;
    const auto divisor = bound(atom.b, !is_upper);
    return left && divisor ? std::optional(sym::floor_div(*left, *divisor)) : std::nullopt;
  }
  const auto right = bound(atom.b, is_upper);
  if ((atom.kind == Kind::Min) == is_upper) return tighter(left, right, is_upper);
  return left && right ? tighter(left, right, !is_upper) : std::nullopt;
}

std::optional<sym::Real> Sizes::upper_of(sym::Real real) const {
  using enum sym::RealOp;
  if (real.is_constant() || (real.node->summary.tags & kVarying) == 0) return real;
  const sym::RealNode& node = *real.node;
  if (node.op == FromInteger) {
    const auto most = upper(node.integer);
    return most ? std::optional(sym::from_integer(*most, node.precision)) : std::nullopt;
  }
  const auto is_positive = [](sym::Real x) { return x.is_constant() && x.constant > 0; };
  const bool grows = node.op == Mul                     ? is_positive(node.a) || is_positive(node.b)
                     : node.op == Div || node.op == Sub ? is_positive(node.b)
                                                        : true;
  const auto left = upper_of(node.a);
  const auto right = upper_of(node.b);
  if (node.op == Min && left.has_value() != right.has_value()) return left ? left : right;
  return grows && left && right ? std::optional(sym::apply(node.op, node.precision, *left, *right))
                                : std::nullopt;
}

Expr Sizes::capacity(Expr size) {
  if (const auto most = upper(size)) return sym::max(*most, varies(size) ? 1 : 0);
  const int64_t most = assumed_bound(b, suggestions_[key(size)]);
  exceeds_if(b.emit_scalar(size, Type::Int64) > static_cast<double>(most));
  limit(size, most);
  return most;
}

Expr Sizes::measured(Val length, std::optional<Expr> most) {
  const Val copy = b.op(Op::Identity, {b.cast(b.reshape(length, {1}), Type::Int64)});
  b.open_facts().declare(*copy.value(), {.type = Type::Int64, .shape = Shape{1}});
  const Expr size = sym::max(copy.fact().exprs()->front(), 0);
  if (most) limit(size, *most);
  return size;
}

int Sizes::varying_symbols_in(Expr size) const {
  if (!varies(size)) return 0;
  int count = 0;
  for (const sym::Term& term : size.terms()) {
    for (const sym::Atom* factor : term.factors) {
      const bool is_leaf = factor->kind == Kind::Symbol || factor->kind == Kind::Truncate;
      count +=
          is_leaf ? int{varies(alone(*factor))} : varying_symbols_in(factor->a) + varying_symbols_in(factor->b);
    }
  }
  return count;
}

Expr Sizes::plain(Expr size, std::optional<Expr> most) {
  constexpr int kLongest = 5;
  if (!varies(size)) return size;
  const std::optional<Expr> evident = upper(size);
  const std::optional<Expr> least = tighter(evident, most, true);
  // One with no bound yet must be a single atom, so that a bound assumed later holds wherever it stands.
  if (least == evident && (least || size.atom() != nullptr) && varying_symbols_in(size) <= kLongest)
    return size;
  const auto [named, is_new] = names_.try_emplace(key(size));
  if (is_new) named->second = measured(b.emit(Shape{size}), least);
  return named->second;
}

Val Sizes::leave_body() {
  Body body = std::move(bodies_.back());
  bodies_.pop_back();
  names_ = std::move(body.outer_names);
  return body.excess;
}

void Sizes::exceeds_if(Val condition) {
  if (bodies_.empty()) return report_excess(condition);
  Val& excess = bodies_.back().excess;
  excess = excess ? excess | condition : condition;
}

int64_t assumed_bound(Builder& b, int64_t suggested) {
  // Close to a minute of speech, in frames.
  constexpr int64_t kGenerous = 4096;
  const std::string node = b.anchor().original().label();
  const auto& given = b.facts().premises().bounds;
  const auto own = given.contains(node) ? given.find(node) : given.find("");
  const int64_t most = own != given.end() ? own->second : suggested > 0 ? suggested : kGenerous;
  b.needs(ir::Liberty::Bound);
  b.note(
      fmt::format("a size at {} is taken to be at most {}, which `--bound SIZE` sets; past that, the "
                  "new output `{}` is true and the others are not to be used",
                  code(node), most, ir::kExcessOutput));
  return most;
}

}  // namespace trtmend::forms
