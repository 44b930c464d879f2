// Forms of Loop and Scan.

#include <algorithm>
#include <utility>

#include "forms/core/loop.h"
#include "forms/core/sequence.h"

namespace trtmend::forms {
namespace {

using analysis::Loop;

/// How a carried value of the old loop travels in the new one.
struct Passenger {
  enum class Way { AsItIs, Collected, Spread };
  Way way = Way::AsItIs;
  Val initial;
  size_t first = 0, count = 0;  ///< Its places among the new carried values.
  size_t stack = 0;             ///< If it is collected: its place among the new scan outputs.
};

/// Carries nothing that grows or is a sequence: what is appended becomes a scan output, and a list of a fixed
/// length becomes its tensors.
class Unpacker {
 public:
  explicit Unpacker(Builder& b) : b_(b), loop_(b.anchor(), b.facts()) {
    size_t scan_count = loop_.scan_count();
    for (size_t i = 0; i < loop_.carried_count(); ++i) {
      const Val initial = b(&loop_.initial(i));
      if (loop_.appender_past_last_reads(i) != nullptr) {
        const bool carries_last = loop_.appender(i) == nullptr;
        passengers_.push_back({Way::Collected, initial, initial_.size(), carries_last ? 1U : 0U, scan_count++});
        if (carries_last) initial_.push_back(Sequence(initial).at(b.emit_scalar(-1)));
        continue;
      }
      const bool is_list = initial.fact().container == ir::Container::Sequence;
      const Vals tensors = is_list ? Sequence(initial).elements() : Vals{initial};
      passengers_.push_back({is_list ? Way::Spread : Way::AsItIs, initial, initial_.size(), tensors.size()});
      initial_.insert(initial_.end(), tensors.begin(), tensors.end());
    }
    if (std::ranges::all_of(passengers_, [](const Passenger& each) { return each.way == Way::AsItIs; }))
      decline("it does more with what it carries than append to it");
  }

  void replace() {
    const Vals results =
        loop_like_anchor(b_, initial_, [&](Val index, const Vals& carried) { return iterate(index, carried); });
    const auto stacks = std::span(results).subspan(initial_.size());
    Vals outputs = packed(results);
    for (size_t i = 0; i < passengers_.size(); ++i) {
      if (passengers_[i].way == Way::Collected) outputs[i] = collected(i, stacks[passengers_[i].stack]);
    }
    outputs.insert(outputs.end(), stacks.begin(), stacks.begin() + static_cast<ptrdiff_t>(loop_.scan_count()));
    b_.replace(outputs);
  }

 private:
  using Way = Passenger::Way;

  /// The old loop's carried values from the new one's. One that is collected holds no more than the body reads.
  Vals packed(const Vals& carried) const {
    Vals values;
    for (const auto& [way, initial, first, count, stack] : passengers_) {
      if (way == Way::Spread || (way == Way::Collected && count != 0)) {
        const auto tensors = std::span(carried).subspan(first, count);
        values.push_back(sequence_of(b_, {tensors.begin(), tensors.end()}, initial.type()));
      } else {
        values.push_back(way == Way::AsItIs ? carried[first] : initial);
      }
    }
    return values;
  }

  Builder::Iteration iterate(Val index, const Vals& carried) const {
    Builder::Iteration next = run_body(b_, index, packed(carried));
    const Vals results = std::exchange(next.carried, {});
    for (size_t i = 0; i < results.size(); ++i) {
      if (passengers_[i].way == Way::Collected) {
        demand_steady_shape(
            next.scanned.emplace_back(b_(analysis::producer_past_identities(*results[i].value())->input(1))));
        if (passengers_[i].count != 0) next.carried.push_back(next.scanned.back());
        continue;
      }
      const Vals tensors =
          passengers_[i].way == Way::Spread ? Sequence(results[i]).elements() : Vals{results[i]};
      if (tensors.size() != passengers_[i].count)
        decline("its body does more with a growing sequence than append to it and read its end");
      next.carried.insert(next.carried.end(), tensors.begin(), tensors.end());
    }
    return next;
  }

  Val collected(size_t i, Val stack) const {
    const ir::Node& append = *loop_.appender_past_last_reads(i);
    const Val initial = passengers_[i].initial;
    if (append.op == Op::Concat) {
      const int axis = initial.axis(append.integer("axis"));
      const Val added = join_slices(stack, axis, false);
      return initial.dim(axis) == 0 ? added : b_.concat({initial, added}, axis);
    }
    Val sequence = slices_of(stack);
    const Vals earlier = Sequence(initial).elements();
    for (auto each = earlier.rbegin(); each != earlier.rend(); ++each)
      sequence = b_.op(Op::SequenceInsert, {sequence, *each, b_.emit_scalar(0)});
    return sequence;
  }

  Builder& b_;
  Loop loop_;
  std::vector<Passenger> passengers_;
  Vals initial_;
};

void unpack(Builder& b) { Unpacker(b).replace(); }

void unroll(Builder& b) {
  const Loop loop(b.anchor(), b.facts());
  const std::optional<Expr> trips = loop.trips();
  const sym::Interval range = trips ? b.facts().bounds_in_profile(*trips) : sym::Interval{};
  if (range.lo != range.hi) decline("the number of its iterations changes from run to run");
  if (!trips->is_constant()) b.needs(ir::Liberty::Profile);
  int64_t size = 1;
  ir::walk(loop.body, [&](const ir::Node&) { ++size; });
  constexpr int64_t kMostNodes = 20'000;
  if (range.lo > kMostNodes / size) decline("{} copies of its body would be too many", range.lo);

  Vals results = initial_values(b);
  std::vector<Vals> slices(loop.scan_count());
  for (int64_t i = 0; i < range.lo; ++i) {
    const Builder::Iteration next = run_body(b, b.emit_scalar(i), results);
    results = next.carried;
    for (size_t k = 0; k < slices.size(); ++k) slices[k].push_back(b.unsqueeze(next.scanned[k], {0}));
  }
  for (const Vals& scanned : slices) results.push_back(scanned.empty() ? Val{} : b.concat(scanned, 0));
  b.note(fmt::format("the graph now holds {} copies of the body", range.lo));
  b.replace(results);
}

void scan_as_loop(Builder& b) {
  const ir::Node& scan = b.anchor();
  if (b.model().file_opset < 9) decline("a Scan of opset 8 also runs over a batch");
  const Vals inputs = b.inputs();
  const int64_t scanned_count = scan.integer("num_scan_inputs");
  if (scanned_count < 1 || scanned_count > std::ssize(inputs)) decline("it scans nothing");
  const int64_t state_count = std::ssize(inputs) - scanned_count;
  const auto setting = [&](std::string_view list, size_t i) {
    const Ints values = scan.integers(list);
    return i < values.size() ? values[i] : 0;
  };
  const Vals scanned(inputs.begin() + state_count, inputs.end());
  const Expr steps = scanned[0].dim(setting("scan_input_axes", 0));
  const Val last = b.emit_scalar(steps - 1);
  Vals results = b.loop(
      b.emit_scalar(steps), {inputs.begin(), inputs.begin() + state_count}, [&](Val index, Vals arguments) {
        for (size_t i = 0; i < scanned.size(); ++i) {
          const Val place = setting("scan_input_directions", i) != 0 ? last - index : index;
          arguments.push_back(b.gather(scanned[i], place, scanned[i].axis(setting("scan_input_axes", i))));
        }
        const Vals outputs = b.inline_graph(scan.body("body"), arguments);
        if (std::ssize(outputs) < state_count) decline("the body does not fit the Scan");
        return Builder::Iteration{{outputs.begin(), outputs.begin() + state_count},
                                  {outputs.begin() + state_count, outputs.end()}};
      });
  for (size_t i = 0; state_count + i < results.size(); ++i) {
    Val& stack = results[state_count + i];
    if (setting("scan_output_directions", i) != 0)
      stack = b.slice(stack, 0, -1, ir::range(Type::Int32).lowest, -1);
    stack = join_slices(stack, setting("scan_output_axes", i), true);
  }
  b.replace(results);
}

}  // namespace

extern const Family loops{
    {Op::Loop, "has the loop collect tensors in scan outputs", unpack},
    {Op::Loop, "unrolls the loop", unroll, Cost::More},
    {Op::Scan, "writes it as a Loop", scan_as_loop},
};

}  // namespace trtmend::forms
