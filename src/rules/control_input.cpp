#include <algorithm>

#include "forms/core/loop.h"
#include "rules/core/edits.h"
#include "target/flow_limits.h"

namespace trtmend::rules {
namespace {

using analysis::Loop;

void check_scalar(ir::Node& node, int index, std::string_view role, Report& report) {
  const Fact& fact = report.in(node, index);
  if (!report.target.has(target::kConditionIsScalar) || !fact.shape || fact.static_shape() ||
      (fact.shape_tags() & analysis::tag::kUnresolved) != 0)
    return;
  report
      .error(&node, target::kConditionIsScalar,
             fmt::format("the {} of `{}` needs a static shape", role, node.op_type))
      .cause(fmt::format("it is {}", to_string(fact)))
      .mend("reshapes it to a scalar",
            [index](Builder& b) { b.set_input(b.anchor(), index, b.reshape(b.input(index), {})); });
}

void give_condition(Builder& b) {
  b.replace(forms::loop_like_anchor(b, forms::initial_values(b), [&](Val index, const Vals& carried) {
    return forms::run_body(b, index, carried);
  }));
}

void check_omissions(ir::Node& node, const Loop& loop, Report& report) {
  const int64_t highest = ir::range(Type::Int32).highest;
  const Fact& trip_count = report.in(node, 0);
  const bool lacks_count =
      node.input(0) == nullptr || (report.target.is_in(target::kDropsHugeTripCount) &&
                                   trip_count.level == Level::Weights && trip_count.scalar() >= highest);
  if (loop.first_condition() == nullptr && (lacks_count || !loop.condition().uses.empty())) {
    report
        .error(&node, lacks_count ? target::kLoopNeedsAnEnd : target::kBodyInputNeedsLoopInput,
               "a `Loop` lacks its condition")
        .cause(lacks_count ? "it has no trip count either" : "its body reads the condition")
        .mend("starts it with a condition that is true", give_condition);
  } else if (lacks_count && !loop.index().uses.empty()) {
    report
        .error(&node, target::kBodyInputNeedsLoopInput, "a `Loop` without a trip count has no iteration number")
        .cause(fmt::format("{} reads it", mention(*loop.index().uses.front().node)))
        .mend("gives it the highest trip count that TensorRT keeps",
              [highest](Builder& b) { b.set_input(b.anchor(), 0, b.emit_scalar(highest - 1)); });
  }
}

/// The node that would notice if a scalar were a vector of one element, or the other way round.
const ir::Node* sensitive_to_rank(ir::Use use, const Loop& loop, const Report& report, int depth = 0) {
  const ir::Node& user = *use.node;
  switch (user.op) {
    case Op::Concat:
    case Op::Unsqueeze:
    case Op::Squeeze: return &user;
    case Op::Gather: return use.index == 1 ? &user : nullptr;
    // clang-format off
    case Op::Identity: case Op::Cast: case Op::Neg: case Op::Add: case Op::Sub: case Op::Mul: case Op::Div: case Op::Mod:
    case Op::Min: case Op::Max: case Op::Where: break;
    // clang-format on
    default: return nullptr;
  }
  constexpr int kDeepest = 6;
  const auto is_ranked = [&](const ir::Value* other) {
    return other != user.input(use.index) && report.facts[*other].rank() != 0;
  };
  if (user.output() == nullptr || depth > kDeepest || std::ranges::any_of(user.inputs, is_ranked))
    return nullptr;
  if (user.output()->is_output && user.output() != &loop.next_condition()) return &user;
  for (const ir::Use next : user.output()->uses) {
    if (const ir::Node* found = sensitive_to_rank(next, loop, report, depth + 1)) return found;
  }
  return nullptr;
}

void check_index_rank(const Loop& loop, Report& report) {
  const int rank = report.facts[loop.index()].rank();
  const target::Limit& limit = rank == 0 ? target::kIterationNumberIsVector : target::kIterationNumberIsScalar;
  if (!report.target.has(limit)) return;
  for (const ir::Use use : loop.index().uses) {
    const ir::Node* victim = sensitive_to_rank(use, loop, report);
    if (victim == nullptr) continue;
    const std::string title =
        fmt::format("a `Loop`'s iteration number has rank {} in {}", 1 - rank, report.target.title());
    const bool is_refused = rank == 1 && victim->op != Op::Gather && victim->op != Op::Unsqueeze;
    (is_refused ? report.error(use.node, limit, title) : report.wrong_result(use.node, limit, title))
        .cause(fmt::format("{} counts on rank {}", mention(*victim), rank))
        .mend("reshapes it to the rank that the body expects", [index = &loop.index(), rank](Builder& b) {
          read_instead(b, *index, b.op(Op::Reshape, {b(index), b.ints(rewrite::Ints(rank, 1))}));
        });
  }
}

void check(ir::Node& node, Report& report) {
  if (node.op == Op::If) return check_scalar(node, 0, "condition", report);
  check_scalar(node, 0, "trip count", report);
  check_scalar(node, 1, "condition", report);
  const Loop loop(node, report.facts);
  check_omissions(node, loop, report);
  check_index_rank(loop, report);
}

}  // namespace

extern const Rule control_input{
    .id = "control-input",
    .doc =
        "The parser is stricter than ONNX about what steers an If or a Loop. A condition or trip count must "
        "have a static shape. A "
        "body can read the condition only if the Loop is given one, and the iteration number only if it is "
        "given a trip count below "
        "2^31 - 1. The iteration number has a rank of the release's choosing, whatever the body declares.",
    .ops = {Op::If, Op::Loop},
    .check_node = check,
};

}  // namespace trtmend::rules
