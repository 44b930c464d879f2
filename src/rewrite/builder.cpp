// Making nodes, bodies and constants, and recording what the patch replaces.

#include "rewrite/builder.h"

#include <algorithm>
#include <utility>

#include "ir/clone.h"
#include "support/text.h"

namespace trtmend::rewrite {

using ir::Op;
using ir::Type;

Builder::Builder(ir::Model& model, analysis::Facts& facts, ir::Node* anchor, std::string_view rule)
    : model_(model),
      facts_(facts),
      anchor_(anchor),
      rule_(rule),
      patch_{.anchor = anchor},
      graph_(anchor != nullptr ? anchor->graph : &model.graph) {}

Vals Builder::inputs() {
  Vals all;
  for (ir::Value* value : anchor_->inputs) all.emplace_back(*this, value);
  return all;
}

Vals Builder::multi(Op kind, size_t output_count, const Vals& inputs, const Attrs& attributes) {
  ir::Node& node = model_.new_node(kind);
  for (size_t i = 0; i < inputs.size(); ++i) node.set_input(i, inputs[i].value_or_null());
  for (int i = 0; i < ir::min_inputs(kind); ++i) {
    if (node.input(i) == nullptr) decline("an input of {} is missing", ir::name(kind));
  }
  node.attributes.assign(attributes.begin(), attributes.end());
  return add(node, output_count);
}

Vals Builder::again(const Vals& inputs, const Attrs& changes, const std::vector<std::string_view>& erased) {
  ir::Node& node = ir::Cloner(model_).clone(*anchor_, *graph_);
  node.inputs.clear();
  for (size_t i = 0; i < inputs.size(); ++i) node.set_input(i, inputs[i].value_or_null());
  for (const Attr& change : changes) node.set(change.name, change.value);
  for (const std::string_view name : erased) node.erase(name);
  for (ir::Value* output : node.outputs) {
    if (output != nullptr) output->declared = nullptr;
  }
  return add(node, 0);
}

Vals Builder::add(ir::Node& node, size_t output_count) {
  while (node.outputs.size() < output_count) node.outputs.emplace_back(&model_.new_value())->producer = &node;
  adopt(std::array{&node});
  Vals outputs;
  for (ir::Value* output : node.outputs) outputs.emplace_back(*this, output);
  return outputs;
}

void Builder::adopt(std::span<ir::Node* const> nodes) {
  const auto stamp = [&](ir::Node& node) {
    node.made_by = rule_;
    node.source = {};
    if (node.derived_from == nullptr && anchor_ != nullptr) node.derived_from = &anchor_->original();
  };
  for (ir::Node* node : nodes) {
    node->graph = graph_;
    stamp(*node);
    for (const ir::Graph* body : node->bodies()) ir::walk(*body, stamp);
    for (ir::Value* output : node->outputs) {
      if (output != nullptr) output->graph = graph_;
    }
    nodes_->push_back(node);
    facts_.extend(*node);
  }
}

Vals Builder::inline_graph(const ir::Graph& body, const Vals& inputs) {
  if (inputs.size() != body.inputs.size()) decline("a body has the wrong number of inputs");
  ir::Cloner cloner(model_);
  cloner.free_initializers(body);
  for (size_t i = 0; i < inputs.size(); ++i) cloner.map(*body.inputs[i].value, *inputs[i].value());
  for (const ir::Node* node : body.nodes) add(cloner.clone(*node, *graph_), 0);
  Vals outputs;
  for (const ir::Port& output : body.outputs) outputs.emplace_back(*this, cloner(output.value));
  return outputs;
}

Val Builder::constant(Type type, Ints dims, std::span<const int64_t> values) {
  return constant(model_.new_tensor(type, std::move(dims), ir::encode(type, values)));
}

Val Builder::constant(Type type, Ints dims, std::span<const double> values) {
  return constant(model_.new_tensor(type, std::move(dims), ir::encode(type, values)));
}

Val Builder::scalar(Type type, double value) { return constant(type, {}, std::array{value}); }

Val Builder::fold(Val value) {
  const analysis::Fact& fact = value.fact();
  if (fact.level == analysis::Level::Weights && value.value()->constant() != nullptr) return value;
  if (fact.level > analysis::Level::Constant) decline("it changes with the model's inputs");
  if (fact.container != ir::Container::Tensor) decline("it is not a tensor");
  if (fact.contents && fact.content_tags() == 0) return emit(fact);
  // Protobuf's limit, and far more than any sensible constant.
  constexpr int64_t kMostElements = int64_t{1} << 29;
  if (fact.static_size() > kMostElements) decline("the constant would have {} elements", *fact.static_size());
  const Val copy = op(Op::Identity, {value});
  patch_.folds.push_back(copy.value());
  return copy;
}

Val Builder::body_input(ir::Graph& body, analysis::Fact fact) {
  ir::Value& value = model_.new_value({}, &body);
  value.declared = &model_.keep(fact.declaration());
  body.inputs.push_back({&value, value.declared});
  facts_.declare(value, std::move(fact));
  return {*this, &value};
}

ir::Graph& Builder::build_body(ir::Node& owner, const std::function<Vals(ir::Graph&)>& write) {
  ir::Graph& body = model_.new_graph();
  body.owner = &owner;
  owner.graph = std::exchange(graph_, &body);
  std::vector<ir::Node*>* outer_nodes = std::exchange(nodes_, &body.nodes);
  const Emitted outer_emitted = emitted_;
  for (const Val result : write(body)) {
    // Runtimes want each output to come from a node of the body's own.
    ir::Value* output = op(Op::Identity, {result}).value();
    body.outputs.push_back({output, &model_.keep(ir::Declaration{result.fact().container, result.type()})});
  }
  emitted_ = outer_emitted;
  nodes_ = outer_nodes;
  graph_ = owner.graph;
  return body;
}

Vals Builder::loop(Val trip_count, const Vals& initial, const std::function<Iteration(Val, const Vals&)>& write,
                   Val begins) {
  ir::Node& node = model_.new_node(Op::Loop);
  ir::Graph& body = build_body(node, [&](ir::Graph& graph) {
    const Val index = body_input(graph, {.type = Type::Int64, .shape = Shape{}});
    const Val condition = body_input(graph, {.type = Type::Bool, .shape = Shape{}});
    Vals carried;
    for (const Val value : initial)
      carried.push_back(body_input(
          graph, {.type = value.type(), .container = value.fact().container, .shape = value.fact().shape}));
    const Iteration next = write(index, carried);
    Vals outputs{next.go_on ? next.go_on : condition};
    outputs.insert(outputs.end(), next.carried.begin(), next.carried.end());
    outputs.insert(outputs.end(), next.scanned.begin(), next.scanned.end());
    return outputs;
  });
  // After no iteration at all, a scan output has only its declaration to take a shape from.
  for (ir::Port& scanned : std::span(body.outputs).subspan(1 + initial.size()))
    scanned.declared = &model_.keep(facts_[*scanned.value].declaration());
  node.inputs = {trip_count.value_or_null(), (begins ? begins : scalar(Type::Bool, 1)).value()};
  for (const Val value : initial) node.inputs.push_back(value.value());
  node.set("body", &body);
  return add(node, body.outputs.size() - 1);
}

Vals Builder::branch(Val condition, const std::function<Vals()>& then_body,
                     const std::function<Vals()>& else_body) {
  ir::Node& node = model_.new_node(Op::If);
  node.inputs = {condition.value()};
  node.set("then_branch", &build_body(node, [&](ir::Graph&) { return then_body(); }));
  node.set("else_branch", &build_body(node, [&](ir::Graph&) { return else_body(); }));
  return add(node, node.body("then_branch").outputs.size());
}

void Builder::replace(ir::Value* old_value, Val new_value) {
  const analysis::Fact& before = facts_[*old_value];
  const analysis::Fact& after = new_value.fact();
  bool fits = before.type == after.type || before.type == Type::Unknown || after.type == Type::Unknown;
  if (before.shape && after.shape) {
    fits &= std::ranges::equal(*before.shape, *after.shape,
                               [](Expr a, Expr b) { return !sym::proves_different(a, b); });
  }
  const bool may_differ =
      patch_.safety.has(ir::Liberty::Reconstruct) || patch_.safety.has(ir::Liberty::Interface);
  if (!fits && !may_differ)
    decline("the new form gives {} where {} is {}", to_string(after), code(old_value->name), to_string(before));
  if (old_value->producer == nullptr) decline("{} is not computed by a node", code(old_value->name));
  patch_.replacements.emplace_back(old_value, new_value.value());
}

void Builder::replace(const Vals& outputs) {
  for (size_t i = 0; i < anchor_->outputs.size(); ++i) {
    if (!anchor_->output_is_used(i)) continue;
    if (i >= outputs.size() || !outputs[i]) decline("its output {} is used", i);
    replace(anchor_->output(i), outputs[i]);
  }
}

void Builder::set_input(ir::Node& node, int index, Val value) {
  edit(node, [index, input = value.value_or_null()](ir::Node& edited) { edited.set_input(index, input); });
}

}  // namespace trtmend::rewrite
