// NonMaxSuppression as a Loop. Both forms break ties for the earlier box, and give the same after more
// iterations than they need, so they hold where a parser ignores a Loop's condition.

#include "forms/core/suppression.h"

#include <algorithm>

namespace trtmend::forms {
namespace {

constexpr int64_t kAllRows = 1'000'000'000;

/// The low and high edges along each of the two axes.
struct Boxes {
  std::array<Val, 2> low, high;

  template <class Change>
  Boxes each(Change change) const {
    return {{change(low[0]), change(low[1])}, {change(high[0]), change(high[1])}};
  }
  Val area() const { return (high[0] - low[0]) * (high[1] - low[1]); }
};

/// Boxes without area give 0 / 0, which exceeds nothing.
Val overlap_exceeds(const Boxes& a, const Boxes& b, Val threshold) {
  const auto shared_edge = [&](int axis) {
    return max(min(a.high[axis], b.high[axis]) - max(a.low[axis], b.low[axis]), 0);
  };
  const Val shared = shared_edge(0) * shared_edge(1);
  return shared / (a.area() + b.area() - shared) > threshold;
}

/// The anchor's inputs, with their defaults. Scores and masks are [batch, class, box].
struct Candidates {
  Candidates(Builder& builder, int64_t rows, Val real) : b(builder), scores(b.input(1)), needed(rows) {
    if (scores.rank() != 3 || b.input(0).rank() != 3) decline("its boxes or scores are not of rank 3");
    const auto column = [&](int index) { return b.unsqueeze(b.pick(b.input(0), 2, index), {1}); };
    const bool has_centres = b.anchor().integer("center_point_box", 0) != 0;
    for (int axis = 0; axis < 2; ++axis) {
      const Val p = column(axis);
      const Val q = column(axis + 2);
      boxes.low[axis] = has_centres ? p - q * 0.5 : min(p, q);
      boxes.high[axis] = has_centres ? p + q * 0.5 : max(p, q);
    }
    threshold = b.input(3) ? b.reshape(b.input(3), {}) : b.scalar(scores.type(), 0);
    admitted = b.input(4) ? b.cast(scores > b.reshape(b.input(4), {}), Type::Float)
                          : b.full(Type::Float, scores.shape(), 1);
    if (real) admitted = where(real, admitted, 0);
    box_count = scores.dim(2);
    const std::optional<int64_t> limit = b.input(2) ? b.input(2).fact().scalar() : 0;
    per_class = sym::min(box_count, std::clamp<int64_t>(limit.value_or(needed), 0, needed));
    most_kept = b.emit_scalar(per_class);
    if (!limit) most_kept = min(max(b.reshape(b.input(2), {}), 0), most_kept);
  }

  Val any(Val flags) const { return b.reduce(Op::ReduceSum, flags, {0, 1, 2}, false) > 0; }

  /// The anchor's result from the boxes that are kept, and the int32 rank of each in its class.
  Prefix finish(Val kept, Val ranks) const {
    const Expr groups = scores.dim(0) * scores.dim(1);
    const Val sizes = b.reduce(Op::ReduceSum, b.cast(kept, Type::Int32), {2}, false);
    Val count = flat(sizes);
    if (groups != 1) {
      const auto [before, total] = tally(count);
      ranks = ranks + b.reshape(before, {scores.dim(0), scores.dim(1), 1});
      count = total;
    }
    // What is not wanted goes to a spare place at the end.
    const Expr room = sym::min(groups * per_class, needed);
    const Val spare = b.emit_scalar(room, Type::Int32);
    const Val goals = flat(where(kept, min(ranks, spare), spare));
    const Val places =
        b.op(Op::ScatterND, {b.full(Type::Int32, {room + 1}, 0), b.cast(b.unsqueeze(goals, {1}), Type::Int64),
                             b.iota(groups * box_count, Type::Int32)});
    const Vals columns = unravel(b.unsqueeze(b.slice(places, 0, 0, -1), {1}), scores.shape());
    return {b.cast(b.concat(columns, 1), Type::Int64), min(count, spare)};
  }

  Builder& b;
  Val scores, threshold, most_kept;
  Val admitted;  ///< 1 or 0.
  Boxes boxes;   ///< Each edge is [batch, 1, box].
  int64_t needed;
  Expr box_count;
  Expr per_class;  ///< No class keeps more.
};

/// A box stays unless a better one that stays overlaps it. Each pass settles at least one more, and a few
/// passes usually settle all.
Prefix suppress_by_pairs(const Candidates& c) {
  Builder& b = c.b;
  const auto own = [&](Val x) { return b.unsqueeze(x, {x.rank()}); };
  const auto other = [&](Val x) { return b.unsqueeze(x, {x.rank() - 1}); };
  const Val places = b.iota(c.box_count, Type::Int32);
  const Val is_better = (other(c.scores) > own(c.scores)) |
                        (equal(other(c.scores), own(c.scores)) & (other(places) < own(places)));
  const Val threats =
      b.cast(is_better & overlap_exceeds(c.boxes.each(own), c.boxes.each(other), c.threshold), Type::Float);
  const Val stays = c.box_count == 1
                        ? c.admitted > 0
                        : b.loop(b.emit_scalar(c.box_count), {c.admitted}, [&](Val, const Vals& carried) {
                            const Val beaten = b.reduce(Op::ReduceMax, threats * other(carried[0]), {3}, false);
                            const Val next = where(beaten > 0, 0, c.admitted);
                            return Builder::Iteration{{next}, {}, c.any(b.op(Op::Abs, {next - carried[0]}))};
                          })[0] > 0;
  const Val ranks = b.reduce(Op::ReduceSum, b.cast(is_better & other(stays), Type::Int32), {3}, false);
  return c.finish(stays & (ranks < b.cast(c.most_kept, Type::Int32)), ranks);
}

/// Takes the best box of every class at once, and drops those that it overlaps.
Prefix suppress_greedily(const Candidates& c) {
  Builder& b = c.b;
  const Val places = b.iota(c.box_count, Type::Int32);
  const Val last = b.emit_scalar(c.box_count - 1, Type::Int32);
  const Boxes of_class = c.boxes.each([&](Val edge) { return b.expand(edge, c.scores.shape()); });
  const Vals start{c.admitted, b.full(Type::Int32, c.scores.shape(), -1)};
  const Val ranks = b.loop(c.most_kept, start, [&](Val step, const Vals& carried) {
    const Val alive = carried[0] > 0;
    const Val scores = where(alive, c.scores, -std::numeric_limits<double>::infinity());
    // Not ArgMax: TensorRT does not say which of equals it takes.
    const Val is_top = alive & equal(scores, b.reduce(Op::ReduceMax, scores, {2}));
    const Val best = b.reduce(Op::ReduceMin, where(is_top, places, last), {2});
    const Val is_taken = is_top & equal(places, best);
    const Boxes taken = of_class.each([&](Val edge) {
      return b.op(Op::GatherElements, {edge, best}, {{"axis", 2}});
    });
    const Val left = where(is_taken | overlap_exceeds(c.boxes, taken, c.threshold), 0, carried[0]);
    return Builder::Iteration{{left, where(is_taken, b.cast(step, Type::Int32), carried[1])}, {}, c.any(left)};
  })[1];
  return c.finish(ranks > -1, ranks);
}

/// How many of its first rows the users of `value` read.
int64_t rows_read(const ir::Value& value, const analysis::Facts& facts) {
  int64_t most = 0;
  if (value.is_output) {
    const ir::Node* owner = value.graph->owner;
    if (owner == nullptr || owner->op != Op::If) return kAllRows;
    for (size_t i = 0; i < value.graph->outputs.size(); ++i) {
      if (value.graph->outputs[i].value == &value && owner->output(i) != nullptr)
        most = std::max(most, rows_read(*owner->output(i), facts));
    }
  }
  for (const auto& [user, index] : value.uses) {
    const auto is = [&, node = user](size_t input, int64_t number, bool if_absent) {
      return node->input(input) != nullptr ? facts[*node->input(input)].scalar() == number : if_absent;
    };
    if (index != 0) return kAllRows;
    const bool cuts_front = user->op == Op::Slice && is(1, 0, false) && is(3, 0, true) && is(4, 1, true);
    const int64_t end = cuts_front ? facts[*user->input(2)].scalar().value_or(-1) : -1;
    const bool keeps_rows = user->op == Op::Cast || user->op == Op::Identity ||
                            (user->op == Op::Gather && user->integer("axis", 0) == 1) ||
                            (user->op == Op::Squeeze && is(1, 1, false)) ||
                            (user->op == Op::Slice && is(3, 1, false));
    most = std::max(most, end >= 0 ? end : keeps_rows ? rows_read(*user->output(), facts) : kAllRows);
  }
  return std::min(most, kAllRows);
}

}  // namespace

Prefix suppress(Builder& b, int64_t needed, Val real) {
  constexpr int64_t kMostPairs = int64_t{1} << 25;
  const Candidates candidates(b, needed, real);
  const int64_t pairs =
      b.facts().bounds_in_profile(sym::product(candidates.scores.shape()) * candidates.box_count).hi;
  // An iteration costs as much as comparing each box with a few others.
  constexpr int64_t kRowsPerIteration = 16;
  const int64_t iterations = b.facts().bounds_in_profile(candidates.per_class).hi;
  if (pairs > kMostPairs ||
      iterations <= b.facts().bounds_in_profile(candidates.box_count).hi / kRowsPerIteration) {
    b.note("the Loop runs once for each box that the fullest class keeps");
    return suppress_greedily(candidates);
  }
  b.note(fmt::format("it compares up to {} pairs of boxes, in a Loop that usually ends after a few passes",
                     pairs));
  return suppress_by_pairs(candidates);
}

int64_t rows_needed(const ir::Node& suppression, const analysis::Facts& facts) {
  return rows_read(*suppression.output(), facts);
}

}  // namespace trtmend::forms
