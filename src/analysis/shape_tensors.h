#pragma once

#include <functional>

#include "analysis/facts.h"

namespace trtmend::analysis {

/// Whether the values of this input set the shape of the node's output.
bool is_shape_input(const ir::Node& node, int index);

/// The values that TensorRT must compute on the host, in order to know shapes. The role spreads back from each
/// shape input through its producers, and stops at Shape, which needs only sizes.
class ShapeTensors {
 public:
  /// The role also stops at a node for which `passes_through` is false.
  explicit ShapeTensors(const Facts& facts, const std::function<bool(const ir::Node&)>& passes_through = {});

  bool contains(const ir::Value& value) const {
    return value.id < std::ssize(users_) && users_[value.id].node != nullptr;
  }
  /// The uses that lead from a shape tensor to the shape input that makes it one.
  std::vector<ir::Use> path_from(const ir::Value& value) const;

 private:
  std::vector<ir::Use> users_;  // By value id: the next step.
};

}  // namespace trtmend::analysis
