#pragma once

#include <functional>

#include "analysis/facts.h"

namespace trtmend::analysis {

const ir::Node* producer_past_identities(const ir::Value& value);

/// A Loop node's parts by name, and how often it runs.
class Loop {
 public:
  using FactOf = std::function<const Fact&(const ir::Value&)>;
  /// These decline if the body does not fit the node.
  Loop(const ir::Node& loop, FactOf fact_of);
  Loop(const ir::Node& loop, const Facts& facts);

  const ir::Node& node;
  const ir::Graph& body;

  /// Null if it is omitted, or is so large that it stands for "no limit", as exporters write a `while`.
  ir::Value* limit() const;
  ir::Value* first_condition() const { return node.input(1); }
  ir::Value& index() const { return *body.inputs[0].value; }
  ir::Value& condition() const { return *body.inputs[1].value; }
  ir::Value& next_condition() const { return *body.outputs[0].value; }

  size_t carried_count() const { return body.inputs.size() - 2; }
  ir::Value& initial(size_t i) const { return *node.input(i + 2); }
  ir::Value& current(size_t i) const { return *body.inputs[i + 2].value; }
  ir::Value& next(size_t i) const { return *body.outputs[i + 1].value; }
  size_t scan_count() const { return body.outputs.size() - 1 - carried_count(); }
  /// The SequenceInsert or Concat, if the body only adds to the end of this carried value and never reads it.
  const ir::Node* appender(size_t i) const;
  /// The same, but the body may also read the last element of a sequence.
  const ir::Node* appender_past_last_reads(size_t i) const;

  /// Its condition is always true, or is omitted.
  bool never_breaks() const;
  /// The number of iterations, where its limit and comparisons of counters decide that.
  std::optional<Expr> trips() const;

 private:
  /// What a value becomes through Identity, and the Casts to its own type that TorchScript writes.
  const ir::Value& past_copies(const ir::Value& start) const;
  Expr scalar(const ir::Value& value) const;
  /// Adds to `limits` the most iterations that each term of a condition allows.
  void count(const ir::Value& go_on, std::vector<Expr>& limits, int depth) const;
  Expr trips_while_positive(Expr margin) const;

  FactOf fact_of_;
};

}  // namespace trtmend::analysis
