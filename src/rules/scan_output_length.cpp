#include <algorithm>

#include "forms/core/loop.h"
#include "rules/core/rule.h"
#include "target/flow_limits.h"

namespace trtmend::rules {
namespace {

using analysis::Loop;

void state_trip_count(Builder& b) {
  const auto trips = Loop(b.anchor(), b.facts()).trips();
  if (!trips) decline("when it ends depends on data");
  b.replace(forms::counted_loop(b, b.emit_scalar(*trips)));
}

/// The anchor's results, and apart from them the number of its iterations, of shape [1].
std::pair<Vals, Val> run_and_count(Builder& b, bool keeps_scan_outputs) {
  Vals initial = forms::initial_values(b);
  initial.push_back(b.ints({0}));
  Vals results = forms::loop_like_anchor(b, initial, [&](Val index, const Vals& carried) {
    Builder::Iteration next = forms::run_body(b, index, {carried.begin(), carried.end() - 1});
    next.carried.push_back(carried.back() + 1);
    if (!keeps_scan_outputs) next.scanned.clear();
    return next;
  });
  const Val count = results[initial.size() - 1];
  results.erase(results.begin() + std::ssize(initial) - 1);
  return {results, count};
}

void cut_at_count(Builder& b) {
  auto [results, count] = run_and_count(b, true);
  for (Val& stack : std::span(results).subspan(Loop(b.anchor(), b.facts()).carried_count()))
    stack = b.op(Op::Slice, {stack, b.ints({0}), count, b.ints({0})});
  b.replace(results);
}

void count_first(Builder& b) {
  ir::walk(b.anchor().body("body"), [](const ir::Node& node) {
    if (ir::is_random(node.op)) decline("it would have to run twice, and its body is random");
  });
  b.note(
      "the loop now runs twice, which takes twice as long; a trip count that is large enough would spare that");
  b.replace(forms::counted_loop(b, b.reshape(run_and_count(b, false).second, {})));
}

/// Whether the scan output is of no use, or is cut at a count that the loop keeps.
bool length_is_moot(const ir::Value* stack) {
  return stack == nullptr || (!stack->is_output && std::ranges::all_of(stack->uses, [&](ir::Use use) {
           return use.node->op == Op::Slice && use.index == 0 &&
                  use.node->input(2)->producer == stack->producer;
         }));
}

void report_unlimited(ir::Node& node, Report& report) {
  const bool is_refused = report.target.has(target::kScanOutputNeedsTripCount);
  Problem& problem =
      is_refused ? report.error(&node, target::kScanOutputNeedsTripCount,
                                "a `Loop` with scan outputs needs a trip count")
                 : report.wrong_result(&node, target::kScanOutputIs1024Long,
                                       "a `Loop` without a trip count gives scan outputs of length 1024");
  problem.help("write the loop as `for i in range(limit)`, with a `break`")
      .mend("works out the trip count", state_trip_count)
      .mend("counts the iterations in a first run of the loop", count_first);
}

void check(ir::Node& node, Report& report) {
  const Loop loop(node, report.facts);
  if (loop.scan_count() == 0) return;
  const auto stacks = std::span(node.outputs).subspan(std::min(loop.carried_count(), node.outputs.size()));
  const bool is_moot = std::ranges::all_of(stacks, length_is_moot);
  if (loop.limit() == nullptr && (!is_moot || report.target.has(target::kScanOutputNeedsTripCount)))
    return report_unlimited(node, report);
  if (is_moot || loop.never_breaks()) return;
  const auto trips = loop.trips();
  if (trips && *trips == sym::max(report.in(node, 0).exprs()->front(), 0)) return;

  // A condition on counters alone often says again what the trip count says.
  const Fact& go_on = report.facts[loop.next_condition()];
  const bool ends_early = !go_on.contents || (go_on.content_tags() & analysis::tag::kData) != 0 ||
                          (trips && trips->is_constant() && report.in(node, 0).scalar());
  const std::string title = fmt::format("a `Loop` that {} early keeps scan outputs as long as its trip count",
                                        ends_early ? "ends" : "may end");
  (ends_early ? report.wrong_result(&node, target::kScanOutputIsAsLongAsTripCount, title)
              : report.risk(&node, target::kScanOutputIsAsLongAsTripCount, title))
      .cause("ONNX gives a row for each iteration that ran")
      .help("return the number of iterations too, and cut the result outside the model")
      .mend("works out the trip count", state_trip_count)
      .mend("counts the iterations, and cuts the scan outputs there", cut_at_count);
}

}  // namespace

extern const Rule scan_output_length{
    .id = "scan-output-length",
    .doc =
        "A Loop's scan output has a row for each iteration, but TensorRT fixes its length before the loop "
        "runs: at the trip count, "
        "even if the condition ends the loop earlier. With no trip count, older releases take 1024, and newer "
        "ones refuse.\n\n"
        "A condition that only compares a counter, as those of Keras's recurrent layers do, is seen through.",
    .ops = {Op::Loop},
    .check_node = check,
};

}  // namespace trtmend::rules
