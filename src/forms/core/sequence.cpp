#include "forms/core/sequence.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "analysis/sequences.h"

namespace trtmend::forms {
namespace {

Val move_axis(Val x, int from, int to) {
  Ints order(x.rank());
  std::iota(order.begin(), order.end(), 0);
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return x.builder().transpose(x, order);
}

/// A SplitToSequence.
class Split {
 public:
  Split(Builder& b, const ir::Node& node)
      : b_(b),
        whole_(b(node.input(0))),
        lengths_(b(node.input(1))),
        axis_(whole_.axis(node.integer("axis", 0))),
        keeps_axis_(lengths_ || node.integer("keepdims", 1) != 0),
        is_into_ones_(!lengths_ || analysis::splits_into_ones(node, lengths_.fact())) {}

  Expr count() const {
    if (is_into_ones_) return whole_.dim(axis_);
    return lengths_.rank() == 0 ? sym::ceil_div(whole_.dim(axis_), chunk()) : lengths_.dim(0);
  }

  /// `position` is a scalar, and may count from the end.
  Val piece(Val position) const {
    if (is_into_ones_) return b_.gather(whole_, keeps_axis_ ? b_.reshape(position, {1}) : position, axis_);
    Val place = b_.reshape(b_.cast(position, Type::Int64), {1});
    if (const auto fixed = position.fact().scalar()) {
      if (const auto cut = fixed_piece(*fixed)) return cut;
    }
    place = where(place < 0, place + b_.emit(Shape{count()}), place);
    const Val lengths = b_.cast(lengths_, Type::Int64);
    const Val length = lengths.rank() == 0 ? lengths : b_.gather(lengths, place);
    const Val end = lengths.rank() == 0
                        ? (place + 1) * length
                        : b_.gather(b_.op(Op::CumSum, {lengths, b_.scalar(Type::Int64, 0)}), place);
    return b_.op(Op::Slice, {whole_, end - length, end, b_.ints({axis_})});
  }

  /// Empty unless the pieces can be joined without being cut apart.
  Val joined(int64_t axis, bool adds_axis) const {
    if (keeps_axis_ && !adds_axis && whole_.axis(axis) == axis_) return whole_;
    if (!is_into_ones_) return {};
    const Val stack = move_axis(whole_, axis_, 0);
    return join_slices(keeps_axis_ ? b_.unsqueeze(stack, {axis_ + 1}) : stack, axis, adds_axis);
  }

 private:
  Expr chunk() const {
    const auto known = lengths_.fact().exprs();
    if (!known || known->empty()) decline("the length of its pieces is not known");
    return known->front();
  }

  Val fixed_piece(int64_t position) const {
    const Expr place = position < 0 ? count() + position : Expr(position);
    if (lengths_.rank() == 0)
      return b_.slice(whole_, axis_, place * chunk(), sym::min((place + 1) * chunk(), whole_.dim(axis_)));
    const auto known = lengths_.fact().exprs();
    if (!known || place.offset() < 0 || place.offset() >= std::ssize(*known)) return {};
    const Expr start = std::accumulate(known->begin(), known->begin() + place.offset(), Expr(0));
    return b_.slice(whole_, axis_, start, start + (*known)[place.offset()]);
  }

  Builder& b_;
  Val whole_, lengths_;
  int axis_;
  bool keeps_axis_, is_into_ones_;
};

/// `position` counted from the front, and less than `end`.
int64_t place_in(int64_t position, size_t length, size_t end) {
  const int64_t place = position < 0 ? position + static_cast<int64_t>(length) : position;
  if (place < 0 || place >= static_cast<int64_t>(end))
    decline("the position {} is outside the sequence", position);
  return place;
}

}  // namespace

Sequence::Sequence(Val sequence) : b_(sequence.builder()) {
  std::vector<const ir::Node*> history{sequence.value()->producer};
  const auto is_edit = [](const ir::Node* node) {
    return node != nullptr &&
           (node->op == Op::SequenceInsert || node->op == Op::SequenceErase || node->op == Op::Identity);
  };
  while (is_edit(history.back())) history.push_back(history.back()->input(0)->producer);
  if (history.back() == nullptr) decline("the sequence is an input, of the model or of a loop's body");
  for (const ir::Node* edit : history | std::views::reverse) apply(*edit);
}

void Sequence::apply(const ir::Node& edit) {
  const auto position = [&](size_t input) {
    const auto fixed = b_(edit.input(input)).fact().scalar();
    if (!fixed) decline("the sequence is edited at a position that changes from run to run");
    return *fixed;
  };
  switch (edit.op) {
    case Op::Identity:
    case Op::SequenceEmpty: return;
    case Op::SplitToSequence: return parts_.push_back({.split = &edit});
    case Op::SequenceConstruct:
      for (ir::Value* input : edit.inputs) parts_.push_back({b_(input)});
      return;
    case Op::SequenceInsert: {
      int64_t place = edit.input(2) != nullptr ? position(2) : std::ssize(parts_);
      if (edit.input(2) != nullptr && place != 0) {
        parts_ = singles();
        place = place_in(place, parts_.size(), parts_.size() + 1);
      }
      parts_.insert(parts_.begin() + place, {b_(edit.input(1))});
      return;
    }
    case Op::SequenceErase:
      parts_ = singles();
      parts_.erase(parts_.begin() +
                   place_in(edit.input(1) != nullptr ? position(1) : -1, parts_.size(), parts_.size()));
      return;
    default: decline("the sequence comes out of a {} that has no form without it", edit.op_type);
  }
}

Expr Sequence::length() const {
  Expr total;
  for (const Part& part : parts_) total = total + (part.is_single() ? Expr(1) : Split(b_, *part.split).count());
  return total;
}

std::vector<Sequence::Part> Sequence::singles() const {
  constexpr int64_t kMostPieces = 4096;
  std::vector<Part> all;
  for (const Part& part : parts_) {
    const auto count = part.is_single() ? 1 : Split(b_, *part.split).count().constant();
    if (!count) decline("the sequence's length changes from run to run");
    if (*count > kMostPieces) decline("it would take a node for each of {} pieces", *count);
    for (int64_t i = 0; i < *count; ++i) all.push_back(part.is_single() ? part : Part{{}, part.split, i});
  }
  return all;
}

Val Sequence::element(const Part& single) const {
  if (single.split == nullptr) return single.tensor;
  return Split(b_, *single.split).piece(b_.emit_scalar(*single.piece));
}

Vals Sequence::elements() const {
  Vals all;
  for (const Part& single : singles()) all.push_back(element(single));
  return all;
}

Val Sequence::at(Val position) const {
  const Val place = b_.reshape(position, {});
  if (parts_.size() == 1 && !parts_[0].is_single()) return Split(b_, *parts_[0].split).piece(place);
  if (const auto fixed = position.fact().scalar()) {
    if (*fixed == 0 && !parts_.empty() && parts_.front().is_single()) return element(parts_.front());
    if (*fixed == -1 && !parts_.empty() && parts_.back().is_single()) return element(parts_.back());
    if (length().is_constant()) {
      const std::vector<Part> all = singles();
      return element(all[place_in(*fixed, all.size(), all.size())]);
    }
  }
  std::optional<Shape> shared;
  for (const Part& part : parts_) {
    const Shape& shape = (part.is_single() ? element(part) : b_(part.split->output())).shape();
    if (shared.value_or(shape) != shape || std::ranges::count(shape, analysis::Fact::kVaries) != 0)
      decline("it picks at run time among tensors whose shapes may differ");
    shared = shape;
  }
  return b_.gather(joined(0, true), place);
}

Val Sequence::joined(int64_t axis, bool adds_axis) const {
  Vals blocks;
  const auto add = [&](const Part& single) {
    blocks.push_back(adds_axis ? b_.unsqueeze(element(single), {axis}) : element(single));
  };
  for (const Part& part : parts_) {
    if (part.is_single()) {
      add(part);
    } else if (const Val block = Split(b_, *part.split).joined(axis, adds_axis)) {
      blocks.push_back(block);
    } else {
      std::ranges::for_each(Sequence(b_(part.split->output())).singles(), add);
    }
  }
  if (blocks.empty()) decline("the sequence is empty");
  return b_.concat(blocks, blocks.front().axis(axis));
}

Val join_slices(Val stack, int64_t axis, bool adds_axis) {
  if (adds_axis) return move_axis(stack, 0, stack.axis(axis));
  const int place = stack.axis(axis < 0 ? axis : axis + 1) - 1;
  if (place < 0) decline("axis {} is out of range", axis);
  const Val moved = move_axis(stack, 0, place);
  Shape shape = moved.shape();
  shape[place + 1] = shape[place] * shape[place + 1];
  shape.erase(shape.begin() + place);
  return stack.builder().reshape(moved, shape);
}

Val slices_of(Val stack) { return stack.builder().op(Op::SplitToSequence, {stack}, {{"keepdims", 0}}); }

Val sequence_of(Builder& b, const Vals& elements, Type type) {
  if (elements.empty()) return b.op(Op::SequenceEmpty, {}, {{"dtype", static_cast<int64_t>(type)}});
  return b.op(Op::SequenceConstruct, elements);
}

}  // namespace trtmend::forms
