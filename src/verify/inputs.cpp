#include "verify/inputs.h"

#include <algorithm>
#include <random>

#include "support/text.h"

namespace trtmend::verify {
namespace {

using ir::Op;

/// What the graph does with an input's values, and so what they should be.
struct Role {
  std::optional<int64_t> indexes;   ///< They index an axis of this size.
  std::optional<int64_t> measures;  ///< They are lengths along an axis of this size.
  std::set<double> compared_with;
};

bool only_moves_values(const ir::Use& use) {
  switch (use.node->op) {
    case Op::Concat: return true;
    // clang-format off
    case Op::Cast: case Op::Identity: case Op::Reshape: case Op::Flatten: case Op::Squeeze: case Op::Unsqueeze:
    case Op::Transpose: case Op::Slice: case Op::Split: case Op::Expand: case Op::Tile: case Op::Gather: case Op::Pad:
      return use.index == 0;
    // clang-format on
    default: return false;
  }
}

class RoleFinder {
 public:
  RoleFinder(const analysis::Facts& facts, const sym::Assignment& sizes) : facts_(facts), sizes_(sizes) {}

  Role find(const ir::Value& input) {
    std::vector<const ir::Value*> reached{&input};
    is_whole_ = !ir::is_float(facts_[input].type);
    constexpr size_t kFarthest = 200;
    for (size_t next = 0; next < std::min(reached.size(), kFarthest); ++next) {
      for (const ir::Use& use : reached[next]->uses) {
        note(*use.node, use.index);
        if (!only_moves_values(use)) continue;
        std::ranges::copy_if(use.node->outputs, std::back_inserter(reached),
                             [](const ir::Value* output) { return output != nullptr; });
      }
    }
    return role_;
  }

 private:
  void note(const ir::Node& user, int index) {
    const int64_t axis = user.integer("axis", 0);
    switch (user.op) {
      case Op::Gather:
      case Op::GatherElements:
      case Op::Scatter:
      case Op::ScatterElements: return limit(role_.indexes, index == 1 ? user.input(0) : nullptr, axis);
      case Op::GatherND:
      case Op::ScatterND: return limit(role_.indexes, index == 1 ? user.input(0) : nullptr, 0);
      case Op::RoiAlign: return limit(role_.indexes, index == 2 ? user.input(0) : nullptr, 0);
      case Op::MsEmbedLayerNormalization:
      case Op::MsQEmbedLayerNormalization:
        return limit(role_.indexes, index < 2 ? user.input(index == 0 ? 2 : 4) : nullptr, 0);
      case Op::LSTM:
      case Op::GRU:
      case Op::RNN:
        return limit(role_.measures, index == 4 ? user.input(0) : nullptr, user.integer("layout", 0));
      case Op::ReverseSequence:
        return limit(role_.measures, index == 1 ? user.input(0) : nullptr, user.integer("time_axis", 0));
      case Op::Less:
      case Op::LessOrEqual:
      case Op::Greater:
      case Op::GreaterOrEqual: return limit(role_.measures, range_behind(user.input(1 - index)), 0);
      case Op::Sub:  // `1 - mask`, which is then multiplied by the lowest float.
        if (is_whole_ && index == 1 && facts_[*user.input(0)].reals() == std::vector{1.0})
          role_.compared_with.insert({0, 1});
        return;
      case Op::Equal:
        if (const auto values = facts_[*user.input(1 - index)].reals())
          role_.compared_with.insert(values->begin(), values->end());
        return;
      default: return;
    }
  }

  static const ir::Value* range_behind(const ir::Value* value) {
    while (value->producer != nullptr && only_moves_values({value->producer, 0}))
      value = value->producer->input(0);
    return value->producer != nullptr && value->producer->op == Op::Range ? value : nullptr;
  }

  void limit(std::optional<int64_t>& bound, const ir::Value* tensor, int64_t axis) const {
    const int rank = tensor != nullptr ? facts_[*tensor].rank() : -1;
    if (axis < -rank || axis >= rank) return;
    const auto size = sym::evaluate((*facts_[*tensor].shape)[(axis + rank) % rank], sizes_);
    if (size) bound = std::min(bound.value_or(*size), *size);
  }

  const analysis::Facts& facts_;
  const sym::Assignment& sizes_;
  Role role_;
  bool is_whole_ = false;
};

class Filler {
 public:
  Filler(Role role, ir::Type type, const std::vector<int64_t>& dims, Filling filling, uint64_t seed)
      : role_(std::move(role)),
        choices_(role_.compared_with.begin(), role_.compared_with.end()),
        type_(type),
        row_(dims.empty() ? 1 : dims.back()),
        is_small_(dims.size() <= 1 && row_ <= 4),
        filling_(filling),
        random_(seed) {}

  double element(int64_t index) {
    if (role_.measures)
      return static_cast<double>(index == 0 || filling_ != Filling::Varied ? *role_.measures
                                                                           : 1 + below(*role_.measures));
    // Large float tensors stay varied to the last: it is their small and whole companions that a model refuses.
    const bool is_signal = ir::is_float(type_) && !is_small_;
    if (filling_ >= Filling::Ones && !is_signal) return filling_ == Filling::Ones ? 1 : 0;
    if (role_.indexes) return static_cast<double>(below(*role_.indexes));
    if (choices_.size() > 1) return choices_[below(std::ssize(choices_))];
    // A switch, such as a sample rate: both ways are tried, and if the model refuses the other, this one.
    if (choices_.size() == 1 && is_small_ && (filling_ != Filling::Varied || below(2) == 0)) return choices_[0];
    const double unit = static_cast<double>(random_() >> 11) * 0x1p-53;
    if (ir::is_float(type_)) return filling_ == Filling::Varied ? 2 * unit - 1 : 0.05 + 0.95 * unit;
    if (ir::is_integer(type_) && ir::bits(type_) == 8)
      return static_cast<double>(ir::range(type_).lowest + below(256));
    // Whatever else is whole is taken for a mask. Each row keeps its first element, lest attention have nothing
    // to see.
    if (type_ == ir::Type::Bool || filling_ == Filling::Positive)
      return (index % row_ == 0 && row_ > 1) || unit < 0.7 ? 1 : 0;
    return static_cast<double>(index % row_ == 0 ? 1 + below(3) : below(4));
  }

 private:
  /// Not <random>'s distributions: they differ between libraries.
  int64_t below(int64_t limit) { return limit > 0 ? static_cast<int64_t>(random_() % limit) : 0; }

  Role role_;
  std::vector<double> choices_;
  ir::Type type_;
  int64_t row_;
  bool is_small_;
  Filling filling_;
  std::mt19937_64 random_;
};

}  // namespace

runner::Array make_input(const ir::Value& value, const analysis::Facts& facts, const sym::Assignment& sizes,
                         Filling filling, uint64_t seed) {
  const analysis::Fact& fact = facts[value];
  const auto dims =
      fact.shape && fact.container == ir::Container::Tensor ? sym::evaluate(*fact.shape, sizes) : std::nullopt;
  if (!dims || ir::bits(fact.type) == 0)
    decline("trtmend cannot make up {}, which is {}; give --inputs", code(value.name), to_string(fact));
  constexpr double kMostElements = 1 << 28;
  double count = 1;
  for (const int64_t dim : *dims) count *= static_cast<double>(std::max<int64_t>(dim, 0));
  if (count > kMostElements || std::ranges::any_of(*dims, [](int64_t dim) { return dim < 0; }))
    decline("{} would be too large", code(value.name));

  Filler filler(RoleFinder(facts, sizes).find(value), fact.type, *dims, filling, seed);
  std::vector<double> values(static_cast<size_t>(count));
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    const auto* real = fact.contents ? std::get_if<sym::Real>(&(*fact.contents)[i]) : nullptr;
    std::optional<double> known;
    if (real != nullptr) known = sym::evaluate(*real, sizes);
    if (fact.contents && real == nullptr)
      known = sym::evaluate(std::get<sym::Expr>((*fact.contents)[i]), sizes);
    values[i] = known ? *known : filler.element(i);
  }
  return {fact.type, *dims, ir::encode(fact.type, values)};
}

}  // namespace trtmend::verify
