#pragma once

#include <deque>
#include <map>

#include "ir/graph.h"
#include "support/pool.h"

namespace trtmend::ir {

/// A main graph, and the memory and files behind it.
class Model {
 public:
  Model() = default;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  Graph graph;
  fs::path path;
  std::string_view source;  ///< The whole message.
  std::string_view producer, producer_version;
  int64_t ir_version = 0;
  int opset = 0;                 ///< Of the default domain, as it will be written.
  int file_opset = 0;            ///< As it was read.
  bool opset_is_capped = false;  ///< A repair lowered it, so no other may raise it again.
  std::map<std::string_view, int> other_opsets;
  std::deque<Call> calls;
  std::deque<MappedFile> files;  ///< The model file, if there is one, and its external data.

  /// The inputs that a caller must feed: those without an initializer.
  std::vector<Value*> inputs() const;

  Value& new_value(std::string_view name = {}, Graph* owner = nullptr);
  /// Not yet in any graph's list.
  Node& new_node(Op op = Op::Other);
  Graph& new_graph() { return graphs_.emplace_back(); }
  const Tensor& keep(Tensor tensor) { return tensors_.emplace_back(std::move(tensor)); }
  const Declaration& keep(Declaration declaration) {
    return declarations_.emplace_back(std::move(declaration));
  }
  std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }

  const Tensor& new_tensor(Type type, std::vector<int64_t> dims, std::string raw);
  /// A constant that belongs to no graph. It is written as an initializer if anything uses it.
  Value& new_constant(const Tensor& tensor);
  Value& new_constant(std::span<const int64_t> list);

  /// One more than the highest id, dropped values and nodes included.
  int value_count() const { return static_cast<int>(values_.size()); }
  int node_count() const { return static_cast<int>(nodes_.size()); }

  /// After any edit: puts nodes in order, moving as few as it can, and rebuilds use lists. Fails on a cycle.
  void relink();

 private:
  Pool<Value> values_;
  Pool<Node> nodes_;
  std::deque<Graph> graphs_;
  std::deque<Tensor> tensors_;
  std::deque<Declaration> declarations_;
  std::deque<std::string> texts_;
};

}  // namespace trtmend::ir
