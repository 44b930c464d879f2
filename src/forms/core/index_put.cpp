#include "forms/core/index_put.h"

#include <algorithm>
#include <numeric>

namespace trtmend::forms {
namespace {

ir::Value* input_of(const ir::Value* value, Op op) {
  return value != nullptr && value->producer != nullptr && value->producer->op == op ? value->producer->input(0)
                                                                                     : nullptr;
}

}  // namespace

std::optional<FrozenIndexPut> FrozenIndexPut::match(ir::Node& reshape, const analysis::Facts& facts) {
  const ir::Value* updates = reshape.output();
  if (updates == nullptr || updates->uses.size() != 1 || updates->uses[0].node->op != Op::ScatterND ||
      updates->uses[0].index != 2) {
    return std::nullopt;
  }
  FrozenIndexPut put{&reshape, updates->uses[0].node};
  const ir::Node* indices = put.scatter->input(1)->producer;
  const auto& data = facts[*put.scatter->input(0)].shape;
  const auto& grid = facts[*put.scatter->input(1)].shape;
  const auto& given = facts[*reshape.input(0)].shape;
  if (indices == nullptr || indices->op != Op::Concat || !data || !grid || !given) return std::nullopt;
  const size_t depth = indices->inputs.size();
  if (grid->size() != depth + 1 || depth > data->size()) return std::nullopt;

  // An axis indexed by a lone 0 is either a frozen range or a true index. The updates have a size for each
  // range, in order, and none (or 1) for an index.
  auto next = given->begin();
  Shape written(data->begin(), data->end());
  for (size_t axis = 0; axis < depth; ++axis) {
    ir::Value* range =
        put.ranges.emplace_back(input_of(input_of(indices->inputs[axis], Op::Unsqueeze), Op::Expand));
    if (range == nullptr) return std::nullopt;
    next = std::find_if(next, given->end(), [](Expr size) { return size != 1; });
    const bool is_frozen =
        facts[*range].scalar() == 0 && (*data)[axis] != 1 && next != given->end() && *next == (*data)[axis];
    if (is_frozen) put.frozen_axes.push_back(static_cast<int>(axis));
    if (!is_frozen) written[axis] = (*grid)[axis];
    if (written[axis] != 1 && next != given->end()) ++next;
  }
  if (put.frozen_axes.empty() || sym::product(written) != sym::product(*given)) return std::nullopt;
  return put;
}

void FrozenIndexPut::rebuild(Builder& b) const {
  b.needs(ir::Liberty::Reconstruct);
  const Val data = b(scatter->input(0));
  const int depth = static_cast<int>(ranges.size());
  Shape grid = b(scatter->input(1)).shape();
  for (const int axis : frozen_axes) grid[axis] = data.dim(axis);
  grid.back() = 1;
  Vals columns;
  for (int axis = 0; axis < depth; ++axis) {
    Ints later(depth - axis);
    std::iota(later.begin(), later.end(), 1);
    const bool is_frozen = std::ranges::count(frozen_axes, axis) != 0;
    const Val range = is_frozen ? b.unsqueeze(b.iota(grid[axis]), later) : b.unsqueeze(b(ranges[axis]), {-1});
    columns.push_back(b.expand(range, grid));
  }
  Shape written = data.shape();
  std::copy_n(grid.begin(), depth, written.begin());
  b.set_input(*scatter, 1, b.concat(columns, -1));
  b.set_input(*scatter, 2, b.reshape(b(reshape->input(0)), written));
}

}  // namespace trtmend::forms
