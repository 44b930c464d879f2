#include "profile/constraints.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "profile/legal_sizes.h"
#include "support/text.h"

namespace trtmend::profile {
namespace {

using analysis::Requirement;
using Kind = Requirement::Kind;
using Requirements = std::vector<const Requirement*>;

constexpr size_t kLongestFormula = 60;

/// It relates different sizes, as a mask's length to a cache's, and says nothing of one alone.
bool is_relation(const Requirement& requirement) {
  return symbols_of(requirement).size() > 1 &&
         (requirement.kind == Kind::AtLeast || requirement.kind == Kind::Broadcast ||
          sym::symbols_of(requirement.a) != sym::symbols_of(requirement.b)) &&
         !(requirement.kind == Kind::Divisible && !requirement.b.is_constant());
}

const Requirement* first_broken(const Requirements& requirements, const sym::Assignment& values) {
  const auto found =
      std::ranges::find_if(requirements, [&](const Requirement* each) { return is_broken(*each, values); });
  return found != requirements.end() ? *found : nullptr;
}

/// "1, 5 to 9".
std::string list_runs(const Numbers& sorted) {
  std::vector<std::string> runs;
  for (size_t first = 0, last = 0; first < sorted.size(); first = ++last) {
    while (last + 1 < sorted.size() && sorted[last + 1] == sorted[last] + 1) ++last;
    runs.push_back(first == last ? std::to_string(sorted[first])
                                 : fmt::format("{} to {}", sorted[first], sorted[last]));
  }
  return fmt::format("{}", fmt::join(runs, " or "));
}

/// The legal values of one size. Formulas of nested floors are hard to solve and cheap to evaluate, so it tries
/// each value in a window, and reads the bounds and the period off the answers.
class Scan {
 public:
  Scan(Requirements requirements, sym::Assignment base, int symbol)
      : requirements_(std::move(requirements)), values_(std::move(base)), symbol_(symbol) {
    const int64_t window = std::clamp<int64_t>(2 * std::min(*values_[symbol], kWidest), kNarrowest, kWidest);
    is_legal_.resize(window + 1);
    for (int64_t value = 1; value <= window; ++value) {
      is_legal_[value] = try_value(value);
      if (is_legal_[value]) legal_.push_back(value);
    }
  }

  const ir::Node* culprit() const { return culprit_; }

  /// Completes "`height` ...". Empty if every value is legal.
  std::string describe() {
    constexpr size_t kMostListed = 4;
    if (legal_.empty()) return {};
    const int64_t last = legal_.back();
    const int64_t period = legal_.size() > kMostListed ? find_period(last) : 0;
    if (period == 0) {
      const Numbers few(legal_.end() - static_cast<ptrdiff_t>(std::min(legal_.size(), kMostListed)),
                        legal_.end());
      return few == legal_ || few.back() - few.front() < 4
                 ? "is " + list_runs(legal_)
                 : "has one of a few values, such as " + list_runs(few);
    }

    Numbers remainders;
    for (int64_t value = last - period + 1; value <= last; ++value) {
      if (is_legal_[value]) remainders.push_back(value % period);
    }
    std::ranges::sort(remainders);
    // Below `start`, a size may still get by through broadcasting, which is nothing to rely on.
    int64_t start = last / 2;
    while (start > 1 && (is_legal_[start - 1] || !std::ranges::binary_search(remainders, (start - 1) % period)))
      --start;

    std::vector<std::string> parts;
    if (period > 1) parts.push_back(describe_remainders(remainders, period));
    while (start > 1 && !std::ranges::binary_search(remainders, start % period)) ++start;
    if (start > 1) parts.push_back(fmt::format("at least {}", start));
    if (const auto highest = find_highest(last, period)) parts.push_back(fmt::format("at most {}", *highest));
    return parts.empty() ? "" : fmt::format("is {}", fmt::join(parts, ", and "));
  }

 private:
  static constexpr int64_t kNarrowest = 1100, kWidest = 1 << 17, kFarthest = 1 << 24;

  bool try_value(int64_t value) {
    values_[symbol_] = value;
    const Requirement* broken = first_broken(requirements_, values_);
    if (broken != nullptr) culprit_ = broken->node;
    return broken == nullptr;
  }

  /// Of the upper half of the legal values; 0 if they have none.
  int64_t find_period(int64_t last) const {
    const auto begin = is_legal_.begin() + last / 2;
    const auto end = is_legal_.begin() + last + 1;
    for (int64_t period = 1; 4 * period <= last; ++period) {
      if (std::equal(begin + period, end, begin)) return period;
    }
    return 0;
  }

  std::optional<int64_t> find_highest(int64_t legal, int64_t period) {
    int64_t steps = kFarthest / period;
    if (try_value(legal + steps * period)) return std::nullopt;
    for (steps = static_cast<int64_t>(std::bit_floor<uint64_t>(steps)); steps > 0; steps /= 2) {
      if (try_value(legal + steps * period)) legal += steps * period;
    }
    return legal;
  }

  static std::string describe_remainders(const Numbers& remainders, int64_t period) {
    if (remainders.front() != 0)
      return fmt::format("{} more than a multiple of {}", list_runs(remainders), period);
    Numbers above, below;
    for (const int64_t remainder : remainders) {
      if (2 * remainder > period) below.insert(below.begin(), period - remainder);
      if (2 * remainder <= period && remainder != 0) above.push_back(remainder);
    }
    std::vector<std::string> others;
    if (!below.empty()) others.push_back(list_runs(below) + " less");
    if (!above.empty()) others.push_back(list_runs(above) + " more");
    return fmt::format("a multiple of {}{}", period,
                       others.empty() ? "" : fmt::format(" (or {})", fmt::join(others, ", or ")));
  }

  Requirements requirements_;
  sym::Assignment values_;
  int symbol_;
  std::vector<bool> is_legal_;
  Numbers legal_;
  const ir::Node* culprit_ = nullptr;
};

std::vector<std::string> names_in(const Requirement& requirement, const analysis::Facts& facts) {
  std::vector<std::string> names;
  for (const int symbol : symbols_of(requirement)) names.push_back(facts.scope().name(symbol));
  return names;
}

std::string describe_relation(const Requirement& requirement, const analysis::Facts& facts) {
  // A table that is sliced to a length, and must then match that length.
  for (const auto& [cut, length] : {std::pair(requirement.a, requirement.b), {requirement.b, requirement.a}}) {
    const sym::Atom* least = cut.atom();
    if (requirement.kind == Kind::AtLeast || least == nullptr || least->kind != sym::Atom::Kind::Min) continue;
    if (least->a == length || least->b == length)
      return describe_relation({Kind::AtLeast, least->a == length ? least->b : least->a, length}, facts);
  }
  if (requirement.kind == Kind::AtLeast && requirement.a.is_constant() &&
      to_string(requirement.b).size() <= kLongestFormula)
    return fmt::format("{} is at most {}", code(to_string(requirement.b)), requirement.a.offset());
  const std::string a = to_string(requirement.a);
  const std::string b = to_string(requirement.b);
  if (std::max(a.size(), b.size()) > kLongestFormula) {
    const std::vector<std::string> names = names_in(requirement, facts);
    return some_names({names.begin(), names.end()}) + " fit each other";
  }
  const std::string_view verb = requirement.kind == Kind::AtLeast     ? "is at least"
                                : requirement.kind == Kind::Divisible ? "is a multiple of"
                                                                      : "equals";
  return fmt::format("{} {} {}{}", code(a), verb, requirement.b.is_constant() ? b : code(b),
                     requirement.kind == Kind::Broadcast ? ", or one of them is 1" : "");
}

/// Whether it fails somewhere near `base` where all of `known` hold. Most relations repeat an earlier one.
bool is_news(const Requirement& relation, const Requirements& known, sym::Assignment values) {
  for (const int symbol : symbols_of(relation)) {
    const std::optional<int64_t> base = values[symbol];
    if (!base) return false;
    for (const int64_t value : {*base + 1, *base + 32, 2 * *base, 64 * *base, *base / 2 + 1, int64_t{2}}) {
      values[symbol] = value;
      if (is_broken(relation, values) && first_broken(known, values) == nullptr) return true;
    }
    values[symbol] = base;
  }
  return false;
}

}  // namespace

std::vector<Constraint> constraints_of(const analysis::Facts& facts, const sym::Assignment& base) {
  const LegalSizes legal(facts);
  std::vector<Constraint> constraints;
  for (int symbol = 0; symbol < facts.input_symbol_count(); ++symbol) {
    Requirements own = legal.about(symbol);
    std::erase_if(own, [](const Requirement* each) { return is_relation(*each); });
    if (own.empty() || !base[symbol]) continue;
    Scan scan(std::move(own), base, symbol);
    const std::string& name = facts.scope().name(symbol);
    if (const std::string text = scan.describe(); !text.empty())
      constraints.push_back({fmt::format("{} {}", code(name), text), {name}, scan.culprit()});
  }
  Requirements known;
  for (const Requirement& each : legal.all()) {
    if (!is_relation(each)) known.push_back(&each);
  }
  for (const Requirement& each : legal.all()) {
    if (!is_relation(each) || !is_news(each, known, base)) continue;
    constraints.push_back({describe_relation(each, facts), names_in(each, facts), each.node});
    known.push_back(&each);
  }
  return constraints;
}

std::optional<Gap> gap_in(const analysis::Facts& facts, const Points& points) {
  constexpr int64_t kMostTried = 1024;
  const LegalSizes legal(facts);
  // Sizes that must move together fail as soon as one moves alone, which is less of a surprise.
  for (const bool relations : {false, true}) {
    for (int symbol = 0; symbol < facts.input_symbol_count(); ++symbol) {
      Requirements requirements = legal.about(symbol);
      std::erase_if(requirements, [&](const Requirement* each) { return is_relation(*each) != relations; });
      sym::Assignment values = points.values[analysis::kOpt];
      if (requirements.empty() || !values[symbol]) continue;
      const int64_t min = *points.values[analysis::kMin][symbol];
      const int64_t max = *points.values[analysis::kMax][symbol];
      for (int64_t value = min, tried = 0; value < max && tried < kMostTried; ++tried) {
        values[symbol] = ++value;
        if (const Requirement* broken = first_broken(requirements, values))
          return Gap{sizes_in(*broken, facts, values), why_broken(*broken, values)};
      }
    }
  }
  return std::nullopt;
}

std::string sizes_in(const Requirement& requirement, const analysis::Facts& facts,
                     const sym::Assignment& values) {
  std::vector<std::string> sizes;
  for (const int symbol : symbols_of(requirement))
    sizes.push_back(fmt::format("{} is {}", code(facts.scope().name(symbol)), values[symbol].value_or(0)));
  return fmt::format("{}", fmt::join(sizes, " and "));
}

std::string why_broken(const Requirement& requirement, const sym::Assignment& values) {
  const int64_t a = *sym::evaluate(requirement.a, values);
  const int64_t b = *sym::evaluate(requirement.b, values);
  const std::string node =
      fmt::format("the {} {}", requirement.node->op_type, code(requirement.node->original().label()));
  switch (requirement.kind) {
    case Kind::Equal:
      if (requirement.node->op == ir::Op::Reshape)
        return fmt::format("{} would turn {} elements into {}", node, a, b);
      return fmt::format("{} needs two sizes to be equal, and they are {} and {}", node, a, b);
    case Kind::Broadcast: return fmt::format("{} cannot broadcast a size of {} with one of {}", node, a, b);
    case Kind::AtLeast:
      if (requirement.node->has("kernel_shape") || requirement.node->op == ir::Op::Conv)
        return fmt::format("{} gets an input that is too small for its window", node);
      return fmt::format("{} has a size of {} where it needs at least {}", node, a, b);
    case Kind::Divisible: return fmt::format("{} must divide {} by {}", node, a, b);
  }
  return {};
}

}  // namespace trtmend::profile
