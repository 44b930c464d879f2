#pragma once

// A value keeps its name through every rewrite, so the names that two models both have are the places where
// they can be cut apart and compared in parts.

#include <unordered_map>

#include "verify/trial.h"

namespace trtmend::verify {

using IsCut = std::function<bool(const ir::Value&)>;
using ValuesByName = std::unordered_map<std::string_view, ir::Value*>;

/// Two models, and the values that they share.
class Pair {
 public:
  Pair(ir::Model& original, const analysis::Facts& facts, ir::Model& edited, const Options& options);

  bool is_shared(const ir::Value& value) const;
  bool are_alike(const ir::Value& old_value, const ir::Value& new_value) const {
    return facts_[old_value].type == edited_facts_[new_value].type;
  }
  // Of a shared value.
  ir::Value* before(const ir::Value& value) const { return before_.at(value.name); }
  ir::Value* after(const ir::Value& value) const { return after_.at(value.name); }

  void add(ir::Value* old_value, ir::Value* new_value) {
    old_outputs_.push_back(old_value);
    new_outputs_.push_back(new_value);
  }

  /// Compares the values that were added, each computed from the nearest cuts.
  Proof compare(const IsCut& is_cut, Obstacle obstacle = Obstacle::CannotRun, Tolerance tolerance = {});
  /// After `compare`: whether the models' outputs agree once both are given the same for the compared values.
  bool the_rest_agrees();

 private:
  ir::Model& original_;
  ir::Model& edited_;
  const analysis::Facts& facts_;
  const analysis::Facts edited_facts_;
  const Options& options_;
  const ValuesByName before_, after_;
  std::vector<ir::Value*> old_outputs_, new_outputs_;
};

}  // namespace trtmend::verify
