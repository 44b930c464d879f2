#pragma once

#include "forms/core/form.h"

namespace trtmend::forms {

/// What a sequence holds, traced back to the tensors that it was made from. Nothing is emitted until an element
/// is asked for.
class Sequence {
 public:
  /// Declines where it comes from an input, from control flow, or from edits at run-time positions.
  explicit Sequence(Val sequence);

  Expr length() const;
  /// Declines unless their number is fixed.
  Vals elements() const;
  Val at(Val position) const;
  /// As ConcatFromSequence does.
  Val joined(int64_t axis, bool adds_axis) const;

 private:
  /// One tensor, one piece of a SplitToSequence, or all of its pieces.
  struct Part {
    Val tensor;
    const ir::Node* split = nullptr;
    std::optional<int64_t> piece;
    bool is_single() const { return split == nullptr || piece; }
  };

  void apply(const ir::Node& edit);
  /// The same elements, each as a part of its own.
  std::vector<Part> singles() const;
  Val element(const Part& single) const;

  Builder& b_;
  std::vector<Part> parts_;
};

/// A tensor's slices along its first axis, as ConcatFromSequence would join them.
Val join_slices(Val stack, int64_t axis, bool adds_axis);
/// The sequence of a tensor's slices along its first axis.
Val slices_of(Val stack);
Val sequence_of(Builder& b, const Vals& elements, Type type);

}  // namespace trtmend::forms
