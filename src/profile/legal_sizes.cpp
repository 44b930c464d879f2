#include "profile/legal_sizes.h"

#include <algorithm>

namespace trtmend::profile {

using analysis::Requirement;

bool is_broken(const Requirement& requirement, const sym::Assignment& values) {
  const auto a = sym::evaluate(requirement.a, values);
  const auto b = sym::evaluate(requirement.b, values);
  return a && b && !requirement.holds(*a, *b);
}

std::set<int> symbols_of(const Requirement& requirement) {
  std::set<int> symbols = sym::symbols_of(requirement.a);
  symbols.merge(sym::symbols_of(requirement.b));
  return symbols;
}

namespace {

bool is_on_then_side(const ir::Node& node) {
  for (const ir::Graph* graph = node.graph; graph->owner != nullptr; graph = graph->parent()) {
    const auto* otherwise = graph->owner->get<ir::Graph*>("else_branch");
    if (otherwise != nullptr && *otherwise == graph) return false;
  }
  return true;
}

/// PyTorch exports `x.squeeze(d)` of a dynamic size as "if it is 1, Squeeze", and the rest expects that it was.
std::vector<Requirement> squeezes_taken(const analysis::Facts& facts) {
  std::vector<Requirement> taken;
  ir::walk(facts.model().graph, [&](const ir::Node& node) {
    const auto* branch = node.op == ir::Op::If ? node.get<ir::Graph*>("then_branch") : nullptr;
    if (branch == nullptr || (*branch)->nodes.empty() || (*branch)->nodes.back()->op != ir::Op::Squeeze) return;
    if (const auto condition = facts[*node.input(0)].exprs(); condition && condition->size() == 1)
      taken.push_back({Requirement::Kind::Equal, condition->front(), 1, &node, false});
  });
  return taken;
}

}  // namespace

LegalSizes::LegalSizes(const analysis::Facts& facts, const std::vector<bool>& chosen, Branches branches)
    : by_symbol_(facts.input_symbol_count()), sets_a_size_(facts.input_symbol_count()) {
  const int count = facts.input_symbol_count();
  for (int symbol = 0; symbol < count; ++symbol) sets_a_size_[symbol] = !facts.source(symbol).is_element;
  std::set<std::tuple<Requirement::Kind, int64_t, const sym::Sum*, int64_t, const sym::Sum*>> seen;
  const auto keep = [&](Requirement each) {
    const int newest = std::max(each.a.newest_symbol(), each.b.newest_symbol());
    if (newest < 0 || newest >= count) return;
    if (!each.always_runs && branches != Branches::All &&
        (branches == Branches::None || !is_on_then_side(*each.node)))
      return;
    if (!seen.emplace(each.kind, each.a.offset(), each.a.sum(), each.b.offset(), each.b.sum()).second) return;
    const std::set<int> symbols = symbols_of(each);
    const bool is_ours =
        !chosen.empty() && std::ranges::any_of(symbols, [&](int symbol) { return chosen[symbol]; });
    if (!is_ours && !each.always_runs) return;
    if (is_ours && each.kind == Requirement::Kind::Broadcast) each.kind = Requirement::Kind::Equal;
    requirements_.push_back(each);
    for (const int symbol : symbols) {
      by_symbol_[symbol].push_back(&requirements_.back());
      sets_a_size_[symbol] = true;
    }
  };
  std::ranges::for_each(facts.requirements(), keep);
  if (branches != Branches::None) std::ranges::for_each(squeezes_taken(facts), keep);
}

const Requirement* LegalSizes::first_broken(const sym::Assignment& values) const {
  const auto found =
      std::ranges::find_if(requirements_, [&](const Requirement& each) { return is_broken(each, values); });
  return found != requirements_.end() ? &*found : nullptr;
}

size_t LegalSizes::count_broken(const sym::Assignment& values, int symbol) const {
  return std::ranges::count_if(by_symbol_[symbol],
                               [&](const Requirement* each) { return is_broken(*each, values); });
}

// A local search: mend the first broken requirement by the one change that leaves the fewest broken.
std::optional<sym::Assignment> LegalSizes::nearest(sym::Assignment values,
                                                   std::span<const sym::Interval> ranges) const {
  constexpr int64_t kFarthest = 4096;
  constexpr int64_t kLargest = int64_t{1} << 31;
  constexpr int kMostTrials = 300;
  std::set<sym::Assignment> visited{values};
  for (size_t step = 0; step < 8 + 4 * values.size(); ++step) {
    const Requirement* broken = first_broken(values);
    if (broken == nullptr) return values;
    const int64_t bound = std::clamp(*sym::evaluate(broken->b, values), -kLargest, kLargest);
    const int64_t shortfall =
        std::abs(std::clamp(*sym::evaluate(broken->a, values), -kLargest, kLargest) - bound);
    std::optional<std::tuple<int64_t, bool, int64_t, int, int64_t>>
        best;  // Change in failures, is 1, distance; symbol, value.
    for (const int symbol : symbols_of(*broken)) {
      if (ranges[symbol].lo == ranges[symbol].hi) continue;
      const int64_t start = *values[symbol];
      const auto before = static_cast<int64_t>(count_broken(values, symbol));
      int trials = 0;
      for (int64_t nth = 1; nth <= kFarthest + 2 && trials < kMostTrials; ++nth) {
        // Past the near values come the two that mend most linear requirements, however far they are.
        const int64_t distance = nth <= kFarthest       ? nth
                                 : nth == kFarthest + 1 ? shortfall
                                                        : std::abs(start - bound);
        for (const int64_t value : {start + distance, start - distance}) {
          values[symbol] = value;
          if (!ranges[symbol].contains(value) || is_broken(*broken, values) || visited.contains(values))
            continue;
          const auto left = static_cast<int64_t>(count_broken(values, symbol));
          // A size of 1 broadcasts with anything, and so would hide a fault.
          const std::tuple candidate(left - before, value <= 1, distance, -symbol, value);
          best = best ? std::min(*best, candidate) : candidate;
          trials = left == 0 && value > 1 ? kMostTrials : trials + 1;
        }
      }
      values[symbol] = start;
    }
    if (!best) return std::nullopt;
    values[-std::get<3>(*best)] = std::get<4>(*best);
    visited.insert(values);
  }
  return std::nullopt;
}

std::vector<sym::Assignment> sample_sizes(const analysis::Facts& facts) {
  const LegalSizes legal(facts);
  const int count = facts.input_symbol_count();
  std::vector<sym::Interval> ranges;
  for (int symbol = 0; symbol < count; ++symbol) {
    const auto lowest = facts.in_profile(symbol, analysis::kMin);
    ranges.push_back(lowest ? sym::Interval{*lowest, *facts.in_profile(symbol, analysis::kMax)}
                            : sym::Interval::at_least(1));
  }
  std::vector<sym::Assignment> samples;
  sym::Assignment smallest;
  for (const int sample : {0, 1, 2, 3}) {
    sym::Assignment wanted(count);
    std::vector<sym::Interval> allowed = ranges;
    for (int symbol = 0, order = 0; symbol < count; ++symbol) {
      if (const auto opt = facts.in_profile(symbol, analysis::kOpt)) {
        const int64_t between =
            symbol % 2 == 0 ? (*opt + ranges[symbol].hi + 1) / 2 : (*opt + ranges[symbol].lo) / 2;
        wanted[symbol] = sample < 3 ? facts.in_profile(symbol, static_cast<analysis::Point>(sample)) : between;
        if (sample < 3) allowed[symbol] = sym::Interval::exactly(*wanted[symbol]);
      } else if (legal.sets_a_size(symbol)) {
        // The first axis is the batch more often than not, and costs the most time for the least news.
        const bool is_batch = !facts.source(symbol).is_element && facts.source(symbol).index == 0 &&
                              facts[*facts.source(symbol).value].rank() > 1;
        const int64_t base = sample == 0 ? 1 : *smallest[symbol];
        wanted[symbol] =
            sample == 0 ? 1
                        : base + (is_batch ? 1 + (sample + order) % 2 : sample * (base / 4 + 2) + order % 5);
        ++order;
      }
    }
    const sym::Assignment found = legal.nearest(wanted, allowed).value_or(wanted);
    if (sample == 0) smallest = found;
    if (std::ranges::count(samples, found) == 0) samples.push_back(found);
  }
  return samples;
}

}  // namespace trtmend::profile
