#pragma once

#include <unordered_map>

#include "ir/model.h"

namespace trtmend::ir {

/// Copies nodes, bodies and all. A copy reads the copies of values made so far, and otherwise the originals.
class Cloner {
 public:
  explicit Cloner(Model& model) : model_(model) {}

  void map(const Value& from, Value& to) { copies_[&from] = &to; }
  bool is_mapped(const Value& value) const { return copies_.contains(&value); }
  Value* operator()(Value* value) const;

  /// The copy belongs to `graph`, but is not put in its list.
  Node& clone(const Node& node, Graph& graph);
  /// Lets copies of `graph`'s nodes use its initializers anywhere.
  void free_initializers(const Graph& graph);

 private:
  Graph& clone(const Graph& body, Node& owner);

  Model& model_;
  std::unordered_map<const Value*, Value*> copies_;
};

}  // namespace trtmend::ir
