#include <algorithm>

#include "forms/core/value_range.h"
#include "rules/core/rule.h"
#include "target/type_limits.h"

namespace trtmend::rules {
namespace {

/// The node at which clamping `value` to int32 starts to matter. As a bound, or as "to the end", it never does.
ir::Node* first_to_suffer(const ir::Value& value, const Report& report, int& nodes_left) {
  for (const auto& [user, index] : value.uses) {
    if (--nodes_left < 0 || user->output() == nullptr) break;
    const Type result = report.out(*user).type;
    const bool is_arithmetic = user->op == Op::Add || user->op == Op::Sub || user->op == Op::Mul ||
                               user->op == Op::Div || user->op == Op::Mod;
    if (is_arithmetic || (user->op == Op::Cast && ir::is_float(result))) {
      // Where exporters compute with a sentinel, they mostly go on to use it as one.
      if (report.out(*user).level == Level::Data || result != Type::Int64) return user;
    } else if (result == Type::Int64 && (user->op == Op::Cast || (forms::only_moves_data(*user) &&
                                                                  forms::is_data_input(user->op, index)))) {
      if (user->output()->is_output && user->graph->owner == nullptr) return user;
      if (ir::Node* found = first_to_suffer(*user->output(), report, nodes_left)) return found;
    }
  }
  return nullptr;
}

void check_int64_constant(const ir::Value& value, Report& report) {
  constexpr int64_t kMostRead = 1 << 20;
  const ir::Tensor* tensor = value.constant();
  if (tensor == nullptr || tensor->type != Type::Int64 || tensor->size() > kMostRead) return;
  const std::vector<int64_t> elements = tensor->ints();
  const auto large = std::ranges::find_if(elements, [](int64_t n) { return n != static_cast<int32_t>(n); });
  int nodes_left = 256;
  ir::Node* node = large != elements.end() ? first_to_suffer(value, report, nodes_left) : nullptr;
  if (node == nullptr) return;
  Problem& problem =
      report.wrong_result(node, target::kInt64IsClamped,
                          fmt::format("{} clamps an int64 constant to int32", report.target.title()));
  problem.cause(fmt::format("{} computes with {}", mention(*node), *large))
      .help("keep the model's integers within 32 bits, or use a release that has int64");
  if (report.out(*node).level > Level::Constant || report.out(*node).type == Type::Int64) {
    problem.no_fix("the release has no integer that is wide enough");
  } else {
    problem.mend("stores the result", [](Builder& b) { b.replace(b.fold(b.again(b.inputs())[0])); });
  }
}

void check_ranking(ir::Node& node, const target::Limit& limit, Report& report) {
  const Type type = report.in(node, 0).type;
  const bool is_int32 =
      type == Type::Int32 || (type == Type::Int64 && report.target.has(target::kInt64IsClamped));
  if (!is_int32 || !report.target.has(limit) || forms::range_of(report.facts, *node.input(0)).fits_float())
    return;
  report
      .risk(&node, limit, fmt::format("{} runs an integer `{}` in float", report.target.title(), node.op_type))
      .cause("that is exact up to 2^24, and how large its input gets is unknown");
}

void check_node(ir::Node& node, Report& report) {
  if (node.op == Op::TopK) check_ranking(node, target::kTopKRanksAsFloat, report);
  if (node.op == Op::ArgMax || node.op == Op::ArgMin) check_ranking(node, target::kArgMaxRanksAsFloat, report);
  if (report.out(node).type == Type::Double && report.out(node).level == Level::Data && node.op != Op::Cast &&
      !forms::only_moves_data(node)) {
    report.risk(&node, target::kDoubleIsFloat, "TensorRT computes float64 as float32")
        .cause("results keep about 7 digits, and constants beyond 3.4e38 are clamped");
  }
  if (!report.target.has(target::kInt64IsClamped)) return;
  if (node.op == Op::Constant && node.output() != nullptr) check_int64_constant(*node.output(), report);
}

void check_model(Report& report) {
  const auto check_port = [&](const ir::Value& value) {
    if (report.facts[value].type != Type::Double) return;
    report
        .risk(nullptr, target::kDoubleIsFloat, fmt::format("the engine binds {} as float32", code(value.name)))
        .cause("the model declares it as float64, which TensorRT does not have");
  };
  for (const ir::Value* input : report.model.inputs()) check_port(*input);
  for (const ir::Port& output : report.model.graph.outputs) check_port(*output.value);
  if (!report.target.has(target::kInt64IsClamped)) return;
  // By their uses, since the constants that a repair makes are in no graph's list.
  ir::walk(report.model.graph, [&](const ir::Node& node) {
    for (const ir::Value* input : node.inputs) {
      if (input != nullptr && input->initializer != nullptr && !input->uses.empty() &&
          input->uses.front().node == &node)
        check_int64_constant(*input, report);
    }
  });
}

}  // namespace

extern const Rule narrowed_type{
    .id = "narrowed-type",
    .doc =
        "TensorRT builds the model, but in a narrower type. Before 9.0 it clamps int64 constants to int32: "
        "that is a "
        "wrong result where the model computes with one, and is left alone where it is only a bound, such as a "
        "Slice's \"to the end\". float64 always runs as float32, and some releases rank integers as floats; "
        "those are "
        "risks.",
    .check_node = check_node,
    .check_model = check_model,
};

}  // namespace trtmend::rules
