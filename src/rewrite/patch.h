#pragma once

#include <functional>
#include <unordered_set>

#include "ir/model.h"
#include "ir/safety.h"

namespace trtmend::rewrite {

/// A change to a model that has not been made yet. See Builder.
struct Patch {
  ir::Safety safety;
  std::vector<std::string> notes;    ///< What the user should know: a cost, a change to the interface.
  const ir::Node* anchor = nullptr;  ///< The new nodes go before it; null for the end of the main graph.
  std::vector<ir::Node*> nodes;
  /// The first of each pair keeps its name and its users, and is computed as the second.
  std::vector<std::pair<ir::Value*, ir::Value*>> replacements;
  std::vector<std::pair<ir::Node*, std::function<void(ir::Node&)>>> node_edits;
  std::vector<std::function<void(ir::Model&)>> model_edits;
  /// New values, computed from constants alone, that must become initializers.
  std::vector<ir::Value*> folds;
};

/// The only thing that changes a graph.
class Rewriter {
 public:
  explicit Rewriter(ir::Model& model);

  /// Queues the patch, unless it touches a node that a queued one does.
  bool add(Patch patch);
  /// Applies what is queued, and removes what that left unused. Returns the values that wait to be folded.
  std::vector<ir::Value*> commit();
  /// Makes each value an initializer.
  void fold(std::span<ir::Value* const> values, std::span<const ir::Tensor* const> tensors);

  /// Whether the node was of no use even in the file. Such nodes are left alone until `drop_dead_nodes`.
  bool was_dead(const ir::Node& node) const { return dead_in_file_.contains(&node); }
  void drop_dead_nodes() { dead_in_file_.clear(); }

 private:
  void replace(Patch& patch, ir::Value& old_value, ir::Value& new_value);
  void detach(ir::Value& value);
  void redirect_uses();
  void prune();

  ir::Model& model_;
  std::vector<Patch> queue_;
  std::unordered_set<const ir::Node*> claimed_;
  std::unordered_map<ir::Value*, ir::Value*> aliases_;
  std::unordered_set<const ir::Node*> dead_in_file_;
  std::unordered_set<const ir::Value*> unused_in_file_;
};

}  // namespace trtmend::rewrite
