// Builds the graph from its messages: resolves names, makes each op canonical, and inlines local functions.

#include "onnx/graph_reader.h"

#include <algorithm>
#include <unordered_map>

#include "onnx/attribute_reader.h"
#include "onnx/fields.h"
#include "onnx/local_functions.h"
#include "onnx/name_table.h"
#include "onnx/read.h"
#include "onnx/spelling.h"
#include "onnx/tensor_reader.h"
#include "onnx/wire.h"
#include "support/text.h"

namespace trtmend::onnx {
namespace {

using wire::Field;
using wire::Fields;

std::pair<std::string_view, int> read_opset(std::string_view message) {
  std::pair<std::string_view, int> opset;
  for (const Field& f : Fields(message)) {
    if (f.number == field::opset::Domain) opset.first = plain_domain(f.bytes);
    if (f.number == field::opset::Version)
      opset.second = static_cast<int>(std::clamp<int64_t>(f.integer, 0, 1 << 20));
  }
  return opset;
}

/// One use of a function's body.
struct Instance {
  const ir::Node& call;
  std::string_view function;
  std::string prefix;
};

/// Where the nodes being read are.
struct Scope {
  ir::Graph& graph;
  const Scope* parent;
  const Instance* instance;
  int opset;
  int depth;
  NameTable<ir::Value*> values;
};

class Reader {
 public:
  explicit Reader(ir::Model& model) : model_(model), tensors_(model) {}

  void read_model() {
    std::optional<std::string_view> graph;
    for (const Field& f : Fields(model_.source)) {
      if (f.number == field::model::IrVersion) model_.ir_version = f.integer;
      if (f.number == field::model::Producer) model_.producer = f.bytes;
      if (f.number == field::model::ProducerVersion) model_.producer_version = f.bytes;
      if (f.number == field::model::Graph && f.kind == wire::Kind::Bytes) graph = f.bytes;
      if (f.number == field::model::Opset) model_.other_opsets.insert(read_opset(f.bytes));
      if (f.number == field::model::Function) functions_.add(f.bytes);
    }
    if (!graph) fail("it holds no graph, so it is cut off or is not an ONNX model");
    if (model_.other_opsets.empty() && model_.ir_version >= 3) {
      fail("it names no opset, so it is probably cut off; copy or export it again");
    }
    const auto standard = model_.other_opsets.extract("");
    model_.opset = model_.file_opset = standard.empty() ? 0 : standard.mapped();
    read_graph(*graph, {model_.graph, nullptr, nullptr, model_.opset, 0});
    model_.relink();
  }

  /// Appends the function's nodes to `nodes`, and returns its results.
  std::vector<ir::Value*> instantiate(std::string_view function, const ir::Node& call, int depth,
                                      std::vector<ir::Node*>& nodes) {
    const Instance instance{call, function, call.original().label() + "/"};
    Scope scope{*call.graph, nullptr, &instance, model_.file_opset, depth + 1};
    std::vector<std::string_view> messages;
    std::vector<std::string_view> results;
    size_t input_count = 0;
    for (const Field& f : Fields(function)) {
      if (f.number == field::function::Input) scope.values[f.bytes] = call.input(input_count++);
      if (f.number == field::function::Output) results.push_back(f.bytes);
      if (f.number == field::function::Node) messages.push_back(f.bytes);
      if (f.number != field::function::Opset) continue;
      const auto [domain, version] = read_opset(f.bytes);
      if (domain.empty()) {
        scope.opset = version;
      } else {
        model_.other_opsets.emplace(domain, version);
      }
    }
    read_nodes(messages, scope, nodes);
    std::vector<ir::Value*> outputs;
    for (size_t i = 0; i < call.outputs.size(); ++i) {
      if (i >= results.size()) fail("{} takes more outputs than its function has", code(call.label()));
      outputs.push_back(call.output(i) != nullptr ? find(results[i], scope) : nullptr);
    }
    return outputs;
  }

 private:
  void read_graph(std::string_view message, Scope scope) {
    ir::Graph& graph = scope.graph;
    if (scope.instance == nullptr) graph.source = message;
    std::vector<std::string_view> nodes;
    for (const Field& f : Fields(message)) {
      switch (f.number) {
        case field::graph::Node: nodes.push_back(f.bytes); break;
        case field::graph::Input: graph.inputs.push_back({.source = f.bytes}); break;
        case field::graph::Output: graph.outputs.push_back({.source = f.bytes}); break;
        case field::graph::ValueInfo: graph.value_info.push_back({.source = f.bytes}); break;
        case field::graph::Initializer: {
          const auto [name, tensor] = tensors_.read(f.bytes);
          graph.initializers.emplace_back(&define(name, scope))->initializer = tensor;
          break;
        }
        case field::graph::SparseInitializer:
          define(tensors_.read(wire::find(f.bytes, field::sparse_tensor::Values)).name, scope).is_sparse = true;
          break;
        default: break;
      }
    }
    scope.values.reserve(scope.values.size() + nodes.size() + graph.inputs.size());
    read_ports(graph.inputs, scope, [&](std::string_view name) {
      const auto known = scope.values.find(name);
      return known != scope.values.end() && known->second->initializer != nullptr ? known->second
                                                                                  : &define(name, scope);
    });
    read_nodes(nodes, scope, graph.nodes);
    read_ports(graph.outputs, scope, [&](std::string_view name) {
      ir::Value* value = find(name, scope);
      if (value == nullptr) fail("a graph has an output without a name");
      return value;
    });
    read_ports(graph.value_info, scope, [&](std::string_view name) {
      const auto known = scope.values.find(name);
      return known != scope.values.end() ? known->second : nullptr;
    });
  }

  template <class Resolve>
  void read_ports(std::vector<ir::Port>& ports, const Scope& scope, Resolve resolve) {
    for (ir::Port& port : ports) {
      port.value = resolve(wire::find(port.source, field::value_info::Name));
      port.declared = &model_.keep(read_declaration(wire::find(port.source, field::value_info::Type)));
      if (port.value != nullptr && port.value->declared == nullptr) port.value->declared = port.declared;
      if (scope.instance != nullptr) port.source = {};
    }
  }

  /// Outputs first: a file need not list its nodes in order.
  void read_nodes(const std::vector<std::string_view>& messages, Scope& scope, std::vector<ir::Node*>& into) {
    if (scope.depth > kMaxNesting) {
      fail("its bodies and functions nest more than {} deep, or a function calls itself", kMaxNesting);
    }
    if (model_.node_count() + messages.size() > kMaxNodes) fail("it has more than {} nodes", kMaxNodes);
    std::vector<ir::Node*> nodes;
    nodes.reserve(messages.size());
    for (const std::string_view message : messages) {
      ir::Node& node = declare_node(message, scope);
      node.position = static_cast<int>(nodes.size());
      nodes.push_back(&node);
    }
    for (ir::Node* node : nodes) {
      for (const Field& f : Fields(node->source)) {
        if (f.number == field::node::Input) node->inputs.push_back(find(f.bytes, scope));
        if (f.number == field::node::Attribute) add_attribute(f.bytes, *node, scope);
      }
      if (const auto function = functions_.called_by(node->source)) {
        inline_call(*function, *node, scope, into);
      } else {
        make_canonical(model_, *node, scope.opset);
        check_arity(*node);
        into.push_back(node);
      }
    }
  }

  ir::Node& declare_node(std::string_view message, Scope& scope) {
    ir::Node& node = model_.new_node();
    node.source = message;
    node.graph = &scope.graph;
    for (const Field& f : Fields(message)) {
      if (f.number == field::node::Name) node.name = f.bytes;
      if (f.number == field::node::OpType) node.op_type = f.bytes;
      if (f.number == field::node::Domain) node.domain = plain_domain(f.bytes);
      if (f.number != field::node::Output) continue;
      node.outputs.push_back(f.bytes.empty() ? nullptr : &define(f.bytes, scope));
      if (!f.bytes.empty()) node.outputs.back()->producer = &node;
    }
    node.op = ir::find_op(node.domain, node.op_type);
    if (scope.instance != nullptr) {
      node.name =
          model_.keep(scope.instance->prefix + std::string(node.name.empty() ? node.op_type : node.name));
    }
    return node;
  }

  static void check_arity(const ir::Node& node) {
    // Optional inputs come last, but for these few.
    const bool may_skip = node.op == ir::Op::Loop || node.op == ir::Op::Scan || !node.domain.empty();
    for (int i = 0; i < ir::min_inputs(node.op); ++i) {
      if (node.input(i) == nullptr && !may_skip) {
        fail("the {} node {} lacks its input {}", node.op_type, code(node.label()), i);
      }
    }
    if (node.outputs.empty() && node.op != ir::Op::Other) fail("a {} node has no output", node.op_type);
  }

  void inline_call(std::string_view function, ir::Node& site, const Scope& scope,
                   std::vector<ir::Node*>& into) {
    if (functions_.inlined_size(function) > kMaxNodes)
      fail("its functions come to more than {} nodes", kMaxNodes);
    const size_t first = into.size();
    const std::vector<ir::Value*> results = instantiate(function, site, scope.depth, into);
    for (size_t i = 0; i < results.size(); ++i) {
      ir::Value* output = site.outputs[i];
      if (output == nullptr) continue;
      if (results[i] == nullptr)
        fail("the function behind {} does not compute its output {}", code(site.label()), i);
      bind_result(*results[i], *output, site, into, first);
    }
    if (scope.instance != nullptr) return;
    ir::Call& call = model_.calls.emplace_back(ir::Call{&site, static_cast<int>(into.size() - first)});
    for (ir::Node* node : std::span(into).subspan(first)) {
      node->call = &call;
      node->position = site.position;
    }
  }

  /// Makes the body compute the caller's own value.
  void bind_result(ir::Value& result, ir::Value& output, const ir::Node& site, std::vector<ir::Node*>& nodes,
                   size_t first) {
    const bool is_inner = result.producer != nullptr && result.producer->id > site.id &&
                          !result.name_is_fixed && std::ranges::count(result.producer->outputs, &result) == 1 &&
                          std::ranges::count(site.inputs, &result) == 0;
    if (!is_inner) {
      ir::Node& copy = *nodes.emplace_back(&model_.new_node(ir::Op::Identity));
      copy.graph = site.graph;
      copy.inputs = {result.producer != nullptr ? renamed(result) : &result};
      copy.outputs = {&output};
      output.producer = &copy;
      return;
    }
    std::ranges::replace(result.producer->outputs, &result, &output);
    output.producer = result.producer;
    renamed_[&result] = &output;
    const ir::Graph body{.nodes = {nodes.begin() + static_cast<ptrdiff_t>(first), nodes.end()}};
    ir::walk(body, [&](ir::Node& node) {
      std::ranges::replace(node.inputs, &result, &output);
      for (ir::Graph* inner : node.bodies()) {
        for (ir::Port& port : inner->outputs) port.value = renamed(*port.value);
      }
    });
  }

  ir::Value* renamed(ir::Value& value) const {
    const auto found = renamed_.find(&value);
    return found != renamed_.end() ? found->second : &value;
  }

  void add_attribute(std::string_view message, ir::Node& node, const Scope& scope) {
    auto [attribute, body, reference] = read_attribute(message, tensors_);
    if (!reference.empty()) return bind_attribute(attribute.name, reference, node, scope);
    if (body) {
      ir::Graph& graph = model_.new_graph();
      graph.owner = &node;
      read_graph(*body, {graph, &scope, scope.instance, scope.opset, scope.depth + 1});
      attribute.value = &graph;
    }
    node.attributes.push_back(std::move(attribute));
  }

  /// Takes an attribute from the call, or else from the function's defaults.
  void bind_attribute(std::string_view name, std::string_view reference, ir::Node& node, const Scope& scope) {
    if (scope.instance == nullptr)
      fail("{} refers to a function's attribute outside any function", code(node.label()));
    if (const ir::Attribute* given = scope.instance->call.find(reference)) {
      if (std::holds_alternative<ir::Graph*>(given->value))
        fail("it passes a graph to a local function, which trtmend cannot read");
      node.attributes.push_back({name, given->value, given->source});
      return;
    }
    for (const Field& f : Fields(scope.instance->function)) {
      if (f.number != field::function::DefaultAttribute ||
          wire::find(f.bytes, field::attribute::Name) != reference)
        continue;
      if (!wire::find(f.bytes, field::attribute::Reference).empty())
        throw wire::Malformed(wire::Malformed::Kind::Garbled);
      add_attribute(f.bytes, node, scope);
      node.attributes.back().name = name;
      return;
    }
  }

  ir::Value& define(std::string_view name, Scope& scope) {
    const bool is_inlined = scope.instance != nullptr;
    ir::Value& value = model_.new_value(
        is_inlined ? model_.keep(scope.instance->prefix + std::string(name)) : name, &scope.graph);
    value.name_is_fixed = !is_inlined;
    if (!scope.values.emplace(name, &value).second) fail("{} is defined twice in one graph", code(name));
    return value;
  }

  static ir::Value* find(std::string_view name, const Scope& innermost) {
    if (name.empty()) return nullptr;
    for (const Scope* scope = &innermost; scope != nullptr; scope = scope->parent) {
      if (const auto found = scope->values.find(name); found != scope->values.end()) return found->second;
    }
    fail("{} is used, but no node, input or initializer gives it", code(name));
  }

  ir::Model& model_;
  TensorReader tensors_;
  LocalFunctions functions_;
  std::unordered_map<const ir::Value*, ir::Value*> renamed_;
};

}  // namespace

void read_model(ir::Model& model) { Reader(model).read_model(); }

Inlined inline_function(ir::Model& model, std::string function, const ir::Node& call) {
  Inlined inlined;
  inlined.outputs = Reader(model).instantiate(model.keep(std::move(function)), call, 0, inlined.nodes);
  return inlined;
}

}  // namespace trtmend::onnx
