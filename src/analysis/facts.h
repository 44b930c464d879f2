#pragma once

#include <deque>

#include "analysis/fact.h"
#include "analysis/premises.h"
#include "ir/model.h"
#include "sym/scope.h"

namespace trtmend::analysis {

/// Where a symbol can be read in the graph.
struct SymbolSource {
  ir::Value* value = nullptr;
  int index = 0;  ///< An axis, or the place of an element.
  bool is_element = false;
  std::optional<Expr> upper;  ///< For a size that depends on data: what it cannot exceed.
};

/// What a node needs of sizes in order to run.
struct Requirement {
  enum class Kind { Equal, Broadcast, AtLeast, Divisible };
  Kind kind;
  Expr a, b;
  const ir::Node* node;
  bool always_runs;  ///< The node is in no body that a run may skip.

  bool holds(int64_t value_of_a, int64_t value_of_b) const;
  /// It fails whatever the inputs are.
  bool is_refuted() const;
};

/// Everything that is known of a model's values. It knows no TensorRT release, and simplifies without regard to
/// the profile, so what it says holds for every input on which the model runs.
class Facts {
 public:
  explicit Facts(ir::Model& model, Premises premises = {});
  Facts(const Facts&) = delete;
  Facts& operator=(const Facts&) = delete;

  const Fact& operator[](const ir::Value& value) const;
  const ir::Model& model() const { return model_; }
  const Premises& premises() const { return premises_; }
  const sym::Scope& scope() const { return scope_; }
  const std::vector<Requirement>& requirements() const { return requirements_; }

  const SymbolSource& source(int symbol) const { return sources_[symbol]; }
  /// The inputs' symbols are the first.
  int input_symbol_count() const { return static_cast<int>(profile_points_.size()); }
  /// An input symbol's value at a point of the profile.
  std::optional<int64_t> in_profile(int symbol, Point point) const;
  /// Within the profile, and with each size that depends on data between zero and its bound.
  sym::Interval bounds_in_profile(Expr e) const;

  /// The branch that every run takes, if there is one.
  ir::Graph* decided_branch(const ir::Node& if_node) const;
  /// False inside a branch that the parser skips, because the If's condition is weights.
  bool is_parsed(const ir::Node& node) const;
  std::vector<ir::Declaration> input_declarations(const ir::Node& node) const;
  /// Why the node, with the inputs that it has, cannot be written in `opset`; nothing if it can.
  std::optional<std::string> why_invalid(const ir::Node& node, int opset) const;

  /// Works out the outputs of a node made after the analysis.
  void extend(const ir::Node& node);
  /// States a fact about a new value that no node yields, such as a body's input.
  void declare(ir::Value& value, Fact fact);

 private:
  friend class Inference;

  Fact& slot(const ir::Value& value) const;
  Expr new_symbol(std::string name, sym::Interval range, unsigned tags, SymbolSource source = {});
  void declare_inputs();
  void infer(const ir::Graph& graph);
  void infer(const ir::Node& node);
  /// Gives a small integer tensor symbols for contents, and notes where new symbols can be read.
  void complete(ir::Value& value, unsigned tags);

  ir::Model& model_;
  Premises premises_;
  sym::Scope scope_;
  mutable Pool<Fact> facts_;
  mutable std::vector<Fact*> by_value_id_;  // Constants are filled in when first asked for.
  std::deque<SymbolSource> sources_;
  std::vector<std::optional<std::array<int64_t, 3>>> profile_points_;
  std::vector<Requirement> requirements_;
  int skippable_depth_ = 0;
  int loop_depth_ = 0;
  bool is_extending_ = false;
};

}  // namespace trtmend::analysis
