#pragma once

#include <unordered_map>

#include "forms/bounding/padded.h"

namespace trtmend::forms {

using Paddeds = std::vector<Padded>;

/// Writes nodes again on padded tensors, in order.
class Padder {
 public:
  Padder(Builder& builder, std::set<int> settled) : b(builder), sizes(builder, std::move(settled)) {}

  Builder& b;
  Sizes sizes;
  /// The nodes now run even where the original's would not, so no input may make them fail.
  bool is_speculative = false;
  bool has_padded = false;
  /// What each mask's NonZero gave. Exporters repeat it for each use of the mask.
  std::unordered_map<const ir::Value*, Padded> coordinates;

  /// What stands for a value of the original.
  Padded operator[](ir::Value* value);
  void bind(const ir::Value& value, Padded padded) { values_.insert_or_assign(&value, std::move(padded)); }
  void run(const ir::Node& node);
  /// Its inputs must be bound. It skips the nodes in `left_out`.
  void run(const ir::Graph& body, const std::set<const ir::Node*>& left_out = {});

 private:
  std::unordered_map<const ir::Value*, Padded> values_;
};

/// One node's turn. Its rule changes the operands as the op needs, and gives the outputs.
class Step {
 public:
  Step(Padder& owner, const ir::Node& subject);

  Padder& padder;
  Builder& b;
  Sizes& sizes;
  const ir::Node& node;
  Paddeds in;  ///< With omitted ones to spare at the end.
  Paddeds out;

  /// The elements of a small integer input.
  Shape exprs(size_t input) const;
  /// The one element of such an input.
  Expr expr(size_t input) const;
  /// Makes the node, on the operands' data, the builder's anchor.
  void focus();
  /// The true size of an output, as the analysis works it out from the operands'. Nothing for one that it
  /// cannot.
  std::vector<std::optional<Expr>> predicted(size_t output = 0) const;
  /// Gives the outputs of the same op on the operands' data. That is right where the op mixes no padding in.
  void again();
  void give(Padded result) { out = {std::move(result)}; }
  /// Declines unless only these axes of input 0 are padded, and no other input is.
  void demand_padding_within(const Ints& axes) const;
  [[noreturn]] void refuse() const;

 private:
  ir::Node& twin(const Vals& inputs) const;
};

// The rules, by family. Each returns false for an op that is not its own.
bool pad_layout(Step& s);
bool pad_indexing(Step& s);
bool pad_arithmetic(Step& s);
// And those of one op.
void pad_if(Step& s);
void pad_loop(Step& s);
void pad_resize(Step& s);

/// What comes last, or first, among the values of a type.
Val extreme_of(Builder& b, Type type, bool is_lowest);

}  // namespace trtmend::forms
