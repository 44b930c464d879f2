#include "profile/complete.h"

#include <algorithm>
#include <numeric>

#include "profile/graph_faults.h"
#include "profile/legal_sizes.h"
#include "profile/review.h"
#include "profile/spelling.h"
#include "support/text.h"

namespace trtmend::profile {
namespace {

using analysis::kMax;
using analysis::kMin;
using analysis::kOpt;
using Three = std::array<int64_t, 3>;

/// Whether data picks rows along an axis of this size, as a graph's edges pick its nodes. That is no batch.
bool is_indexed(int symbol, const analysis::Facts& facts) {
  return std::ranges::any_of(facts.model().graph.nodes, [&](const ir::Node* node) {
    if (node->op != ir::Op::Gather || node->integer("axis", 0) != 0 || node->input(1) == nullptr) return false;
    const analysis::Fact& table = facts[*node->input(0)];
    const sym::Atom* rows = table.rank() > 0 ? table.shape->front().atom() : nullptr;
    return rows != nullptr && rows->symbol == symbol && facts[*node->input(1)].level == analysis::Level::Data;
  });
}

/// A file says nothing of the sizes that it is meant for, so this goes by where the size stands.
Three usual_sizes(const Input& input, size_t index, const analysis::Facts& facts) {
  constexpr Three kBatch{1, 2, 4}, kImage{128, 256, 512}, kTokens{1, 16, 32}, kCache{0, 16, 32},
      kFrames{16, 32, 64};
  if (input.is_shape_tensor) return input.slots.size() > 1 ? kImage : kTokens;
  const std::string name = lower_case(input.slots[index].name);
  const auto is_called = [&](std::string_view word) { return name.find(word) != std::string::npos; };
  const size_t rank = input.slots.size();
  const bool is_length = is_called("seq") || is_called("len") || is_called("time");
  if (is_called("batch")) return kBatch;
  if (index == 0 && rank > 1 && !is_length)
    return rank == 2 && ir::is_float(facts[*input.value].type) && is_indexed(input.slots[index].symbol, facts)
               ? kFrames
               : kBatch;
  if (rank > 3 && !is_called("height") && !is_called("width") &&
      facts.scope().range(input.slots[index].symbol).lo == 0 && (is_length || index + 2 == rank))
    return kCache;
  // A recurrent state has its layers first, and then the batch.
  if (index == 1 && rank == 3 && input.slots.front().fixed &&
      lower_case(input.name()).find("state") != std::string::npos)
    return kBatch;
  if (is_called("num")) return kTokens;
  const ir::Type type = facts[*input.value].type;
  if (rank == 4 && (ir::is_float(type) || type == ir::Type::UInt8) && !is_length) return kImage;
  if (is_called("height") || is_called("width")) return rank <= 4 ? kImage : kFrames;
  return ir::is_float(type) ? kFrames : kTokens;
}

/// What the user asked of a slot, if that can be made out.
std::optional<Three> asked_of(const Input& input, size_t index, const Given& given) {
  const auto found = given.inputs.find(input.name());
  if (found == given.inputs.end()) return std::nullopt;
  Three sizes{};
  for (const analysis::Point point : analysis::kPoints) {
    const Numbers& numbers = found->second.points[point];
    if (numbers.size() != input.slots.size() || (numbers[index] < 0 && !input.is_shape_tensor))
      return std::nullopt;
    sizes[point] = std::clamp<int64_t>(numbers[index], std::numeric_limits<int32_t>::min(),
                                       std::numeric_limits<int32_t>::max());
  }
  std::ranges::sort(sizes);
  return sizes;
}

class Completion {
 public:
  Completion(const analysis::Facts& facts, const Given& given)
      : facts_(facts),
        given_(given),
        inputs_(inputs_of(facts)),
        wanted_(facts.input_symbol_count()),
        is_free_(facts.input_symbol_count(), true),
        lenient_(facts) {
    for (const Input& input : inputs_) {
      for (size_t i = 0; i < input.slots.size(); ++i) {
        const int symbol = input.slots[i].symbol;
        if (symbol < 0 || !is_free_[symbol]) continue;
        const auto asked = asked_of(input, i, given);
        if (asked || !wanted_[symbol]) wanted_[symbol] = asked ? *asked : usual_sizes(input, i, facts);
        is_free_[symbol] = !asked;
      }
    }
    for (const Branches branches : {Branches::All, Branches::Then, Branches::None}) {
      const size_t count = strict_.emplace_back(facts, is_free_, branches).all().size();
      if (count == lenient_.all().size()) break;
    }
  }

  Ranges run(const target::Target& target) {
    for (const analysis::Point point : analysis::kPoints) settle(point);
    shrink_to_volume(target);
    Ranges ranges;
    for (const Input& input : inputs_) {
      if (!input.needs_profile()) continue;
      Range& range = ranges.emplace_back(Range{std::string(input.name()), {}, input.is_shape_tensor});
      for (size_t i = 0; i < input.slots.size(); ++i) {
        const Input::Slot& slot = input.slots[i];
        for (const analysis::Point point : analysis::kPoints) {
          range.points[point].push_back(slot.symbol >= 0 ? *values_[point][slot.symbol]
                                        : slot.fixed
                                            ? *slot.fixed
                                            : asked_of(input, i, given_).value_or(Three{1, 1, 1})[point]);
        }
      }
    }
    return ranges;
  }

 private:
  /// Moves only the sizes that the user left open, and failing that any.
  void settle(analysis::Point point) {
    sym::Assignment wanted(wanted_.size());
    std::vector<sym::Interval> open(wanted_.size()), pinned(wanted_.size());
    for (size_t symbol = 0; symbol < wanted_.size(); ++symbol) {
      if (!wanted_[symbol]) continue;
      const Three& sizes = *wanted_[symbol];
      const int64_t least = point == kMin ? std::min<int64_t>(sizes[kMin], 1) : *values_[point - 1][symbol];
      // Where the graph pushed the size up, the next point keeps its distance.
      const bool was_raised =
          point != kMin && is_free_[symbol] && least > sizes[point - 1] && least >= sizes[point];
      wanted[symbol] = was_raised ? 2 * least : std::max(sizes[point], least);
      open[symbol] = sym::Interval::at_least(least);
      pinned[symbol] = is_free_[symbol] ? open[symbol] : sym::Interval::exactly(*wanted[symbol]);
    }
    std::optional<sym::Assignment> found;
    for (auto each = strict_.begin(); each != strict_.end() && !found; ++each)
      found = each->nearest(wanted, pinned);
    if (!found) found = lenient_.nearest(wanted, pinned);
    if (!found) found = move_any(wanted, open);
    values_[point] = found.value_or(wanted);
  }

  /// Where no one size can mend a requirement, as when a sum is too large, all of its sizes give way together.
  std::optional<sym::Assignment> move_any(sym::Assignment wanted, std::span<const sym::Interval> ranges) const {
    constexpr int kMostRetreats = 16;
    const LegalSizes strict(facts_, std::vector(wanted.size(), true));
    for (int retreats = 0; retreats < kMostRetreats; ++retreats) {
      for (const LegalSizes* legal : {&strict, &lenient_}) {
        if (auto found = legal->nearest(wanted, ranges)) return found;
      }
      const sym::Assignment before = wanted;
      for (const analysis::Requirement& each : lenient_.all()) {
        if (!is_broken(each, before)) continue;
        for (const int symbol : symbols_of(each))
          wanted[symbol] = std::midpoint(ranges[symbol].lo, *before[symbol]);
      }
      if (wanted == before) break;
    }
    return std::nullopt;
  }

  /// Halves the first size of the tensor that is too large, at the highest point that can give way.
  void shrink_to_volume(const target::Target& target) {
    constexpr int kMostHalvings = 64;
    for (int round = 0; round < kMostHalvings; ++round) {
      const ir::Value* large = first_too_large(facts_, target, values_[kMax]);
      if (large == nullptr || (!halve(*large, kOpt) && !halve(*large, kMin))) return;
      for (const analysis::Point point : {kOpt, kMax}) settle(point);
    }
  }

  bool halve(const ir::Value& large, analysis::Point floor) {
    for (const sym::Expr size : *facts_[large].shape) {
      for (const int symbol : sym::symbols_of(size)) {
        Three& sizes = *wanted_[symbol];
        if (sizes[kMax] <= sizes[floor]) continue;
        sizes[kMax] = std::max(sizes[kMax] / 2, sizes[floor]);
        sizes[kOpt] = std::min(sizes[kOpt], sizes[kMax]);
        return true;
      }
    }
    return false;
  }

  const analysis::Facts& facts_;
  const Given& given_;
  const std::vector<Input> inputs_;
  std::vector<std::optional<Three>> wanted_;  // By symbol.
  std::vector<bool> is_free_;
  const LegalSizes lenient_;
  std::deque<LegalSizes> strict_;  // The most demanding first.
  std::array<sym::Assignment, 3> values_;
};

}  // namespace

Ranges complete(const analysis::Facts& facts, const target::Target& target, const Given& given) {
  return Completion(facts, given).run(target);
}

void Advice::add_faults_to(std::vector<diag::Finding>& findings, std::span<const std::string> ignored) const {
  // Where the model's names are at fault and not the shapes, a rule has said so.
  const bool names_are_blamed = std::ranges::any_of(findings, [](const diag::Finding& finding) {
    return finding.rule == "dimension-name" && finding.blocks();
  });
  std::ranges::copy_if(faults, std::back_inserter(findings), [&](const diag::Finding& fault) {
    return std::ranges::count(ignored, fault.rule) == 0 && !(names_are_blamed && fault.rule == kNamedDimension);
  });
}

Advice advise(ir::Model& model, const analysis::Facts& facts, const target::Target& target,
              const ShapeFlags& flags) {
  const Given given = read_shapes(flags, model, target);
  Advice advice{is_empty(flags) ? Faults() : review(model, facts, target, given)};
  // The facts believe the profile where it parts sizes of one name, and the builder will not.
  advice.ranges = advice.faults.has(kNamedDimension)
                      ? complete(analysis::Facts(model, {.plugins = facts.premises().plugins}), target, given)
                      : complete(facts, target, given);
  for (diag::Finding& fault : advice.faults) {
    if (fault.rule == kSyntax) fault.severity = diag::Severity::Risk;
  }
  if (!advice.faults.empty()) {
    const std::string better = trtexec_shapes(advice.ranges, target);
    advice.faults.front().help = better.empty() ? "leave the shapes out" : "use " + better;
  }
  return advice;
}

}  // namespace trtmend::profile
