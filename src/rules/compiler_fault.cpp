#include <algorithm>

#include "rules/core/control_flow.h"
#include "target/compiler_faults.h"

namespace trtmend::rules {
namespace {

Problem& report_fault(ir::Node& node, const target::Limit& limit, std::string_view pattern, Report& report) {
  return report.error(&node, limit, fmt::format("{} fails to compile {}", report.target.title(), pattern))
      .note("the model is valid: this is a fault in the builder");
}

bool is_one_constant(const Fact& fact) { return fact.level <= Level::Constant && fact.static_size() == 1; }

/// Whether it is a constant of one element, perhaps broadcast to a dynamic shape.
bool is_uniform(const ir::Value& value, const Report& report) {
  const ir::Node* maker = value.producer;
  if (is_one_constant(report.facts[value])) return true;
  if (maker == nullptr || report.facts[value].static_shape()) return false;
  return maker->op == Op::ConstantOfShape || (maker->op == Op::Expand && is_one_constant(report.in(*maker, 0)));
}

Val element_of(Builder& b, Val uniform) {
  if (is_one_constant(uniform.fact())) return b.reshape(uniform, {});
  const ir::Node& maker = *uniform.value()->producer;
  const auto* fill = maker.get<const ir::Tensor*>("value");
  return b.reshape(maker.op == Op::Expand ? b(maker.input(0))
                   : fill != nullptr      ? b.constant(**fill)
                                          : b.scalar(Type::Float, 0),
                   {});
}

/// The anchor adds to the Conv that is its input `side`, or subtracts from it.
void move_into_bias(Builder& b, int side) {
  const ir::Node& conv = *b.anchor().input(side)->producer;
  const Val weights = b(conv.input(1));
  const Val scalar = element_of(b, b.input(1 - side));
  const Val bias = conv.input(2) != nullptr ? b(conv.input(2)) : b.full(weights.type(), {weights.dim(0)}, 0);
  const Val sum = b.anchor().op == Op::Sub ? bias - scalar : bias + scalar;
  const Val result =
      b.op(Op::Conv, {b(conv.input(0)), weights, sum.fact().level <= Level::Constant ? b.fold(sum) : sum},
           {conv.attributes.begin(), conv.attributes.end()});
  b.replace(b.expand(result, b(b.anchor().output()).shape()));
}

void check_sum(ir::Node& node, Report& report) {
  if (!report.target.has(target::kScalarAfterConv1d) || node.inputs.size() != 2 || report.out(node).rank() != 3)
    return;
  const auto reads_elements = [](ir::Use use) { return use.node->op != Op::Shape; };
  for (int side = 0; side < (node.op == Op::Sub ? 1 : 2); ++side) {
    const ir::Value* value = node.input(side);
    if (value == nullptr || value->producer == nullptr || value->producer->op != Op::Conv ||
        std::ranges::count_if(value->uses, reads_elements) != 1 || value->is_output ||
        !is_uniform(*node.input(1 - side), report))
      continue;
    report_fault(node, target::kScalarAfterConv1d, "a 1-D `Conv` plus a scalar", report)
        .cause(
            fmt::format("it takes the scalar for a bias of {}, with the wrong rank", mention(*value->producer)))
        .mend("adds the scalar to the Conv's bias", [side](Builder& b) { move_into_bias(b, side); });
  }
}

void check_logic(ir::Node& node, Report& report) {
  const target::Limit& limit =
      report.target.has(target::kDecidedLogic) ? target::kDecidedLogic : target::kDecidedLogicAsReported;
  const Fact& result = report.out(node);
  if (!report.target.has(limit) || result.static_size() <= 1 || result.level <= Level::Constant ||
      node.output()->uses.empty())
    return;
  const int decided = node.op == Op::Or ? 1 : 0;
  if (report.in(node, 0).scalar() != decided && report.in(node, 1).scalar() != decided) return;
  report_fault(node, limit, decided != 0 ? "an `Or` with true" : "an `And` with false", report)
      .cause("one constant decides every element of the result")
      .mend("replaces it with its result",
            [decided](Builder& b) { b.replace(b.full(Type::Bool, b(b.anchor().output()).shape(), decided)); });
}

void check_resize(ir::Node& node, const ir::Node& control, Report& report) {
  if (!report.target.has(target::kResizeAfterControlFlow)) return;
  const Fact &input = report.in(node, 0), &output = report.out(node);
  if (input.rank() < 0 || output.rank() != input.rank()) return;
  int resized_axes = 0;
  bool is_dynamic = false;
  for (int axis = 0; axis < input.rank(); ++axis) {
    const Expr before = (*input.shape)[axis], after = (*output.shape)[axis];
    if (before == after) continue;
    ++resized_axes;
    is_dynamic |= varies(before, report) != Varies::No || varies(after, report) != Varies::No;
  }
  // The others were seen to build.
  const bool is_affected = input.rank() < 4 || resized_axes >= 3 || node.text("mode", "nearest") == "cubic";
  if (!is_dynamic || !is_affected) return;
  report_fault(node, target::kResizeAfterControlFlow, "a dynamic `Resize` in or after control flow", report)
      .cause(fmt::format("it resizes {} in or after the {} {}", to_string(input), control.op_type,
                         mention(control)))
      .mend_by_forms();
}

void check_running_sum(ir::Node& node, Report& report) {
  if (!report.target.has(target::kRunningSumSetsShapeInBody) ||
      !report.shape_tensors().contains(*node.output()))
    return;
  const ir::Node& user = *report.shape_tensors().path_from(*node.output()).back().node;
  const ir::Node* owner = user.graph->owner;
  // These two build, and so does a node in a loop whose data comes from outside it.
  if (owner == nullptr || user.op == Op::ConstantOfShape || user.op == Op::Range) return;
  if (owner->op == Op::If ? report.in(*owner, 0).level <= Level::Constant : user.input(0)->graph != user.graph)
    return;
  report_fault(node, target::kRunningSumSetsShapeInBody, "a `CumSum` that sets a shape in a body", report)
      .cause(fmt::format("it sets the shape of {}, and the builder crashes", mention(user)))
      .path({&node, &user})
      .mend_by_forms();
}

bool has_dynamic_shape(const Fact& fact, const Report& report) {
  return fact.shape &&
         std::ranges::any_of(*fact.shape, [&](Expr size) { return varies(size, report) != Varies::No; });
}

/// Whether the builder cannot remove it. A recurrence is a loop, unless all its sizes are fixed.
bool stays_control_flow(const ir::Node& node, const Report& report) {
  if (node.op == Op::If) return report.in(node, 0).level > Level::Constant;
  if (node.op != Op::LSTM && node.op != Op::GRU && node.op != Op::RNN)
    return node.op == Op::Loop || node.op == Op::Scan;
  return has_dynamic_shape(report.in(node, 0), report);
}

/// An Elu of a dynamic shape that reads what control flow gave, with more control flow after it. Those after
/// the last may fail too, so where one is at fault all are reported.
void check_elus(Report& report) {
  if (!report.target.has(target::kEluBetweenControlFlow)) return;
  std::vector<bool> follows_control(report.model.value_count());  // By value id.
  const auto follows = [&](const ir::Value* value) { return value != nullptr && follows_control[value->id]; };
  std::vector<ir::Node*> elus;
  const ir::Node* next_control = nullptr;
  for (ir::Node* node : report.model.graph.nodes) {
    const bool is_control = stays_control_flow(*node, report);
    if (!is_control && std::ranges::none_of(node->inputs, follows)) continue;
    for (const ir::Value* output : node->outputs) {
      if (output != nullptr) follows_control[output->id] = true;
    }
    if (node->op == Op::Elu && has_dynamic_shape(report.in(*node, 0), report)) elus.push_back(node);
    if (is_control && !elus.empty()) next_control = node;
  }
  if (next_control == nullptr) return;
  for (ir::Node* elu : elus) {
    report_fault(*elu, target::kEluBetweenControlFlow, "a dynamic `Elu` amid control flow", report)
        .cause(fmt::format(
            "it cannot work out the shape of an Elu that follows control flow, and needs one for the {} {}",
            next_control->op_type, mention(*next_control)))
        .mend_by_forms();
  }
}

void check(Report& report) {
  check_elus(report);
  const ir::Node* control = nullptr;  // The latest.
  ir::walk(report.model.graph, [&](ir::Node& node) {
    const Op op = node.op;
    if (!report.facts.is_parsed(node)) return;
    if (stays_control_flow(node, report)) control = &node;
    if (node.output() == nullptr) return;
    if (op == Op::Add || op == Op::Sub || op == Op::Sum) check_sum(node, report);
    if (op == Op::And || op == Op::Or) check_logic(node, report);
    if (op == Op::Resize && control != nullptr) check_resize(node, *control, report);
    if (op == Op::CumSum) check_running_sum(node, report);
  });
}

}  // namespace

extern const Rule compiler_fault{
    .id = "compiler-fault",
    .doc =
        "A few valid patterns pass the parser and then stop the graph compiler, with an assertion that names "
        "no "
        "node or with a crash. Each was narrowed down on a real builder, and is reported only for the releases "
        "on which it was seen.\n\n"
        "The compiler is closed, so the list is not complete. For another such fault, `trtmend reduce` finds "
        "the nodes, and `trtmend build` searches for a way round.",
    .check_model = check,
};

}  // namespace trtmend::rules
