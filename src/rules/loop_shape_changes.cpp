#include <algorithm>

#include "analysis/loops.h"
#include "rules/core/control_flow.h"
#include "target/flow_limits.h"

namespace trtmend::rules {
namespace {

using analysis::Loop;
namespace tag = analysis::tag;

Varies shape_changes(const Loop& loop, size_t i, const Report& report) {
  const Fact& first = report.facts[loop.initial(i)];
  const Fact& current = report.facts[loop.current(i)];
  const Fact& next = report.facts[loop.next(i)];
  if (!first.shape || !next.shape || first.container != ir::Container::Tensor) return Varies::No;
  if (first.rank() != next.rank()) return Varies::Yes;
  const ir::Node* last = loop.next(i).producer;
  if (last != nullptr && last->op == Op::Concat && last->inputs.size() > 1 &&
      std::ranges::count(last->inputs, &loop.current(i)) != 0)
    return Varies::Yes;
  Varies most = Varies::No;
  for (int axis = 0; axis < current.rank(); ++axis) {
    const Expr size = (*next.shape)[axis];
    if (sym::proves_different(size, (*current.shape)[axis]) ||
        sym::proves_different(size, (*first.shape)[axis]))
      return Varies::Yes;
    if (size != (*first.shape)[axis] && (size.tags() & tag::kInputDim) != 0) most = Varies::Perhaps;
  }
  return most;
}

void check_carried(ir::Node& node, Report& report) {
  const Loop loop(node, report.facts);
  for (size_t i = 0; i < loop.carried_count(); ++i) {
    const Varies certainty = shape_changes(loop, i, report);
    if (certainty == Varies::No) continue;
    report_as(certainty, node, target::kCarriedShapesStay,
              fmt::format("a value that a `Loop` carries {} its shape",
                          certainty == Varies::Yes ? "changes" : "may change"),
              report)
        .cause(fmt::format("{} starts as {}, and does not stay so", code(loop.current(i).name),
                           to_string(report.facts[loop.initial(i)])))
        .help("allocate the whole result before the loop, and write into it")
        .mend_by_forms();
    if (certainty == Varies::Yes) return;
  }
}

/// Whether a window that moves with the iteration number stays within `size`.
bool stays_inside(Builder& b, const ir::Node& owner, Expr start, Expr length, Expr size) {
  if (owner.op != Op::Loop) return false;
  const Loop loop(owner, b.facts());
  const auto index = b(&loop.index()).fact().exprs();
  const auto limit = loop.limit() != nullptr ? b(loop.limit()).fact().exprs() : std::nullopt;
  const auto stride =
      index && index->size() == 1 ? sym::exact_div(start - start.offset(), index->front()) : std::nullopt;
  const auto trips = loop.trips() ? loop.trips() : limit ? std::optional(limit->front()) : std::nullopt;
  return stride && trips && start.offset() >= 0 && sym::lower_bound(*stride) >= 0 &&
         sym::proves_at_most(*stride * (*trips - 1) + start.offset() + length, size);
}

/// The indices of a Gather are data, and set no shape.
void gather_window(Builder& b, const ir::Node& loop) {
  const auto starts = b.input(1).fact().exprs();
  const auto ends = b.input(2).fact().exprs();
  if (!starts || !ends || starts->size() != ends->size())
    decline("the slice's length may change from one iteration to the next");
  const rewrite::Ints axes = b.input(3) ? b.input(3).ints() : rewrite::Ints{};
  const rewrite::Ints steps = b.input(4) ? b.input(4).ints() : rewrite::Ints{};
  const auto moves = [](Expr e) { return (e.tags() & (tag::kIteration | tag::kData)) != 0; };
  Val x = b.input(0);
  for (size_t k = 0; k < starts->size(); ++k) {
    const int axis = x.axis(k < axes.size() ? axes[k] : static_cast<int64_t>(k));
    const int64_t step = k < steps.size() ? steps[k] : 1;
    const auto [start, end] = std::pair((*starts)[k], (*ends)[k]);
    if (!moves(start) && !moves(end)) {
      x = b.slice(x, axis, start, end, step);
      continue;
    }
    if (moves(end - start) || step != 1) decline("the slice's length changes from one iteration to the next");
    if (!stays_inside(b, loop, start, end - start, x.dim(axis))) {
      b.needs(ir::Liberty::Bound);
      b.note("it is assumed that the slice never reaches past the end of its tensor");
    }
    const Val first = b.cast(b.pick(b.input(1), 0, static_cast<int64_t>(k)), Type::Int64);
    x = b.gather(x, first + b.iota(sym::max(end - start, 0)), axis);
  }
  b.replace(x);
}

void report_shape_input(ir::Node& node, int index, ir::Node& loop, Report& report) {
  Problem& problem =
      report.error(&node, target::kIterationsSetNoShape, "a size in a loop depends on the iteration");
  problem.cause(fmt::format("{} changes as {} runs", code(node.input(index)->name), mention(loop)))
      .path({&loop, &node})
      .help("index with `x[i]` rather than `x[i:i+1]`, and mask instead of cutting");
  if (node.op == Op::Slice)
    problem.mend("takes the window with a Gather", [&loop](Builder& b) { gather_window(b, loop); });
  problem.mend_by_forms(&loop);
}

void check_shape_inputs(Report& report) {
  std::unordered_map<const ir::Value*, ir::Node*> changes_with;
  const auto loop_of = [&](const ir::Value* value) {
    const auto found = changes_with.find(value);
    return found != changes_with.end() ? found->second : nullptr;
  };
  ir::walk(report.model.graph, [&](ir::Node& node) {
    if (node.op == Op::Loop || node.op == Op::Scan) {
      for (const ir::Graph* body : node.bodies()) {
        for (const ir::Port& input : body->inputs) changes_with[input.value] = &node;
      }
    }
    if (node.graph->owner == nullptr || node.op == Op::Shape || node.op == Op::Size ||
        !report.facts.is_parsed(node))
      return;
    for (int i = 0; i < std::ssize(node.inputs); ++i) {
      if (!analysis::is_shape_input(node, i) || loop_of(node.input(i)) == nullptr) continue;
      report_shape_input(node, i, *loop_of(node.input(i)), report);
      break;
    }
    std::vector<ir::Value*> read = ir::values_read(node);
    if (node.op == Op::CastLike) read.resize(1);
    const auto moving = std::ranges::find_if(read, loop_of);
    for (const ir::Value* output : node.outputs) {
      if (output != nullptr && moving != read.end()) changes_with[output] = loop_of(*moving);
    }
  });
}

}  // namespace

extern const Rule loop_shape_changes{
    .id = "loop-shape-changes",
    .doc =
        "TensorRT works out the shapes in a loop's body once, so none may change between iterations. A carried "
        "value cannot grow, "
        "and neither the iteration number nor anything carried can give a Slice its bounds, even for a window "
        "of a fixed length.\n\n"
        "`fix` turns a value that is only appended to into a scan output, and a moving window into a Gather. "
        "Otherwise it unrolls "
        "the loop, if the number of iterations is fixed.",
    .ops = {Op::Loop},
    .check_node = check_carried,
    .check_model = check_shape_inputs,
    .stage = Stage::Restructure,
};

}  // namespace trtmend::rules
