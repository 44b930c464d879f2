#include <algorithm>

#include "forms/core/grid.h"
#include "forms/core/integer_ops.h"
#include "forms/core/retype.h"
#include "forms/core/value_range.h"
#include "rules/core/rule.h"
#include "target/op_support.h"
#include "target/type_limits.h"

namespace trtmend::rules {
namespace {

using target::Limit;

bool is_model_output(const ir::Value* value) {
  return value != nullptr && value->is_output && value->graph != nullptr && value->graph->owner == nullptr;
}

/// The parser reads uint8 weights as int32, so they may be moved about until they meet a real uint8.
bool moves_uint8_weights(const ir::Node& node, const Report& report, int depth = 8) {
  if (depth == 0 || !forms::only_moves_data(node) || node.op == Op::MaxPool || node.op == Op::Resize ||
      std::ranges::any_of(node.outputs, is_model_output))
    return false;
  return std::ranges::all_of(node.inputs, [&](const ir::Value* input) {
    if (input == nullptr || report.facts[*input].type != Type::UInt8 || input->constant() != nullptr)
      return true;
    return input->producer != nullptr && moves_uint8_weights(*input->producer, report, depth - 1);
  });
}

bool may_take_uint8(const ir::Node& node, const Report& report) {
  const bool reads_model_inputs = std::ranges::all_of(node.inputs, [](const ir::Value* input) {
    return input != nullptr && input->producer == nullptr && input->initializer == nullptr;
  });
  if (node.op == Op::Identity && reads_model_inputs && is_model_output(node.output())) return true;
  if (node.op == Op::Equal && reads_model_inputs) return report.target.is_in(target::kComparesUInt8);
  return moves_uint8_weights(node, report);
}

bool is_int8_clip_activation(const ir::Node& node, const Report& report) {
  const auto is_weights = [&](size_t index) {
    return node.input(index) != nullptr && report.in(node, index).level == Level::Weights;
  };
  return node.op == Op::Clip && report.in(node, 0).type == Type::Int8 &&
         report.target.is_in(target::kClipsInt8) && !is_weights(0) && is_weights(1) &&
         (node.input(2) == nullptr || is_weights(2));
}

const Limit* refusal_of_input(const ir::Node& node, size_t index, const Report& report) {
  const Type type = report.in(node, index).type;
  if (is_int8_clip_activation(node, report)) return nullptr;
  if (const Limit* limit = target::bars_intermediate(report.target, type))
    return type == Type::UInt8 && report.target.has(target::kUInt8Operand) ? &target::kUInt8Operand : limit;
  if (report.in(node, index).level == Level::Weights) {
    if (const Limit* limit = target::bars_constant(report.target, type)) return limit;
  }
  const bool is_data = forms::is_data_input(node.op, index) && !ir::is_random(node.op);
  return is_data ? target::bars_operand(report.target, node.op, type) : nullptr;
}

void offer_float_for_integers(Problem& problem, Type type) {
  problem.mend("computes it in float, which holds all its values", [type](Builder& b) {
    if (!forms::is_exact_in_float(b.facts(), b.anchor())) decline("its values may be too large for a float");
    forms::compute_in(b, type, Type::Float);
  });
  problem.mends.back().is_general = true;
  if (const forms::Form* form = forms::integer_form_of(problem.node->op))
    problem.mend(std::string(form->summary), form->build);
  if (problem.node->op == Op::Einsum) problem.mend_by_forms();
  problem.mend("computes it in float", [type](Builder& b) {
    b.needs(ir::Liberty::Precision);
    b.note("integers beyond 2^24 are rounded");
    forms::compute_in(b, type, Type::Float);
  });
}

void report_operand(ir::Node& node, Type type, const Limit& limit, Report& report) {
  Problem& problem = report.error(
      &node, limit,
      fmt::format("`{}` cannot work on {} in {}", node.op_type, name(type), report.target.title()));
  if (type == Type::UInt8)
    problem.cause("uint8 can be only an input or an output of the model, with a Cast next to it");
  if (type == Type::Int8) problem.cause("to TensorRT an int8 is a quantized float, not a small integer");
  problem.help("cast to another type before this op");
  if (type == Type::Int32 || type == Type::Int64) return offer_float_for_integers(problem, type);
  if (!ir::is_float(type) && !ir::is_integer(type) && type != Type::Bool) {
    problem.no_fix("TensorRT has no type that could stand in for it");
    return;
  }
  Type wide = forms::carrier_of(type);
  if (wide == Type::Int32 && target::bars_operand(report.target, node.op, wide) != nullptr) wide = Type::Float;
  problem.mend(fmt::format("computes it in {}", name(wide)),
               [type, wide](Builder& b) { forms::compute_in(b, type, wide); });
}

/// A Cast is how a rare type comes and goes, so it is at fault only where it makes one, or reads such a
/// constant.
void check_conversion(ir::Node& node, Report& report) {
  const Type from = report.in(node, 0).type;
  const Type to = report.out(node).type;
  if (forms::is_zero_point(*node.output())) return;
  const bool is_empty_uint8 = from == Type::UInt8 && report.in(node, 0).static_size() == 0 &&
                              report.target.has(target::kNoEmptyUInt8Weights);
  if (const Limit* limit =
          is_empty_uint8 ? &target::kNoEmptyUInt8Weights : target::bars_constant(report.target, from);
      limit != nullptr && report.in(node, 0).level == Level::Weights) {
    report
        .error(&node, *limit, fmt::format("{} cannot cast a constant of {}", report.target.title(), name(from)))
        .mend("stores the result", [](Builder& b) { b.replace(b.fold(b.again(b.inputs())[0])); });
    return;
  }
  const Limit* limit = target::bars_intermediate(report.target, to);
  if (limit == nullptr || is_model_output(node.output())) return;
  Problem& problem = report.error(
      &node, *limit, fmt::format("{} cannot hold {} between two nodes", report.target.title(), name(to)));
  problem.help("keep the values in a wider type");
  node.op == Op::Cast ? problem.mend("keeps the values in a wider type", forms::bypass_cast)
                      : problem.mend_by_forms();
}

bool moves_quantized_values(const ir::Node& node, const Report& report) {
  if (!forms::only_moves_data(node) || node.op == Op::Where || node.input(0) == nullptr) return false;
  const ir::Node* maker = forms::source_of_codes(*node.input(0)).producer;
  return maker != nullptr && forms::is_quantize(*maker) && ir::bits(report.in(node, 0).type) <= 8;
}

void check_sparse_inputs(ir::Node& node, Report& report) {
  for (const ir::Value* input : node.inputs) {
    if (input == nullptr || !input->is_sparse) continue;
    report.error(&node, target::kNoSparseInitializers, "TensorRT does not read sparse initializers")
        .cause(fmt::format("{} is one", code(input->name)))
        .no_fix("trtmend does not read them either")
        .help("store it as a dense initializer");
  }
}

void check_node(ir::Node& node, Report& report) {
  check_sparse_inputs(node, report);
  const bool has_own_rule = node.op == Op::QuantizeLinear || node.op == Op::DequantizeLinear;
  if (has_own_rule || node.op == Op::Constant || node.output() == nullptr ||
      !target::supports(report.target, node.op))
    return;
  if (node.op == Op::Cast || node.op == Op::CastLike || node.op == Op::Shape || node.op == Op::Size)
    return check_conversion(node, report);
  const auto complain = [&](const Fact& fact, const Limit* limit) {
    if (limit == nullptr || fact.container != ir::Container::Tensor) return false;
    if (fact.type == Type::UInt8 && may_take_uint8(node, report)) return false;
    // These are for the rules on quantization to judge.
    if (moves_quantized_values(node, report) ||
        (node.op == Op::Identity && forms::is_zero_point(*node.output())))
      return false;
    report_operand(node, fact.type, *limit, report);
    return true;
  };
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (complain(report.in(node, i), refusal_of_input(node, i, report))) return;
  }
  const Type result = report.out(node).type;
  if (node.op == Op::ConstantOfShape &&
      complain(report.out(node), target::bars_constant(report.target, result)))
    return;
  if (ir::is_random(node.op) &&
      complain(report.out(node), target::bars_operand(report.target, node.op, result)))
    return;
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (complain(report.out(node, i), target::bars_intermediate(report.target, report.out(node, i).type)))
      return;
  }
}

void check_unused_initializers(Report& report) {
  for (ir::Value* value : report.model.graph.initializers) {
    const Type type = report.facts[*value].type;
    const Limit* limit = value->is_used() ? nullptr : target::bars_type(report.target, type);
    if (limit == nullptr) continue;
    report
        .error(nullptr, *limit,
               fmt::format("{} cannot read the initializer {}", report.target.title(), code(value->name)))
        .cause(fmt::format("it is {}, and the parser reads it though nothing uses it", name(type)))
        .mend("removes it", [value](Builder& b) {
          b.edit_model([value](ir::Model& model) {
            std::erase(model.graph.initializers, value);
            for (auto* ports : {&model.graph.inputs, &model.graph.value_info})
              std::erase_if(*ports, [&](const ir::Port& port) { return port.value == value; });
          });
        });
  }
}

}  // namespace

extern const Rule unsupported_type{
    .id = "unsupported-type",
    .doc =
        "TensorRT computes in floats, int32, int64 and bool, and not every op takes each of those. uint8 is "
        "for the "
        "model's inputs and outputs, int8 is for quantization, and the other integer types do not exist. `fix` "
        "computes in a wider type and wraps around as the narrow one would, with no Casts between neighbouring "
        "nodes. "
        "Integers go through float only where their range is known to fit, or with `--allow precision`.",
    .check_node = check_node,
    .check_model = check_unused_initializers,
};

}  // namespace trtmend::rules
