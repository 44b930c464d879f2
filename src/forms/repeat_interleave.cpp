// PyTorch exports `repeat_interleave` with a tensor of counts as a Loop: it splits the data and the counts into
// sequences, and appends each row, expanded by its count, to a third.

#include <algorithm>

#include "analysis/loops.h"
#include "analysis/sequences.h"
#include "forms/core/form.h"

namespace trtmend::forms {
namespace {

[[noreturn]] void mismatch() { decline("it is not a loop that trtmend can do without"); }

const ir::Node& made_by(const ir::Value* value, Op op) {
  if (value == nullptr || value->producer == nullptr || value->producer->op != op) mismatch();
  return *value->producer;
}

/// The SplitToSequence, outside the loop, of which `piece` is this iteration's row.
const ir::Node& split_behind(Builder& b, const analysis::Loop& loop, const ir::Value* piece) {
  const ir::Node& at = made_by(piece, Op::SequenceAt);
  const ir::Node& split = made_by(at.input(0), Op::SplitToSequence);
  if (at.input(1) != &loop.index() || split.graph == &loop.body || split.input(1) == nullptr ||
      !analysis::splits_into_ones(split, b(split.input(1)).fact()))
    mismatch();
  return split;
}

/// The one element of an Expand's shape that changes. The exporter may first put 1 for each -1.
const ir::Value* count_in(Builder& b, const ir::Node& expand, int axis) {
  const ir::Value* sizes = expand.input(1);
  if (sizes->producer != nullptr && sizes->producer->op == Op::Where) {
    const ir::Node& guard = *sizes->producer;
    const ir::Node& test = made_by(guard.input(0), Op::Equal);
    const Ints marks = b(test.input(1)).ints();
    sizes = guard.input(2);
    if (test.input(0) != sizes || std::ranges::count(marks, -1) != std::ssize(marks)) mismatch();
  }
  int64_t place = 0;
  for (ir::Value* part : made_by(sizes, Op::Concat).inputs) {
    if (place == axis && b(part).static_dim(0) == 1) return part;
    place += b(part).static_dim(0);
  }
  mismatch();
}

/// The shape with one size left out.
Shape beside(Val x, int axis) {
  Shape shape = x.shape();
  shape.erase(shape.begin() + x.axis(axis));
  return shape;
}

void gather_rows(Builder& b) {
  const analysis::Loop loop(b.anchor(), b.facts());
  const ir::Value* result = b.anchor().output();
  if (loop.carried_count() != 1 || loop.scan_count() != 0 || result == nullptr || result->is_output ||
      result->uses.size() != 1)
    mismatch();
  made_by(&loop.initial(0), Op::SequenceEmpty);
  const ir::Node& concat = *result->uses[0].node;
  const ir::Node& append = made_by(&loop.next(0), Op::SequenceInsert);
  const ir::Node& merge = made_by(append.input(1), Op::Reshape);
  const ir::Node& expand = made_by(merge.input(0), Op::Expand);
  const ir::Node& unsqueeze = made_by(expand.input(0), Op::Unsqueeze);
  const ir::Node& rows = split_behind(b, loop, unsqueeze.input(0));
  const Val data = b(rows.input(0));
  const int axis = data.axis(rows.integer("axis", 0));
  const Val counts = b(split_behind(b, loop, count_in(b, expand, axis + 1)).input(0));
  const bool fits = concat.op == Op::ConcatFromSequence && concat.graph == b.anchor().graph &&
                    concat.integer("new_axis", 0) == 0 && data.axis(concat.integer("axis")) == axis &&
                    append.inputs.size() == 2 && append.input(0) == &loop.current(0) &&
                    b(unsqueeze.input(1)).ints() == Ints{axis + 1} && counts.rank() == 1 &&
                    loop.trips() == data.dim(axis) &&
                    beside(b(expand.output()), axis + 1) == b(unsqueeze.input(0)).shape() &&
                    beside(b(merge.output()), axis) == beside(data, axis);
  if (!fits) mismatch();

  // A place in the result takes the row after all those that end at or before it.
  const Val zero = b.scalar(Type::Int64, 0);
  const Val ends = b.op(Op::CumSum, {counts, zero});
  const Val places =
      b.op(Op::Range, {zero, b.reduce(Op::ReduceSum, counts, {0}, false), b.scalar(Type::Int64, 1)});
  const Val sources =
      b.reduce(Op::ReduceSum, b.cast(ends <= b.unsqueeze(places, {1}), Type::Int64), {1}, false);
  b.replace(concat.output(), b.gather(data, sources, axis));
}

}  // namespace

extern const Family repeat_interleave{
    {Op::Loop, "writes the repetition as one Gather", gather_rows},
};

}  // namespace trtmend::forms
