// Sequences and optionals. What reads one is given the tensors that went into it; what makes one then has no
// use.

#include <algorithm>

#include "forms/core/loop.h"
#include "forms/core/sequence.h"

namespace trtmend::forms {
namespace {

void element_at(Builder& b) { b.replace(Sequence(b.input(0)).at(b.input(1))); }
void length(Builder& b) { b.replace(b.emit_scalar(Sequence(b.input(0)).length())); }

void concatenate(Builder& b) {
  b.replace(Sequence(b.input(0)).joined(b.anchor().integer("axis"), b.anchor().integer("new_axis", 0) != 0));
}

Vals map_at(Builder& b, Val position) {
  Vals arguments;
  for (const Val input : b.inputs())
    arguments.push_back(input.fact().container == ir::Container::Sequence ? Sequence(input).at(position)
                                                                          : input);
  return b.inline_graph(b.anchor().body("body"), arguments);
}

void map_elements(Builder& b) {
  constexpr int64_t kMostCopies = 64;
  const Expr count = Sequence(b.input(0)).length();
  Vals results;
  if (!count.is_constant() || count == 0 || count.offset() > kMostCopies) {
    const auto body = [&](Val index, const Vals&) {
      const Vals row = map_at(b, index);
      std::ranges::for_each(row, demand_steady_shape);
      return Builder::Iteration{.scanned = row};
    };
    for (const Val stack : b.loop(b.emit_scalar(count), {}, body)) results.push_back(slices_of(stack));
    return b.replace(results);
  }
  std::vector<Vals> columns(b.anchor().body("body").outputs.size());
  for (int64_t i = 0; i < count.offset(); ++i) {
    const Vals row = map_at(b, b.emit_scalar(i));
    for (size_t k = 0; k < row.size(); ++k) columns[k].push_back(row[k]);
  }
  for (const Vals& column : columns) results.push_back(b.op(Op::SequenceConstruct, column));
  b.replace(results);
}

/// Empty if the optional is.
Val content(Builder& b) {
  Val x = b.input(0);
  const auto is_wrapping = [](const ir::Node* node) {
    return node != nullptr && (node->op == Op::Optional || node->op == Op::Identity);
  };
  while (x && is_wrapping(x.value()->producer)) x = b(x.value()->producer->input(0));
  if (x && x.fact().container != ir::Container::Tensor && x.fact().container != ir::Container::Sequence)
    decline("whether it holds a value is decided at run time");
  return x;
}

void has_element(Builder& b) { b.replace(b.scalar(Type::Bool, content(b) ? 1 : 0)); }

void get_element(Builder& b) {
  const Val x = content(b);
  if (!x) decline("the optional is always empty");
  b.replace(x);
}

}  // namespace

extern const Family sequences{
    {Op::SequenceAt, "takes the tensor from where the sequence got it", element_at},
    {Op::SequenceLength, "computes the length from shapes and constants", length},
    {Op::ConcatFromSequence, "joins the tensors without a sequence", concatenate},
    {Op::SequenceMap, "applies its body to the tensors themselves", map_elements},
    {Op::OptionalHasElement, "stores the answer, which never changes", has_element},
    {Op::OptionalGetElement, "takes the tensor itself", get_element},
};

}  // namespace trtmend::forms
