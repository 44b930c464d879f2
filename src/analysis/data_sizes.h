#pragma once

// Where sizes come to depend on data, and how far they spread.

#include "analysis/facts.h"

namespace trtmend::analysis {

class DataSizes {
 public:
  explicit DataSizes(const Facts& facts);

  /// Whether the node gives a tensor a size that the contents of other tensors decide. A size that is only read
  /// from another shape is not new, and small integer inputs count as shapes. One that follows a loop's
  /// iterations is left out.
  bool is_made_by(const ir::Node& node) const;
  /// The first such node in the bodies of `node`, at any depth.
  const ir::Node* maker_within(const ir::Node& node) const;
  /// Whether the value's shape depends on data, or its elements are computed from such a shape.
  bool reaches(const ir::Value& value) const;
  /// The nodes of `start`'s graph that such values connect it with, in order.
  std::vector<ir::Node*> region_of(ir::Node& start) const;

 private:
  void visit(const ir::Graph& graph);

  const Facts& facts_;
  // By value id.
  std::vector<bool> is_data_;      // Its elements are computed from data, by a way that passes no Shape.
  std::vector<bool> is_iterated_;  // Likewise, from what changes as a loop runs.
  std::vector<bool> is_reached_;
};

}  // namespace trtmend::analysis
