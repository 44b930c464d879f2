#include "forms/bounding/step.h"

#include <algorithm>

#include "analysis/shape_tensors.h"
#include "forms/core/indices.h"
#include "support/text.h"

namespace trtmend::forms {
namespace {

bool needs_rule(const Step& s) {
  using enum Op;
  constexpr Op kCounting[] = {NonZero, Compress, Unique, NonMaxSuppression, If, Loop, Scan};
  constexpr Op kFallible[] = {Gather, GatherElements, GatherND, Scatter, ScatterElements, ScatterND, Div,
                              Mod,    SequenceAt};
  if (std::ranges::count(kCounting, s.node.op) != 0) return true;
  if (s.padder.is_speculative && std::ranges::count(kFallible, s.node.op) != 0) return true;
  for (int i = 0; i < std::ssize(s.node.inputs); ++i) {
    if (!s.in[i]) continue;
    if (s.in[i].is_padded()) return true;
    const analysis::Fact& fact = s.in[i].data().fact();
    if (!analysis::is_shape_input(s.node, i) || fact.level != analysis::Level::Data) continue;
    if (!fact.exprs() || s.sizes.varies(*fact.exprs())) return true;
  }
  return false;
}

/// A size that is picked out of a padded tensor's shape must not stay tied to the others, which are data now.
Val untied(Builder& b, Val x) {
  const analysis::Fact& fact = x.fact();
  const bool is_of_inputs = (fact.content_tags() & ~analysis::tag::kInputDim) == 0;
  return fact.exprs() && is_of_inputs ? b.emit(fact) : x;
}

}  // namespace

Padded Padder::operator[](ir::Value* value) {
  if (value == nullptr) return {};
  const auto found = values_.find(value);
  return found != values_.end() ? found->second : Padded(sizes, b(value));
}

void Padder::run(const ir::Node& node) {
  // A Loop's rule also gives the ConcatFromSequence after it.
  if (node.output() != nullptr && values_.contains(node.output())) return;
  Step s(*this, node);
  if (!needs_rule(s)) {
    for (const Val output : b.again(b.inputs())) s.out.push_back(output ? Padded(sizes, output) : Padded());
  } else if (node.op == Op::If) {
    pad_if(s);
  } else if (node.op == Op::Loop) {
    pad_loop(s);
  } else if (!pad_layout(s) && !pad_indexing(s) && !pad_arithmetic(s)) {
    s.refuse();
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (!node.output_is_used(i) || (i < s.out.size() && !s.out[i])) continue;
    if (i >= s.out.size()) s.refuse();
    Padded& result = s.out[i];
    has_padded |= result.is_padded();
    if (result.is_held() && result.data().fact().shape) {
      if (sizes.varies(result.data().shape())) s.refuse();
      if (result.is_padded()) check_room_for(b, sym::product(result.data().shape()));
      if (!result.is_padded()) result = Padded(sizes, untied(b, result.data()));
    }
    bind(*node.output(i), result);
  }
}

void Padder::run(const ir::Graph& body, const std::set<const ir::Node*>& left_out) {
  for (const ir::Value* initializer : body.initializers)
    bind(*initializer, Padded(sizes, b.constant(*initializer->initializer)));
  for (const ir::Node* node : body.nodes) {
    if (!left_out.contains(node)) run(*node);
  }
}

Step::Step(Padder& owner, const ir::Node& subject)
    : padder(owner), b(owner.b), sizes(owner.sizes), node(subject) {
  constexpr size_t kMostOptionalInputs = 8;
  Vals held;
  for (ir::Value* input : node.inputs) {
    const Padded& operand = in.emplace_back(padder[input]);
    held.push_back(operand.is_held() ? operand.data() : Val{});
  }
  in.resize(std::max(in.size(), kMostOptionalInputs));
  b.focus(twin(held));
}

ir::Node& Step::twin(const Vals& inputs) const {
  ir::Node& copy = b.model().new_node(node.op);
  copy.op_type = node.op_type;
  copy.domain = node.domain;
  copy.name = node.name;
  copy.graph = node.graph;
  copy.derived_from = &node.original();
  copy.attributes = node.attributes;
  for (size_t i = 0; i < inputs.size(); ++i) copy.set_input(i, inputs[i].value_or_null());
  for (const ir::Value* output : node.outputs)
    copy.outputs.push_back(output != nullptr ? &b.model().new_value(output->name, node.graph) : nullptr);
  return copy;
}

Shape Step::exprs(size_t input) const {
  if (in[input].is_padded()) refuse();
  if (auto known = in[input].data().fact().exprs()) return std::move(*known);
  const Ints values = in[input].data().ints();
  return {values.begin(), values.end()};
}

Expr Step::expr(size_t input) const {
  const Shape elements = exprs(input);
  if (elements.size() != 1) refuse();
  return elements.front();
}

void Step::focus() {
  Vals held;
  for (const Padded& operand : in) held.push_back(operand.data());
  while (!held.empty() && !held.back()) held.pop_back();
  b.focus(twin(held));
}

std::vector<std::optional<Expr>> Step::predicted(size_t output) const {
  Vals stand_ins;
  for (const Padded& operand : in) {
    stand_ins.push_back(operand.is_padded() ? b(&b.model().new_value()) : operand.data());
    if (operand.is_padded())
      b.open_facts().declare(*stand_ins.back().value(), {.type = operand.type(), .shape = operand.size()});
  }
  while (!stand_ins.empty() && !stand_ins.back()) stand_ins.pop_back();
  const int known_symbols = b.facts().scope().symbol_count();
  const ir::Node& copy = twin(stand_ins);
  b.open_facts().extend(copy);
  std::vector<std::optional<Expr>> size;
  for (const Expr each : b(copy.output(output)).shape())
    size.push_back(each.newest_symbol() < known_symbols ? std::optional(each) : std::nullopt);
  return size;
}

void Step::again() {
  focus();
  for (const Val result : b.again(b.inputs())) {
    if (!result) {
      out.emplace_back();
      continue;
    }
    Shape size = result.shape();
    const auto true_size = predicted(out.size());
    if (true_size.size() != size.size()) refuse();
    for (size_t axis = 0; axis < size.size(); ++axis) {
      if (!true_size[axis]) refuse();
      if (sizes.varies(*true_size[axis])) size[axis] = *true_size[axis];
    }
    out.emplace_back(sizes, result, std::move(size));
  }
}

void Step::demand_padding_within(const Ints& axes) const {
  for (int axis = 0; axis < in[0].rank(); ++axis) {
    if (in[0].varies(axis) && std::ranges::count(axes, axis) == 0) refuse();
  }
  if (std::any_of(in.begin() + 1, in.end(), [](const Padded& operand) { return operand.is_padded(); }))
    refuse();
}

void Step::refuse() const {
  decline("a size that depends on data reaches the {} {}, which trtmend cannot run on padding", node.op_type,
          code(node.original().label()));
}

Val extreme_of(Builder& b, Type type, bool is_lowest) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (ir::is_float(type)) return b.scalar(type, is_lowest ? -kInfinity : kInfinity);
  return b.constant(type, {}, std::array{is_lowest ? ir::range(type).lowest : ir::range(type).highest});
}

}  // namespace trtmend::forms
