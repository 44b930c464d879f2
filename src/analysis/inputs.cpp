// The facts of the main graph's inputs, from which all symbols descend.

#include <algorithm>

#include "analysis/facts.h"
#include "support/error.h"

namespace trtmend::analysis {
namespace {

using Points = std::optional<std::array<int64_t, 3>>;

/// Exporters write these for "any size"; they do not mean that two sizes are equal.
bool is_real_name(std::string_view name) {
  return !name.empty() && name != "?" && name != "-1" && name != "None";
}

/// A cache of earlier steps is concatenated with the new one, and is empty on the first.
bool is_appended_to(const ir::Value& input, int axis, int rank, int depth = 0) {
  return std::ranges::any_of(input.uses, [&](const ir::Use& use) {
    const ir::Node& user = *use.node;
    if (user.op == ir::Op::Cast || user.op == ir::Op::Identity) {
      return depth < 2 && user.output() != nullptr && is_appended_to(*user.output(), axis, rank, depth + 1);
    }
    if (user.op_type.ends_with("Attention")) return use.index >= 3 && rank == 4 && axis == 2;
    return user.op == ir::Op::Concat && (user.integer("axis", 0) + rank) % rank == axis;
  });
}

Points points_at(const Profile::Entry* entry, size_t index) {
  if (entry == nullptr) return std::nullopt;
  const auto& [min, opt, max] = entry->points;
  if (index >= std::min({min.size(), opt.size(), max.size()})) return std::nullopt;
  return {{min[index], opt[index], max[index]}};
}

}  // namespace

void Facts::declare_inputs() {
  struct Dim {
    std::string name;
    SymbolSource source;
    Points points;
    bool may_be_empty = false;
  };
  const auto entry_for = [&](const ir::Value& input, bool holds_values) {
    const auto found = premises_.profile.inputs.find(input.name);
    return found != premises_.profile.inputs.end() && found->second.holds_values == holds_values
               ? &found->second
               : nullptr;
  };

  // A symbol's range must be settled before it is made, and any input that shares it has a say.
  std::vector<Dim> dims;
  std::map<std::string_view, size_t> by_name;
  std::map<std::pair<const ir::Value*, int>, size_t> by_axis;
  const std::vector<ir::Value*> inputs = model_.inputs();
  for (ir::Value* input : inputs) {
    const int rank = input->declared->shape ? static_cast<int>(input->declared->shape->size()) : 0;
    for (int axis = 0; axis < rank; ++axis) {
      const auto [size, name] = (*input->declared->shape)[axis];
      if (size) continue;
      const Points points = points_at(entry_for(*input, false), axis);
      size_t index = is_real_name(name) ? by_name.try_emplace(name, dims.size()).first->second : dims.size();
      // Where the profile shows that a shared name is a slip, the sizes are not equal.
      if (index < dims.size() && points && dims[index].points && points != dims[index].points)
        index = dims.size();
      if (index == dims.size()) {
        const bool is_named = is_real_name(name) && by_name[name] == index;
        dims.push_back(
            {is_named ? std::string(name) : fmt::format("{}.shape[{}]", input->name, axis), {input, axis}});
      }
      if (points) dims[index].points = points;
      dims[index].may_be_empty |=
          (points && (*points)[kMin] == 0) || (rank > 1 && axis > 0 && is_appended_to(*input, axis, rank));
      by_axis[{input, axis}] = index;
    }
  }

  std::vector<Expr> symbols;
  for (Dim& dim : dims) {
    symbols.push_back(new_symbol(std::move(dim.name), sym::Interval::at_least(dim.may_be_empty ? 0 : 1),
                                 tag::kInputDim, dim.source));
    profile_points_.push_back(dim.points);
  }
  for (ir::Value* input : inputs) {
    const ir::Declaration& declared = *input->declared;
    Fact& fact = slot(*input) = {.type = declared.type, .container = declared.container};
    if (!declared.shape) continue;
    fact.shape.emplace();
    for (const ir::DeclaredDim& dim : *declared.shape) {
      const Expr symbol = dim.size ? *dim.size : symbols[by_axis[{input, fact.rank()}]];
      fact.shape->push_back(dim.size || declared.container == ir::Container::Tensor ? symbol : Fact::kVaries);
    }
    complete(*input, tag::kInputValue);
    for (size_t i = 0; input_symbol_count() < scope_.symbol_count(); ++i) {
      profile_points_.push_back(points_at(entry_for(*input, true), i));
    }
  }
}

}  // namespace trtmend::analysis
