// Both branches of an If run, and its results are selected.

#include <algorithm>
#include <utility>

#include "forms/bounding/step.h"
#include "forms/core/indices.h"

namespace trtmend::forms {
namespace {

Paddeds results_of(Padder& padder, const ir::Graph& branch) {
  padder.run(branch);
  Paddeds results;
  for (const ir::Port& output : branch.outputs) results.push_back(padder[output.value]);
  return results;
}

Padded selected(Val condition, Padded if_true, Padded if_false) {
  Sizes& sizes = if_true.sizes();
  Builder& b = sizes.b;
  const auto is_empty = [](const Padded& x) { return std::ranges::count(x.size(), Expr(0)) != 0; };
  if (is_empty(if_true)) {
    std::swap(if_true, if_false);
    condition = negate(condition);
  }
  // Exporters write an empty result as a vector, whatever the rank of a full one.
  Shape other = if_false.size();
  if (other == Shape{0} && if_true.rank() > 1)
    other.insert(other.end(), if_true.size().begin() + 1, if_true.size().end());
  Shape size = if_true.size();
  if (size.size() != other.size()) decline("either branch of an If may run, and an engine's ranks are fixed");
  for (size_t axis = 0; axis < size.size(); ++axis) {
    if (size[axis] == other[axis]) continue;
    const auto [x, y] = std::pair(sizes.upper(size[axis]), sizes.upper(other[axis]));
    size[axis] = sizes.measured(where(condition, as_index(b, size[axis]), as_index(b, other[axis])),
                                x && y ? std::optional(sym::max(*x, *y)) : std::nullopt);
  }
  return {sizes, if_true.type(), size, [=](const std::vector<Places>& window) {
            return is_empty(if_false) ? if_true.read(window)
                                      : where(condition, if_true.read(window), if_false.read(window));
          }};
}

}  // namespace

void pad_if(Step& s) {
  const Val condition = s.b.reshape(s.in[0].data(), {});
  if (const auto known = condition.fact().scalar()) {
    s.out = results_of(s.padder, s.node.body(*known != 0 ? "then_branch" : "else_branch"));
    return;
  }
  const bool was_speculative = std::exchange(s.padder.is_speculative, true);
  const Paddeds if_true = results_of(s.padder, s.node.body("then_branch"));
  const Paddeds if_false = results_of(s.padder, s.node.body("else_branch"));
  s.padder.is_speculative = was_speculative;
  s.focus();
  for (size_t i = 0; i < std::min(if_true.size(), if_false.size()); ++i)
    s.out.push_back(s.node.output_is_used(i) ? selected(condition, if_true[i], if_false[i]) : Padded());
}

}  // namespace trtmend::forms
