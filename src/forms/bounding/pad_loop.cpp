// A Loop that collects results runs as often as it ever could. The spare iterations change nothing.

#include <algorithm>
#include <utility>

#include "analysis/loops.h"
#include "forms/bounding/step.h"
#include "forms/core/compaction.h"
#include "forms/core/formulas.h"
#include "forms/core/indices.h"

namespace trtmend::forms {
namespace {

class PaddedLoop {
 public:
  explicit PaddedLoop(Step& step) : s_(step), b_(step.b), sizes_(step.sizes), loop_(step.node, step.b.facts()) {
    // What has no bound cannot be given one in the body.
    for (ir::Value* value : ir::values_read(s_.node)) s_.padder[value].data();
    for (size_t i = 0; i < loop_.carried_count(); ++i) {
      if (const ir::Node* append = loop_.appender(i)) collections_.push_back({i, append->input(1), append});
    }
    for (size_t i = loop_.carried_count(); i < s_.node.outputs.size(); ++i)
      collections_.push_back({i, loop_.body.outputs[i + 1].value});
    count_trips();
    for (size_t i = 0; i < loop_.carried_count(); ++i) {
      if (loop_.appender(i) == nullptr) carry(i);
    }
  }

  void write() {
    Val begins = s_.in[1] ? b_.reshape(s_.in[1].data(), {}) : Val{};
    if (has_spare_trips_) {
      initial_.push_back(begins ? b_.cast(std::exchange(begins, {}), Type::Int32) : as_index(b_, 1));
      initial_.push_back(as_index(b_, 0));
    }
    const Val limit = most_trips_                ? b_.emit_scalar(*most_trips_)
                      : loop_.limit() != nullptr ? s_.in[0].data()
                                                 : Val{};
    const Vals results = b_.loop(
        limit, initial_, [&](Val index, const Vals& carried) { return iterate(index, carried); }, begins);
    s_.focus();
    auto next = results.begin();
    s_.out.resize(std::max(s_.node.outputs.size(), loop_.carried_count()));
    for (const Carried& each : carried_) s_.out[each.place] = unpacked(each, next, trips_);
    if (has_spare_trips_) {
      if (!trips_) trips_ = sizes_.measured(next[1], most_trips_);
      if (is_bound_assumed_) sizes_.exceeds_if(next[0] > 0);
      next += 2;
    }
    for (const Collection& each : collections_) collect(each, next);
    if (next != results.end()) sizes_.exceeds_if(greatest_of(*next) > 0);
  }

 private:
  using Cursor = Vals::const_iterator;

  /// It travels as its data, and then the size of each axis that changes.
  struct Carried {
    size_t place;
    Padded initial;
    Ints changing;
    Ints growth;  ///< Of each of those in an iteration; 0 unless it is fixed and positive.
  };

  /// A scan output, or a carried value that is only appended to. It is scanned as its data, and then the size
  /// of each axis that varies.
  struct Collection {
    size_t place;
    ir::Value* piece;
    const ir::Node* append = nullptr;
    Ints varying;
  };

  void count_trips() {
    std::optional<Expr> limit;
    if (loop_.limit() != nullptr) limit = sym::max(s_.expr(0), 0);
    const std::optional<Expr> counted = loop_.trips();
    trips_ = counted && (counted->tags() & ~analysis::tag::kInputDim) == 0 ? counted
             : loop_.never_breaks()                                        ? limit
                                                                           : std::nullopt;
    bound_ = trips_ || limit ? sizes_.upper(trips_ ? *trips_ : *limit) : std::nullopt;
    if (collections_.empty()) return;
    has_spare_trips_ = !trips_ || sizes_.varies(*trips_);
    is_bound_assumed_ = !trips_ && !limit;
    bound_ = most_trips_ = is_bound_assumed_ ? assumed_bound(b_) : sizes_.capacity(trips_ ? *trips_ : *limit);
    limit_ = limit;
  }

  void carry(size_t place) {
    Carried& each = carried_.emplace_back(Carried{place, s_.in[place + 2]});
    const Val current = b_(&loop_.current(place)), next = b_(&loop_.next(place));
    if (current.fact().container != ir::Container::Tensor || current.rank() != each.initial.rank()) s_.refuse();
    Shape size = each.initial.size();
    Val data = each.initial.data();
    Vals lengths;
    for (int axis = 0; axis < current.rank(); ++axis) {
      if (current.dim(axis) == b_(&loop_.initial(place)).dim(axis)) continue;
      each.changing.push_back(axis);
      lengths.push_back(as_index(b_, size[axis]));
      const int64_t growth = std::max<int64_t>((next.dim(axis) - current.dim(axis)).constant().value_or(0), 0);
      each.growth.push_back(growth);
      if (growth == 0) continue;
      if (!bound_) decline("what the Loop carries grows, and nothing limits its iterations");
      data = padded_to(data, axis, data.dim(axis) + *bound_ * growth, 0);
    }
    initial_.push_back(data);
    initial_.insert(initial_.end(), lengths.begin(), lengths.end());
  }

  /// `trips` is the number of iterations so far, if that is known.
  Padded unpacked(const Carried& each, Cursor& next, std::optional<Expr> trips = {}) {
    const Val data = *next++;
    Shape size = each.initial.size();
    for (size_t i = 0; i < each.changing.size(); ++i, ++next) {
      Expr& own = size[each.changing[i]];
      own = trips && each.growth[i] != 0 ? own + *trips * each.growth[i]
                                         : sizes_.measured(*next, data.dim(each.changing[i]));
    }
    return {sizes_, data, size};
  }

  Builder::Iteration iterate(Val index, const Vals& carried) {
    Padder& padder = s_.padder;
    sizes_.enter_body();
    const auto outer_coordinates = padder.coordinates;
    const bool was_speculative =
        std::exchange(padder.is_speculative, padder.is_speculative || has_spare_trips_);
    // The Max tells the analysis what it cannot know of a counter.
    const Val counter = max(index, 0);
    if (bound_) sizes_.limit(counter.fact().exprs()->front(), *bound_ - 1);
    padder.bind(loop_.index(), {sizes_, b_.reshape(counter, b_(&loop_.index()).shape())});
    padder.bind(loop_.condition(),
                {sizes_, b_.reshape(b_.scalar(Type::Bool, 1), b_(&loop_.condition()).shape())});
    auto next = carried.begin();
    for (const Carried& each : carried_) padder.bind(loop_.current(each.place), unpacked(each, next));
    std::set<const ir::Node*> appends;
    for (const Collection& each : collections_) {
      if (each.append == nullptr) continue;
      for (const ir::Value* value = &loop_.next(each.place); value->producer != nullptr;
           value = value->producer->input(0))
        appends.insert(value->producer);
    }
    padder.run(loop_.body, appends);
    s_.focus();

    Val is_live;
    if (has_spare_trips_) is_live = limit_ ? (next[0] > 0) & (index < b_.emit_scalar(*limit_)) : next[0] > 0;
    Builder::Iteration iteration = packed(carried, is_live);
    const Val go_on = loop_.never_breaks() ? Val{} : b_.reshape(padder[&loop_.next_condition()].data(), {});
    if (has_spare_trips_) {
      iteration.carried.push_back(b_.cast(go_on ? is_live & go_on : is_live, Type::Int32));
      iteration.carried.push_back(next[1] + b_.cast(is_live, Type::Int32));
    }
    if (!most_trips_) iteration.go_on = go_on;
    padder.is_speculative = was_speculative;
    padder.coordinates = outer_coordinates;
    if (const Val excess = sizes_.leave_body()) {
      if (!most_trips_) decline("nothing in the graph limits a size inside the Loop");
      iteration.scanned.push_back(b_.cast(is_live ? is_live & excess : excess, Type::Int32));
    }
    return iteration;
  }

  Builder::Iteration packed(const Vals& before, Val is_live) {
    Builder::Iteration iteration;
    const auto pass_on = [&](Val value) {
      iteration.carried.push_back(is_live ? where(is_live, value, before[iteration.carried.size()]) : value);
    };
    for (const Carried& each : carried_) {
      const Padded result = s_.padder[&loop_.next(each.place)];
      std::vector<Places> window;
      for (const Expr room : before[iteration.carried.size()].shape()) window.push_back({room});
      for (size_t i = 0; i < each.changing.size(); ++i) {
        const std::optional<Expr> most = sizes_.upper(result.size(each.changing[i]));
        if (each.growth[i] == 0 && !(most && sym::proves_at_most(*most, window[each.changing[i]].count)))
          decline("what the Loop carries may grow without a limit that the graph shows");
      }
      pass_on(result.read(window));
      for (const int64_t axis : each.changing) pass_on(as_index(b_, result.size(axis)));
    }
    for (Collection& each : collections_) {
      const Padded piece = s_.padder[each.piece];
      iteration.scanned.push_back(piece.data());
      for (int axis = 0; axis < piece.rank(); ++axis) {
        if (!piece.varies(axis)) continue;
        each.varying.push_back(axis);
        const Val length = as_index(b_, piece.size(axis));
        iteration.scanned.push_back(is_live ? where(is_live, length, 0) : length);
      }
    }
    return iteration;
  }

  void collect(const Collection& each, Cursor& next) {
    const ir::Node* joiner = each.append;
    ir::Value* result = s_.node.output(each.place);
    const Val stack = *next++;
    const Vals lengths(next, next + std::ssize(each.varying));
    next += std::ssize(lengths);
    if (result == nullptr || !result->is_used()) return;
    if (joiner != nullptr && joiner->op == Op::SequenceInsert) {
      const ir::Node* start = loop_.initial(each.place).producer;
      if (result->is_output || result->uses.size() != 1 || result->uses[0].node->op != Op::ConcatFromSequence ||
          start == nullptr || start->op != Op::SequenceEmpty)
        decline("the Loop's sequence is used for more than one Concat");
      joiner = result->uses[0].node;
    }
    const bool adds_axis = joiner == nullptr || joiner->integer("new_axis", 0) != 0;
    const int rank = stack.rank() - (adds_axis ? 0 : 1);
    const int64_t stated = joiner != nullptr ? joiner->integer("axis") : 0;
    if (stated < -rank || stated >= rank) s_.refuse();
    const int axis = static_cast<int>((stated + rank) % rank);

    Shape size = stack.shape();
    size[0] = *trips_;
    Val ragged;
    for (size_t i = 0; i < lengths.size(); ++i) {
      Expr& room = size[each.varying[i] + 1];
      if (!adds_axis && each.varying[i] == axis) {
        ragged = indices_to(b_, room) < b_.unsqueeze(lengths[i], {1});
      } else {  // The pieces agree in it.
        room = sizes_.measured(greatest_of(lengths[i]), room);
      }
    }
    std::rotate(size.begin(), size.begin() + 1, size.begin() + axis + 1);
    Padded joined(sizes_, b_.transpose(stack, moving_axis(stack.rank(), 0, axis)), size);
    if (!adds_axis) joined = merged(joined, axis, ragged);
    if (joiner != nullptr && joiner->op == Op::ConcatFromSequence)
      return s_.padder.bind(*joiner->output(), joined);
    s_.out[each.place] = joiner != nullptr ? concatenated({s_.in[each.place + 2], joined}, axis) : joined;
  }

  /// Of an int32 vector, which may be empty.
  Val greatest_of(Val counts) {
    return b_.reduce(Op::ReduceMax, b_.concat({b_.full(Type::Int32, {1}, 0), counts}, 0), {0}, false);
  }

  /// Joins `axis` with the next, keeping only what `real` says if it is given.
  Padded merged(const Padded& x, int axis, Val real) {
    Shape size = x.size(), held = x.data().shape();
    for (Shape* shape : {&size, &held}) {
      (*shape)[axis] = (*shape)[axis] * (*shape)[axis + 1];
      shape->erase(shape->begin() + axis + 1);
    }
    const Val data = b_.reshape(x.data(), held);
    if (!real) return {sizes_, data, size};
    const auto [places, count] = places_of(flat(real));
    size[axis] = sizes_.measured(count, held[axis]);
    return {sizes_, b_.gather(data, places, axis), size};
  }

  Step& s_;
  Builder& b_;
  Sizes& sizes_;
  const analysis::Loop loop_;
  std::vector<Carried> carried_;
  std::vector<Collection> collections_;
  Vals initial_;
  std::optional<Expr> trips_, limit_;
  std::optional<Expr> bound_;       // On the trips.
  std::optional<Expr> most_trips_;  // How often the new loop runs, if that is fixed beforehand.
  bool has_spare_trips_ = false;    // Then it also carries whether the old loop would go on, and its count.
  bool is_bound_assumed_ = false;
};

}  // namespace

void pad_loop(Step& s) { PaddedLoop(s).write(); }

}  // namespace trtmend::forms
