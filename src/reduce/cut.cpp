#include "reduce/cut.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "reduce/weights.h"
#include "support/error.h"
#include "sym/evaluate.h"

namespace trtmend::reduce {
namespace {

using analysis::Fact;
using analysis::kPoints;
using analysis::Point;
using ir::Op;

/// Values for every symbol at one point of the profile. A size that the inputs do not fix gets its bound,
/// within reason.
sym::Assignment all_sizes_at(Point point, const analysis::Facts& facts, bool narrowed) {
  constexpr int64_t kAnySize = 8;
  constexpr int64_t kLargestGuess = 10'000;
  sym::Assignment sizes(facts.scope().symbol_count());
  for (int symbol = 0; symbol < std::ssize(sizes); ++symbol) {
    const analysis::SymbolSource& source = facts.source(symbol);
    if (symbol < facts.input_symbol_count()) {
      sizes[symbol] = facts.in_profile(symbol, point).value_or(1);
      if (narrowed)
        sizes[symbol] = std::min(
            *sizes[symbol], 2 * std::max<int64_t>(facts.in_profile(symbol, analysis::kMin).value_or(1), 1));
    } else {
      const auto bound = source.upper ? sym::evaluate(*source.upper, sizes) : std::nullopt;
      sizes[symbol] = source.is_element ? 1 : std::min(bound.value_or(kAnySize), kLargestGuess);
    }
  }
  return sizes;
}

class Cutter {
 public:
  Cutter(const Cut& cut, ir::Model& model, const analysis::Facts& facts)
      : cut_(cut), model_(model), facts_(facts), main_(model.new_graph()) {
    for (const Point point : kPoints) sizes_[point] = all_sizes_at(point, facts, cut.narrows_profile);
  }

  Candidate run() {
    copy_nodes(model_.graph, main_);
    for (const auto& [original, copy] : made_) {
      const bool is_end =
          copy->graph == &main_ && !read_.contains(copy) && (original->is_used() || !is_spare(*original));
      const bool stays_output = original->is_output && original->graph == &model_.graph;
      if (is_end || stays_output) add_output(*original, *copy);
    }
    if (main_.outputs.empty()) decline("nothing is left");
    std::unordered_set<const ir::Value*> live;
    drop_unused(main_, live);
    for (const ir::Port& input : main_.inputs) {
      if (!live.contains(input.value)) profile_.inputs.erase(std::string(input.value->name));
    }
    std::erase_if(main_.inputs, [&](const ir::Port& input) { return !live.contains(input.value); });
    // TensorRT takes no network without an input, so such a model would fail in another way.
    if (main_.inputs.empty() && !model_.inputs().empty()) decline("no input is left");
    return {&main_, std::move(profile_)};
  }

 private:
  static bool is_spare(const ir::Value& value) { return value.producer->output() != &value; }

  void copy_nodes(const ir::Graph& from, ir::Graph& into) {
    for (const ir::Node* node : from.nodes) {
      if (cut_.removed.contains(node) || node->op == Op::Constant) continue;
      if (cut_.bypassed.contains(node)) {
        copies_[node->output()] = stand_in(node->input(0));
      } else if (const auto body = cut_.unwrapped.find(node); body != cut_.unwrapped.end()) {
        unwrap(*node, *body->second, into);
      } else {
        into.nodes.push_back(&copy_node(*node, into));
      }
    }
  }

  /// A body's inputs are left to become the model's.
  void unwrap(const ir::Node& owner, const ir::Graph& body, ir::Graph& into) {
    copy_nodes(body, into);
    for (size_t i = 0; owner.op == Op::If && i < std::min(owner.outputs.size(), body.outputs.size()); ++i) {
      // What only the model gives out becomes an output as any loose end does.
      if (owner.output_is_used(i) && (!owner.output(i)->uses.empty() || owner.graph != &model_.graph))
        copies_[owner.output(i)] = stand_in(body.outputs[i].value);
    }
  }

  ir::Node& copy_node(const ir::Node& node, ir::Graph& into) {
    ir::Node& copy = model_.new_node(node.op);
    copy.op_type = node.op_type;
    copy.domain = node.domain;
    copy.name = model_.keep(node.label());
    copy.graph = &into;
    copy.derived_from = &node;
    copy.attributes = node.attributes;
    for (ir::Value* input : node.inputs) copy.inputs.push_back(read(input));
    for (ir::Attribute& attribute : copy.attributes) {
      if (auto* body = std::get_if<ir::Graph*>(&attribute.value)) *body = &copy_body(**body, copy);
    }
    for (const ir::Value* output : node.outputs) {
      copy.outputs.push_back(output != nullptr ? &model_.new_value(output->name, &into) : nullptr);
      if (output == nullptr) continue;
      copy.outputs.back()->producer = &copy;
      copies_[output] = copy.outputs.back();
      made_.emplace_back(output, copy.outputs.back());
    }
    return copy;
  }

  ir::Graph& copy_body(const ir::Graph& body, ir::Node& owner) {
    ir::Graph& copy = model_.new_graph();
    copy.owner = &owner;
    const auto type_alone = [&](const ir::Port& port) {
      return &model_.keep(ir::Declaration{port.declared->container, port.declared->type});
    };
    for (const ir::Port& input : body.inputs) {
      copies_[input.value] = &model_.new_value(input.value->name, &copy);
      copy.inputs.push_back({copies_[input.value], cut_.resized.empty() ? input.declared : type_alone(input)});
    }
    copy_nodes(body, copy);
    for (const ir::Port& output : body.outputs) {
      ir::Value* result = read(output.value);
      if (result->graph != &copy) {  // A body's result must be its own.
        ir::Node& identity = *copy.nodes.emplace_back(&model_.new_node(Op::Identity));
        identity.graph = &copy;
        identity.inputs = {result};
        identity.outputs = {result = &model_.new_value(output.value->name, &copy)};
        result->producer = &identity;
      }
      copy.outputs.push_back({result, type_alone(output)});
    }
    return copy;
  }

  ir::Value* read(ir::Value* original) {
    ir::Value* copy = stand_in(original);
    read_.insert(copy);
    return copy;
  }

  ir::Value* stand_in(ir::Value* original) {
    if (original == nullptr) return nullptr;
    ir::Value*& copy = copies_[original];
    if (copy != nullptr) return copy;
    const Fact& fact = facts_[*original];
    const ir::Tensor* tensor = original->constant();
    if (const auto values = tensor == nullptr ? fact.reals() : std::nullopt) {
      tensor = &model_.new_tensor(
          fact.type, *fact.static_shape(),
          fact.ints() ? ir::encode(fact.type, *fact.ints()) : ir::encode(fact.type, *values));
    }
    copy =
        tensor != nullptr ? &model_.new_constant(shrunk(*tensor, original->name)) : &new_input(*original, fact);
    if (tensor != nullptr) copy->name = original->name;
    return copy;
  }

  int64_t resized(int64_t size) const {
    const auto found = cut_.resized.find(size);
    return found != cut_.resized.end() ? found->second : size;
  }

  const ir::Tensor& shrunk(const ir::Tensor& tensor, std::string_view name) {
    ir::Tensor result = tensor;
    for (int64_t& dim : result.dims) dim = resized(dim);
    const bool is_weights = reduce::is_weights(tensor);
    if (cut_.resized.empty() && !(cut_.replaces_weights && is_weights)) return tensor;
    std::vector<double> values = tensor.doubles();
    if (tensor.type == ir::Type::Int64 && !is_weights) {
      std::vector<int64_t> sizes = tensor.ints();
      for (int64_t& size : sizes) size = resized(size);
      sizes.resize(result.size());
      return model_.new_tensor(tensor.type, result.dims, ir::encode(tensor.type, sizes));
    }
    values.resize(result.size());
    if (cut_.replaces_weights && is_weights) values = made_up_in_place_of(values, tensor.type, name);
    return model_.new_tensor(tensor.type, result.dims, ir::encode(tensor.type, values));
  }

  /// Sizes that are one expression get one name, so that they stay equal.
  ir::Declaration declaration_of(const Fact& fact) {
    ir::Declaration declared = fact.declaration();
    for (int axis = 0; axis < fact.rank(); ++axis) {
      ir::DeclaredDim& dim = (*declared.shape)[axis];
      if (dim.size) dim.size = resized(*dim.size);
      if (dim.size) continue;
      const auto name = dim_names_.try_emplace(to_string((*fact.shape)[axis]), dim_names_.size()).first;
      dim.name = model_.keep(fmt::format("size{}", name->second));
    }
    return declared;
  }

  ir::Value& new_input(const ir::Value& original, const Fact& fact) {
    if (!can_be_input(fact)) decline("the type or rank at the cut is unknown");
    // The name must survive a shape flag.
    std::string name(original.name);
    std::ranges::replace_if(
        name, [](char c) { return c == ',' || c == '\'' || c == '*'; }, '_');
    if (original.graph != &model_.graph || name != original.name) name += fmt::format(".{}", original.id);
    ir::Value& input = model_.new_value(model_.keep(name), &main_);
    input.name_is_fixed = true;
    main_.inputs.push_back({&input, &model_.keep(declaration_of(fact))});

    const auto elements = fact.rank() <= 1 ? fact.exprs() : std::nullopt;
    if (!elements && fact.static_shape()) return input;
    analysis::Profile::Entry& entry = profile_.inputs[name] = {.holds_values = elements.has_value()};
    for (const Point point : kPoints) {
      auto numbers = sym::evaluate(elements ? *elements : *fact.shape, sizes_[point]);
      if (!numbers) decline("a size at the cut cannot be computed");
      for (int axis = 0; !elements && axis < fact.rank(); ++axis) {
        if ((*fact.shape)[axis].is_constant()) (*numbers)[axis] = resized((*numbers)[axis]);
      }
      // A size such as padding need not grow with the inputs, but a profile must.
      if (point != analysis::kMin)
        std::ranges::transform(*numbers, entry.points[point - 1], numbers->begin(), std::ranges::max);
      entry.points[point] = std::move(*numbers);
    }
    return input;
  }

  void add_output(const ir::Value& original, ir::Value& copy) {
    const Fact& fact = facts_[original];
    if (fact.container != ir::Container::Tensor || fact.type == ir::Type::Unknown)
      decline("a result cannot be an output");
    ir::Declaration declared{.type = fact.type};
    if (fact.shape) declared.shape.emplace(fact.rank());
    main_.outputs.push_back({&copy, &model_.keep(std::move(declared))});
  }

  static void drop_unused(ir::Graph& graph, std::unordered_set<const ir::Value*>& live) {
    for (const ir::Port& output : graph.outputs) live.insert(output.value);
    std::vector<ir::Node*> kept;
    for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
      if (std::ranges::none_of((*node)->outputs, [&](const ir::Value* value) {
            return value != nullptr && live.contains(value);
          }))
        continue;
      kept.push_back(*node);
      live.insert((*node)->inputs.begin(), (*node)->inputs.end());
      for (ir::Graph* body : (*node)->bodies()) drop_unused(*body, live);
    }
    graph.nodes.assign(kept.rbegin(), kept.rend());
  }

  const Cut& cut_;
  ir::Model& model_;
  const analysis::Facts& facts_;
  ir::Graph& main_;
  std::array<sym::Assignment, 3> sizes_;
  analysis::Profile profile_;
  std::unordered_map<const ir::Value*, ir::Value*> copies_;
  std::vector<std::pair<const ir::Value*, ir::Value*>> made_;  // Results of copied nodes, in order.
  std::unordered_set<const ir::Value*> read_;
  std::map<std::string, size_t> dim_names_;
};

}  // namespace

bool can_be_input(const Fact& fact) {
  return fact.container == ir::Container::Tensor && fact.type != ir::Type::Unknown && fact.shape.has_value();
}

Candidate apply(const Cut& cut, ir::Model& model, const analysis::Facts& facts) {
  return Cutter(cut, model, facts).run();
}

}  // namespace trtmend::reduce
