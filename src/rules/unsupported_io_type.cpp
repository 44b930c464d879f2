#include <algorithm>

#include "forms/core/retype.h"
#include "rules/core/edits.h"
#include "target/type_limits.h"

namespace trtmend::rules {
namespace {

void retype(ir::Model& model, ir::Port& port, Type type) {
  redeclare(model, port, {port.declared->container, type, port.declared->shape});
}

Type announce_carrier(Builder& b, const ir::Value& value) {
  const Type wide = forms::carrier_of(b.facts()[value].type);
  b.needs(ir::Liberty::Interface);
  b.note(fmt::format("{} is now {}", code(value.name), name(wide)));
  return wide;
}

void widen_input(Builder& b, ir::Value& input) {
  const Type wide = announce_carrier(b, input);
  const Type type = b(&input).type();
  Val bounded = b(&input);
  // The bounds change no value, but show later steps that nothing wraps around.
  if (ir::is_integer(type) && ir::bits(type) < 64) {
    const auto [lowest, highest] = ir::range(type);
    const Val wide_input = b.cast(bounded, wide);
    bounded = min(max(wide_input, static_cast<double>(lowest)), static_cast<double>(highest));
  }
  const Val narrow = b.op(Op::Cast, {bounded}, {{"to", static_cast<int64_t>(type)}});
  for (const auto& [user, index] : input.uses) {
    if (user->op != Op::Cast) b.set_input(*user, index, narrow);
  }
  b.edit_model([&input, wide](ir::Model& model) {
    retype(model, *std::ranges::find(model.graph.inputs, &input, &ir::Port::value), wide);
  });
}

/// A Cast of the old output takes over its name.
void widen_output(Builder& b, ir::Value& output) {
  if (output.producer == nullptr) decline("no node computes it");
  const Type wide = announce_carrier(b, output);
  ir::Value* heir = b.cast(b(&output), wide).value();
  b.edit_model([&output, heir, wide](ir::Model& model) {
    heir->name = output.name;
    std::swap(heir->name_is_fixed, output.name_is_fixed);
    output.declared = nullptr;
    output.producer->edited = true;
    for (const ir::Use& use : output.uses) use.node->edited = true;
    for (ir::Port& port : model.graph.outputs) {
      if (port.value != &output) continue;
      port.value = heir;
      retype(model, port, wide);
    }
  });
}

/// Where int8 is only for quantization, so is an int8 at the model's edge.
const target::Limit* refusal_of(const ir::Value& value, bool is_input, const Report& report) {
  const Type type = report.facts[value].type;
  const auto is_plain = [](const ir::Node* node, Op quantizer) {
    return node != nullptr && node->op != quantizer && node->op != Op::Other;
  };
  const bool is_plain_int8 =
      type == Type::Int8 &&
      (is_input ? std::ranges::any_of(value.uses,
                                      [&](ir::Use use) { return is_plain(use.node, Op::DequantizeLinear); })
                : is_plain(value.producer, Op::QuantizeLinear));
  if (report.facts[value].container != ir::Container::Tensor) return nullptr;
  return is_plain_int8 ? target::bars_intermediate(report.target, type)
                       : target::bars_interface(report.target, type);
}

void check_port(ir::Value& value, bool is_input, Report& report) {
  const target::Limit* limit = refusal_of(value, is_input, report);
  if (limit == nullptr) return;
  report
      .error(nullptr, *limit,
             fmt::format("the {} {} cannot be {} in {}", is_input ? "input" : "output", code(value.name),
                         name(report.facts[value].type), report.target.title()))
      .help("export it with another type, and convert outside the engine")
      .mend("gives it a wider type",
            [&value, is_input](Builder& b) { is_input ? widen_input(b, value) : widen_output(b, value); });
}

void check_declared_type(const ir::Port& port, Report& report) {
  const Type declared = port.declared->type;
  const bool is_same_to_parser = declared == Type::Int64 && report.target.has(target::kInt64IsClamped);
  if (report.facts[*port.value].type != Type::Int32 || declared == Type::Int32 || declared == Type::Unknown ||
      is_same_to_parser || port.declared->container != ir::Container::Tensor)
    return;
  report
      .error(
          nullptr, target::kInt32OutputIsDeclaredSo,
          fmt::format("the output {} is declared as {}, but is int32", code(port.value->name), name(declared)))
      .mend("declares it as int32", [value = port.value](Builder& b) {
        b.edit_model([value](ir::Model& model) {
          retype(model, *std::ranges::find(model.graph.outputs, value, &ir::Port::value), Type::Int32);
        });
      });
}

void check(Report& report) {
  for (ir::Value* input : report.model.inputs()) check_port(*input, true, report);
  for (const ir::Port& port : report.model.graph.outputs) {
    if (port.declared == nullptr) continue;
    check_port(*port.value, false, report);
    check_declared_type(port, report);
  }
}

}  // namespace

extern const Rule unsupported_io_type{
    .id = "unsupported-io-type",
    .doc =
        "An input or output of the model has a type that the release cannot bind, such as int16, or uint8 "
        "before 8.5. "
        "With `--allow interface`, `fix` gives it the next wider type; the values stay the same. The parser "
        "also "
        "refuses an int32 result that the file declares as something else.",
    .check_model = check,
    .stage = Stage::Restructure,
};

}  // namespace trtmend::rules
