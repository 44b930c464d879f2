// The table of facts, and the pass that fills it.

#include "analysis/facts.h"

#include <algorithm>

#include "analysis/inference.h"
#include "onnx/library.h"
#include "sym/evaluate.h"

namespace trtmend::analysis {
namespace {

/// Shapes have this many elements; longer integer tensors are data.
constexpr int64_t kMostOpaqueElements = 8;
constexpr int kMostRank = 64;

Level level_of(unsigned tags) {
  if ((tags & (tag::kData | tag::kInputValue | tag::kIteration)) != 0) return Level::Data;
  return tags == 0 ? Level::Constant : Level::Shapes;
}

/// The few importers that hand their input on as it is.
bool passes_weights_on(const ir::Node& node, const Facts& facts) {
  switch (node.op) {
    case ir::Op::Constant: return true;
    case ir::Op::Dropout: return node.outputs.size() == 1 && facts[*node.input(0)].level == Level::Weights;
    default: return false;
  }
}

Level level_of_results(const ir::Node& node, const Facts& facts) {
  if (passes_weights_on(node, facts)) return Level::Weights;
  if (ir::is_random(node.op) || node.op == ir::Op::Other) return Level::Data;
  if (node.op == ir::Op::Shape || node.op == ir::Op::Size) {
    const Fact& input = facts[*node.input(0)];
    // A shape that is unknown, as past a plugin, is not taken to depend on data.
    return input.shape ? level_of(input.shape_tags()) : std::clamp(input.level, Level::Constant, Level::Shapes);
  }
  Level level = Level::Constant;
  for (const ir::Value* input : node.inputs) {
    if (input != nullptr) level = std::max(level, facts[*input].level);
  }
  return node.op == ir::Op::If || node.op == ir::Op::Loop || node.op == ir::Op::Scan ? Level::Data : level;
}

}  // namespace

bool Requirement::holds(int64_t value_of_a, int64_t value_of_b) const {
  switch (kind) {
    case Kind::Equal: return value_of_a == value_of_b;
    case Kind::Broadcast: return value_of_a == value_of_b || value_of_a == 1 || value_of_b == 1;
    case Kind::AtLeast: return value_of_a >= value_of_b;
    case Kind::Divisible: return value_of_b > 0 && value_of_a % value_of_b == 0;
  }
  return true;
}

bool Requirement::is_refuted() const {
  if (a.is_constant() && b.is_constant()) return !holds(a.offset(), b.offset());
  try {
    switch (kind) {
      case Kind::Equal: return sym::proves_different(a, b);
      case Kind::Broadcast:
        return sym::proves_different(a, b) && sym::proves_different(a, 1) && sym::proves_different(b, 1);
      case Kind::AtLeast: return sym::proves_less(a, b);
      case Kind::Divisible: return b.is_constant() && sym::proves_different(sym::mod(a, b), 0);
    }
  } catch (const Declined&) {
  }
  return false;
}

Facts::Facts(ir::Model& model, Premises premises)
    : model_(model), premises_(std::move(premises)), by_value_id_(model.value_count()) {
  declare_inputs();
  infer(model.graph);
  is_extending_ = true;
}

const Fact& Facts::operator[](const ir::Value& value) const { return slot(value); }

Fact& Facts::slot(const ir::Value& value) const {
  if (value.id >= std::ssize(by_value_id_)) by_value_id_.resize(value.id + 1);
  Fact*& fact = by_value_id_[value.id];
  if (fact == nullptr)
    fact = &facts_.emplace_back(value.initializer != nullptr ? fact_of(*value.initializer) : Fact{});
  return *fact;
}

Expr Facts::new_symbol(std::string name, sym::Interval range, unsigned tags, SymbolSource source) {
  sources_.push_back(source);
  return scope_.symbol(std::move(name), range, tags);
}

std::optional<int64_t> Facts::in_profile(int symbol, Point point) const {
  if (symbol >= input_symbol_count() || !profile_points_[symbol]) return std::nullopt;
  return (*profile_points_[symbol])[point];
}

sym::Interval Facts::bounds_in_profile(Expr e) const {
  if (e.is_constant()) return sym::Interval::exactly(e.offset());
  std::vector<sym::Interval> ranges(e.newest_symbol() + 1);
  for (const int symbol : sym::symbols_of(e)) {
    sym::Interval& range = ranges[symbol] = scope_.range(symbol);
    if (const auto lowest = in_profile(symbol, kMin)) range = {*lowest, *in_profile(symbol, kMax)};
    if (const auto& upper = sources_[symbol].upper) range.hi = std::min(range.hi, bounds_in_profile(*upper).hi);
  }
  return sym::bounds_within(e, ranges);
}

ir::Graph* Facts::decided_branch(const ir::Node& if_node) const {
  const auto condition = slot(*if_node.input(0)).scalar();
  const auto* branch =
      condition ? if_node.get<ir::Graph*>(*condition != 0 ? "then_branch" : "else_branch") : nullptr;
  return branch != nullptr ? *branch : nullptr;
}

bool Facts::is_parsed(const ir::Node& node) const {
  for (const ir::Graph* graph = node.graph; graph->owner != nullptr; graph = graph->parent()) {
    const ir::Node& owner = *graph->owner;
    if (owner.op != ir::Op::If || slot(*owner.input(0)).level != Level::Weights) continue;
    if (const ir::Graph* taken = decided_branch(owner); taken != nullptr && taken != graph) return false;
  }
  return true;
}

std::vector<ir::Declaration> Facts::input_declarations(const ir::Node& node) const {
  std::vector<ir::Declaration> declarations;
  for (const ir::Value* input : node.inputs)
    declarations.push_back(input != nullptr ? slot(*input).declaration() : ir::Declaration{});
  return declarations;
}

std::optional<std::string> Facts::why_invalid(const ir::Node& node, int opset) const {
  return onnx::why_invalid(model_, node, input_declarations(node), opset);
}

void Facts::extend(const ir::Node& node) { infer(node); }

void Facts::declare(ir::Value& value, Fact fact) {
  slot(value) = std::move(fact);
  complete(value, tag::kIteration);
}

void Facts::infer(const ir::Graph& graph) {
  for (const ir::Node* node : graph.nodes) infer(*node);
}

void Facts::infer(const ir::Node& node) {
  const Level level = level_of_results(node, *this);
  for (const ir::Value* output : node.outputs) {
    if (output != nullptr) slot(*output) = Fact{.level = level};
  }
  Inference(*this, node).run();
  for (ir::Value* output : node.outputs) {
    if (output == nullptr) continue;
    Fact& fact = slot(*output);
    if (fact.rank() > kMostRank) fact.shape.reset();
    if (fact.contents) {
      const auto size = fact.static_size();
      if (size != std::ssize(*fact.contents) || !tracks_contents(fact.type, *size)) fact.contents.reset();
    }
    const unsigned tags = fact.content_tags();
    if (fact.contents && fact.level != Level::Weights && (tags & tag::kUnresolved) == 0)
      fact.level = level_of(tags);
    complete(*output, fact.level == Level::Data ? tag::kData : tag::kUnresolved);
  }
}

void Facts::complete(ir::Value& value, unsigned tags) {
  Fact& fact = slot(value);
  if (!fact.shape || fact.container != ir::Container::Tensor) return;
  for (int axis = 0; axis < fact.rank(); ++axis) {
    const sym::Atom* atom = (*fact.shape)[axis].atom();
    if (atom == nullptr || atom->kind != sym::Atom::Kind::Symbol || sources_[atom->symbol].value != nullptr)
      continue;
    sources_[atom->symbol].value = &value;
    sources_[atom->symbol].index = axis;
  }
  const bool is_index = fact.type == ir::Type::Int64 || fact.type == ir::Type::Int32;
  if (fact.contents || !is_index || fact.rank() > 1) return;
  if (const auto size = fact.static_size(); size && *size <= kMostOpaqueElements) {
    fact.contents.emplace();
    for (int i = 0; i < *size; ++i) {
      std::string name = fact.rank() == 0 ? std::string(value.name) : fmt::format("{}[{}]", value.name, i);
      fact.contents->emplace_back(new_symbol(std::move(name), {}, tags, {&value, i, true}));
    }
  }
}

}  // namespace trtmend::analysis
