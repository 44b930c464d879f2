#pragma once

// The graph. Every op is in one canonical form, that of the newest opset (see onnx/spelling.h). A Model owns
// all of these objects and frees none before it ends, so pointers and views stay valid when the graph is
// edited.

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "ir/op.h"
#include "ir/tensor.h"

namespace trtmend::ir {

struct Graph;
struct Node;

enum class Container : uint8_t { Tensor, Sequence, Optional, Other };

struct DeclaredDim {
  std::optional<int64_t> size;
  std::string_view name;
  bool operator==(const DeclaredDim&) const = default;
};

/// What the file claims of a value. For a container, `type` and `shape` are its elements'.
struct Declaration {
  Container container = Container::Tensor;
  Type type = Type::Unknown;
  std::optional<std::vector<DeclaredDim>> shape;
  bool operator==(const Declaration&) const = default;
};

struct Use {
  Node* node;
  int index;
};

struct Value {
  int id = 0;  ///< Unique in its model, and dense enough to index a table.
  std::string_view name;
  bool name_is_fixed = false;  ///< It is the file's. Other names are hints, made unique on writing.
  bool is_output = false;      ///< Of any graph.
  bool is_sparse = false;      ///< A sparse initializer.
  Node* producer = nullptr;
  const Tensor* initializer = nullptr;
  Graph* graph = nullptr;  ///< Null for a constant of our own, which any graph may use.
  const Declaration* declared = nullptr;
  std::vector<Use> uses;  ///< In bodies too.

  bool is_used() const { return is_output || !uses.empty(); }
  /// Its initializer, or the tensor of the Constant that yields it.
  const Tensor* constant() const;
};

struct Attribute {
  /// monostate is a kind that nothing here reads; it is written back from `source`.
  using Payload = std::variant<std::monostate, int64_t, float, std::string_view, std::vector<int64_t>,
                               std::vector<float>, std::vector<std::string_view>, const Tensor*, Graph*>;
  std::string_view name;
  Payload value;
  std::string_view source;
};

/// A call of a local function. Its body stands in the graph in its place, and is written back as the call while
/// nothing in it has changed.
struct Call {
  const Node* site = nullptr;
  int node_count = 0;
  bool must_inline = false;
};

struct Node {
  int id = 0;
  Op op = Op::Other;
  bool edited = false;  ///< `source` no longer describes it.
  int position = -1;    ///< In its graph's list in the file.
  std::string_view op_type, domain, name;
  std::vector<Value*> inputs, outputs;  ///< Null where omitted.
  std::vector<Attribute> attributes;
  Graph* graph = nullptr;
  Call* call = nullptr;
  std::string_view source;             ///< Its message in the file.
  const Node* derived_from = nullptr;  ///< For a new node: the file's node that it helps to replace.
  std::string_view made_by;            ///< For a new node: the rule.

  Value* input(size_t index) const { return index < inputs.size() ? inputs[index] : nullptr; }
  Value* output(size_t index = 0) const { return index < outputs.size() ? outputs[index] : nullptr; }
  bool output_is_used(size_t index) const { return output(index) != nullptr && output(index)->is_used(); }
  void set_input(size_t index, Value* value);

  /// The node in the user's file that this one is, or came from.
  const Node& original() const { return derived_from != nullptr ? *derived_from : *this; }
  /// Its name, or for want of one what TensorRT calls it.
  std::string label() const;

  const Attribute* find(std::string_view attribute) const;
  bool has(std::string_view attribute) const { return find(attribute) != nullptr; }
  /// Null if it is absent or of another kind.
  template <class T>
  const T* get(std::string_view attribute) const {
    const Attribute* found = find(attribute);
    return found != nullptr ? std::get_if<T>(&found->value) : nullptr;
  }
  int64_t integer(std::string_view attribute, int64_t fallback) const;
  /// Declines if it is absent.
  int64_t integer(std::string_view attribute) const;
  float real(std::string_view attribute, float fallback) const;
  std::string_view text(std::string_view attribute, std::string_view fallback) const;
  std::vector<int64_t> integers(std::string_view attribute, std::vector<int64_t> fallback = {}) const;
  std::vector<float> reals(std::string_view attribute) const;
  /// Declines if it is absent.
  Graph& body(std::string_view attribute) const;
  std::vector<Graph*> bodies() const;

  void set(std::string_view attribute, Attribute::Payload value);
  void erase(std::string_view attribute);
};

/// A graph's input, output or `value_info` entry.
struct Port {
  Value* value = nullptr;  ///< Null for a `value_info` entry that names nothing.
  const Declaration* declared = nullptr;
  std::string_view source;  ///< Empty once it is edited.
};

struct Graph {
  Node* owner = nullptr;     ///< Null for the main graph.
  std::vector<Node*> nodes;  ///< Each after all that it and its bodies read.
  std::vector<Value*> initializers;
  std::vector<Port> inputs, outputs, value_info;
  std::string_view source;

  Graph* parent() const { return owner != nullptr ? owner->graph : nullptr; }
  /// Whether this is `other`, or holds it at any depth.
  bool encloses(const Graph& other) const;
};

/// Visits each node, and then its bodies.
template <class Visit>
void walk(const Graph& graph, Visit&& visit) {
  for (Node* node : graph.nodes) {
    visit(*node);
    for (const Attribute& attribute : node->attributes) {
      if (const auto* body = std::get_if<Graph*>(&attribute.value)) walk(**body, visit);
    }
  }
}

/// `graph`, and every body in it.
std::vector<Graph*> graphs_in(Graph& graph);

/// A node's inputs, and the outer values that its bodies use.
std::vector<Value*> values_read(const Node& node);

}  // namespace trtmend::ir
