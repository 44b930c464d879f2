// Einsum in plainer spelling, and as matrix products of two operands at a time.

#include <algorithm>

#include "forms/core/equation.h"
#include "forms/core/formulas.h"

namespace trtmend::forms {
namespace {

using Labels = Equation::Labels;

bool contains(const Labels& labels, int label) { return std::ranges::count(labels, label) != 0; }

Labels joined(std::initializer_list<Labels> parts) {
  Labels all;
  for (const Labels& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

/// A tensor with a label on each axis.
struct Term {
  Val value;
  Labels labels;

  int64_t axis_of(int label) const { return std::ranges::find(labels, label) - labels.begin(); }
  Shape sizes(const Labels& some) const {
    Shape shape;
    for (const int label : some) shape.push_back(value.dim(axis_of(label)));
    return shape;
  }
  /// With its axes in this order, and an axis of size 1 for each label that it lacks.
  Val arranged(const Labels& order) const {
    Ints permutation;
    Ints missing;
    for (int64_t at = 0; at < std::ssize(order); ++at) {
      if (contains(labels, order[at])) permutation.push_back(axis_of(order[at]));
      if (!contains(labels, order[at])) missing.push_back(at);
    }
    return value.builder().unsqueeze(value.builder().transpose(value, permutation), missing);
  }
};

/// Where two axes have one label, they become one.
Term diagonals(Term term) {
  Builder& b = term.value.builder();
  const int rank = term.value.rank();
  for (int second = 1; second < rank; ++second) {
    const int label = term.labels[second];
    const int64_t first = term.axis_of(label);
    if (first == second) continue;
    const Expr size = term.value.dim(first);
    const Val adjacent = b.transpose(term.value, moving_axis(rank, second, static_cast<int>(first) + 1));
    Shape merged = adjacent.shape();
    merged.erase(merged.begin() + first);
    merged[first] = size * size;
    term.labels.erase(term.labels.begin() + second);
    return diagonals(
        {b.gather(b.reshape(adjacent, merged), b.iota(size) * b.emit_scalar(size + 1), first), term.labels});
  }
  return term;
}

Term without_broadcast_axes(Val value, const Equation& equation, const Equation::Operand& operand) {
  Ints dropped;
  Labels kept;
  for (size_t axis = 0; axis < operand.labels.size(); ++axis) {
    if (equation.is_broadcast(operand, axis)) dropped.push_back(static_cast<int64_t>(axis));
    if (!equation.is_broadcast(operand, axis)) kept.push_back(operand.labels[axis]);
  }
  return {value.builder().squeeze(value, dropped), kept};
}

Term summed_down_to(const Term& term, const Labels& needed) {
  Ints summed;
  Labels kept;
  for (const int label : term.labels) {
    if (contains(needed, label)) kept.push_back(label);
    if (!contains(needed, label)) summed.push_back(term.axis_of(label));
  }
  return {term.value.builder().reduce(Op::ReduceSum, term.value, summed, false), kept};
}

/// The product of two terms, summed over every label that is not `needed` later.
Term contracted(Term left, Term right, const Labels& needed) {
  Builder& b = left.value.builder();
  left = summed_down_to(left, joined({needed, right.labels}));
  right = summed_down_to(right, joined({needed, left.labels}));
  Labels batch;
  Labels rows;
  Labels inner;
  Labels columns;
  for (const int label : left.labels)
    (!contains(right.labels, label) ? rows : contains(needed, label) ? batch : inner).push_back(label);
  for (const int label : right.labels) {
    if (!contains(left.labels, label)) columns.push_back(label);
  }
  const Labels all = joined({batch, rows, columns});
  if (inner.empty()) return {left.arranged(all) * right.arranged(all), all};
  const auto as_matrices = [&](const Term& term, const Labels& down, const Labels& across) {
    Shape shape = term.sizes(batch);
    shape.push_back(sym::product(term.sizes(down)));
    shape.push_back(sym::product(term.sizes(across)));
    return b.reshape(term.arranged(joined({batch, down, across})), shape);
  };
  const Val first = as_matrices(left, rows, inner);
  const Val product = matmul(first, as_matrices(right, inner, columns));
  Shape shape(product.shape().begin(), product.shape().end() - 2);
  for (const Shape& part : {left.sizes(rows), right.sizes(columns)})
    shape.insert(shape.end(), part.begin(), part.end());
  return {b.reshape(product, shape), all};
}

void as_products(Builder& b) {
  const Equation equation(b.anchor(), b.facts());
  std::vector<Term> terms;
  for (size_t i = 0; i < equation.operands.size(); ++i)
    terms.push_back(diagonals(without_broadcast_axes(b.input(i), equation, equation.operands[i])));
  Term product = terms[0];
  for (size_t i = 1; i < terms.size(); ++i) {
    Labels needed = equation.result;
    for (size_t later = i + 1; later < terms.size(); ++later) needed = joined({needed, terms[later].labels});
    product = contracted(product, terms[i], needed);
  }
  b.replace(summed_down_to(product, equation.result).arranged(equation.result));
}

void in_lower_case(Builder& b) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyz";
  const auto needs_respelling = [](char c) { return c == '.' || (c >= 'A' && c <= 'Z'); };
  if (std::ranges::none_of(b.anchor().text("equation", ""), needs_respelling))
    decline("it is spelt plainly already");
  const Equation equation(b.anchor(), b.facts());
  Labels seen;
  std::string text;
  const auto spell = [&](const Labels& labels) {
    for (const int label : labels) {
      if (!contains(seen, label)) seen.push_back(label);
      if (seen.size() > kLetters.size()) decline("it has more labels than there are letters");
      text += kLetters[std::ranges::find(seen, label) - seen.begin()];
    }
  };
  for (const Equation::Operand& operand : equation.operands) {
    spell(operand.labels);
    text += &operand != &equation.operands.back() ? "," : "->";
  }
  spell(equation.result);
  b.replace(b.again(b.inputs(), {{"equation", b.model().keep(std::move(text))}}));
}

}  // namespace

extern const Family einsum{
    {Op::Einsum, "gives each axis a lower-case letter", in_lower_case},
    {Op::Einsum, "writes it with Transpose and MatMul", as_products},
};

}  // namespace trtmend::forms
