// Sequences and optionals. A sequence's fact is what all its elements share.

#include "analysis/inference.h"
#include "analysis/sequences.h"

namespace trtmend::analysis {
namespace {

using ir::Container;
using ir::Op;

void set_container(Inference& c, Container container) {
  c.copy_type_and_shape(0);
  c.out().container = container;
}

void include(Fact& sequence, const Fact& element) {
  if (!sequence.shape || sequence.rank() != element.rank()) return sequence.shape.reset();
  for (int axis = 0; axis < sequence.rank(); ++axis) {
    if ((*sequence.shape)[axis] != (*element.shape)[axis]) (*sequence.shape)[axis] = Fact::kVaries;
  }
}

void take_element(Inference& c) {
  set_container(c, Container::Tensor);
  if (!c.out().shape) return;
  for (Expr& dim : *c.out().shape) {
    if (dim == Fact::kVaries) dim = c.unknown();
  }
}

void infer_insert(Inference& c) {
  const ir::Node* start = c.node.input(0)->producer;
  c.copy_type_and_shape(start != nullptr && start->op == Op::SequenceEmpty ? 1 : 0);
  c.out().container = Container::Sequence;
  c.out().type = c.in(1).type;
  include(c.out(), c.in(1));
}

void infer_split(Inference& c) {
  set_container(c, Container::Sequence);
  const int axis = Inference::axis_in(c.rank(0), c.node.integer("axis", 0));
  Shape& shape = *c.out().shape;
  shape[axis] = splits_into_ones(c.node, c.has(1) ? c.in(1) : Fact{}) ? 1 : Fact::kVaries;
  if (!c.has(1) && c.node.integer("keepdims", 1) == 0) shape.erase(shape.begin() + axis);
}

void infer_concat(Inference& c) {
  take_element(c);
  const bool stacks = c.node.integer("new_axis", 0) != 0;
  const int axis = Inference::axis_in(c.rank(0) + (stacks ? 1 : 0), c.node.integer("axis"));
  Shape& shape = *c.out().shape;
  if (stacks) shape.insert(shape.begin() + axis, 1);
  shape[axis] = c.unknown();
}

}  // namespace

bool infer_sequence(Inference& c) {
  switch (c.node.op) {
    case Op::SequenceEmpty:
      c.out().container = Container::Sequence;
      c.out().type = ir::to_type(c.node.integer("dtype", 1));
      break;
    case Op::SequenceConstruct:
      set_container(c, Container::Sequence);
      for (size_t i = 1; i < c.node.inputs.size(); ++i) include(c.out(), c.in(i));
      break;
    case Op::SequenceInsert: infer_insert(c); break;
    case Op::SequenceErase: set_container(c, Container::Sequence); break;
    case Op::SplitToSequence: infer_split(c); break;
    case Op::ConcatFromSequence: infer_concat(c); break;
    case Op::SequenceAt: take_element(c); break;
    case Op::SequenceLength: c.set(ir::Type::Int64, {}); break;
    case Op::OptionalHasElement: c.set(ir::Type::Bool, {}); break;
    case Op::OptionalGetElement:
      if (c.in(0).container == Container::Optional || c.in(0).container == Container::Tensor) take_element(c);
      break;
    case Op::Optional:
      c.out().container = Container::Other;
      if (c.has(0) && c.in(0).container == Container::Tensor) set_container(c, Container::Optional);
      break;
    default: return false;
  }
  return true;
}

}  // namespace trtmend::analysis
