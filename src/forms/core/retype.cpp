#include "forms/core/retype.h"

#include <algorithm>
#include <numbers>

#include "forms/core/value_range.h"
#include "ir/clone.h"

namespace trtmend::forms {
namespace {

ValueRange range_of(Val x) { return forms::range_of(x.builder().facts(), *x.value()); }

ir::Node& new_cast(ir::Model& model, ir::Graph& graph, ir::Value& input, ir::Value& output, Type to) {
  ir::Node& cast = model.new_node(Op::Cast);
  cast.graph = &graph;
  cast.inputs = {&input};
  cast.outputs = {&output};
  cast.set("to", static_cast<int64_t>(to));
  output.producer = &cast;
  return cast;
}

/// Changes what a copy of a body takes and gives, and casts just inside it.
void retype_ports(Builder& b, const ir::Graph& original, ir::Graph& body, Type from, Type to) {
  const auto reopen = [&](ir::Port& port) -> ir::Value& {
    ir::Declaration declared = port.declared != nullptr ? *port.declared : ir::Declaration{};
    declared.type = to;
    ir::Value& inner = *port.value;
    port = {&b.model().new_value({}, &body), &b.model().keep(std::move(declared))};
    port.value->declared = port.declared;
    return inner;
  };
  for (size_t i = 0; i < body.inputs.size(); ++i) {
    if (b.facts()[*original.inputs[i].value].type != from) continue;
    ir::Value& inner = reopen(body.inputs[i]);
    body.nodes.insert(body.nodes.begin(), &new_cast(b.model(), body, *body.inputs[i].value, inner, from));
  }
  for (size_t i = 0; i < body.outputs.size(); ++i) {
    if (b.facts()[*original.outputs[i].value].type != from) continue;
    ir::Value& inner = reopen(body.outputs[i]);
    body.nodes.push_back(&new_cast(b.model(), body, inner, *body.outputs[i].value, to));
  }
}

Vals again_in(Builder& b, const Vals& inputs, Type from, Type to) {
  const ir::Node& node = b.anchor();
  ir::Node& copy = ir::Cloner(b.model()).clone(node, *node.graph);
  for (size_t i = 0; i < inputs.size(); ++i) copy.set_input(i, inputs[i].value_or_null());
  for (size_t i = 0; i < copy.bodies().size(); ++i)
    retype_ports(b, *node.bodies()[i], *copy.bodies()[i], from, to);
  if (ir::to_type(node.integer("dtype", 0)) == from) copy.set("dtype", static_cast<int64_t>(to));
  if (const auto* fill = node.get<const ir::Tensor*>("value"))
    copy.set("value", &b.model().new_tensor(to, (*fill)->dims, ir::encode(to, (*fill)->doubles())));
  Vals outputs;
  for (ir::Value* output : copy.outputs) {
    if (output != nullptr) output->declared = nullptr;
    outputs.push_back(b(output));
  }
  b.adopt(std::array{&copy});
  return outputs;
}

}  // namespace

Type carrier_of(Type type) {
  if (type == Type::Bool || (ir::is_integer(type) && ir::bits(type) < 32)) return Type::Int32;
  if (ir::is_integer(type)) return Type::Int64;
  if (!ir::is_float(type)) decline("TensorRT has nothing that could hold a {}", name(type));
  return Type::Float;
}

Val widened(Val x, Type wide) {
  Builder& b = x.builder();
  if (x.type() == Type::UInt64 && (range_of(x).lowest < 0 || range_of(x).highest >= 0x1p63)) {
    b.needs(ir::Liberty::Precision);
    b.note("uint64 values are held as int64, so they must stay below 2^63");
  }
  const Val result = b.cast(x, wide);
  return x.value()->constant() != nullptr ? b.fold(result) : result;
}

Val rounded_to(Val x, Type narrow) {
  struct Format {
    Type type;
    double fraction_bits, lowest_exponent, highest;
  };
  // bfloat16 goes lower, but its steps there would be subnormal, which a GPU may flush to 0.
  constexpr Format kFormats[] = {{Type::Float8E4M3FN, 3, -6, 448},  {Type::Float8E4M3FNUZ, 3, -7, 240},
                                 {Type::Float8E5M2, 2, -14, 57344}, {Type::Float8E5M2FNUZ, 2, -15, 57344},
                                 {Type::Float4E2M1, 1, 0, 6},       {Type::BFloat16, 7, -118, INFINITY}};
  const Format* format = std::ranges::find(kFormats, narrow, &Format::type);
  if (format == std::end(kFormats)) decline("trtmend cannot round to {}", name(narrow));
  Builder& b = x.builder();
  if (std::isfinite(format->highest)) x = min(max(x, -format->highest), format->highest);
  // The logarithm may be off by one next to a power of two, where both step sizes round to that power.
  const Val exponent = b.op(Op::Floor, {b.op(Op::Log, {b.op(Op::Abs, {x})}) * std::numbers::log2e});
  const Val kept = min(max(exponent, format->lowest_exponent), std::numeric_limits<float>::max_exponent - 1);
  const Val step = b.op(Op::Pow, {b.scalar(Type::Float, 2), kept - format->fraction_bits});
  return b.op(Op::Round, {x / step}) * step;
}

Val wrapped(Val x, Type narrow) {
  Builder& b = x.builder();
  if (ir::is_float(narrow)) {
    // The rounding of our own Casts is not wanted, and that of the model's is part of what it computes.
    const bool must_round = ir::bits(narrow) < 16 || (narrow == Type::BFloat16 && b.anchor().op == Op::Cast &&
                                                      b.anchor().made_by.empty());
    if (b.anchor().integer("saturate", 1) == 0) decline("it does not saturate");
    if (must_round) return rounded_to(b.cast(x, Type::Float), narrow);
    return ir::is_float(x.type()) ? x : b.cast(x, Type::Float);
  }
  const ValueRange range = range_of(x);
  if (range.is_whole && range.fits(narrow)) return x;
  if (x.type() != Type::Int64) x = b.cast(x, carrier_of(narrow));
  if (range.fits(narrow) || ir::bits(narrow) == 64) return x;
  const double lowest = static_cast<double>(ir::range(narrow).lowest);
  const Val modulus = b.scalar(x.type(), std::ldexp(1.0, ir::bits(narrow)));
  return lowest == 0 ? b.op(Op::Mod, {x, modulus}) : b.op(Op::Mod, {x - lowest, modulus}) + lowest;
}

Val narrowed(Val x, Type narrow) {
  if (x.type() == narrow) return x;
  // Not a Cast: the maximum of no bools is false, and that of no integers is the lowest one.
  if (narrow == Type::Bool) return x > 0;
  const bool may_wrap = narrow != Type::Int32 && narrow != Type::Int64;
  return x.builder().cast(may_wrap ? wrapped(x, narrow) : x, narrow);
}

bool is_exact_in_float(const analysis::Facts& facts, const ir::Node& node) {
  // TensorRT multiplies matrices in TF32 unless it is told not to.
  const double most = node.op == Op::MatMul ? 0x1p11 : 0x1p24;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const ir::Value* input = node.input(i);
    if (input != nullptr && is_data_input(node.op, i) && ir::is_integer(facts[*input].type) &&
        range_of(facts, *input).magnitude() > most)
      return false;
  }
  if (node.op == Op::MatMul) return node.output() != nullptr && range_of(facts, *node.output()).fits_float();
  return node.op != Op::Gemm && node.op != Op::Einsum && node.op != Op::Pow && node.op != Op::PRelu;
}

void compute_in(Builder& b, Type from, Type to) {
  const ir::Node& node = b.anchor();
  const bool is_index_type = from == Type::Int32 || from == Type::Int64 || from == Type::Bool;
  Vals inputs = b.inputs();
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] && inputs[i].fact().type == from && (!is_index_type || is_data_input(node.op, i)))
      inputs[i] = widened(inputs[i], to);
  }
  Vals outputs = again_in(b, inputs, from, to);
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (node.output_is_used(i)) outputs[i] = narrowed(outputs[i], b(node.output(i)).type());
  }
  b.replace(outputs);
}

void bypass_cast(Builder& b) {
  ir::Value& narrow = *b.anchor().output();
  const Val wide = wrapped(b.input(0), b(&narrow).type());
  for (const auto& [user, index] : narrow.uses) {
    const bool casts = user->op == Op::Cast && user->output() != nullptr;
    if (casts && user->graph == narrow.graph && b(user->output()).type() == wide.type()) {
      b.replace(user->output(), wide);
    } else if (casts || user->op == Op::Shape || user->op == Op::Size) {
      b.set_input(*user, index, wide);
    } else if (user->op == Op::Other) {
      decline("the plugin `{}` takes it", user->op_type);
    }
  }
  // Any other users have problems of their own, whose mends leave Casts for a later round.
  b.replace(b.op(Op::Cast, {wide}, {*b.anchor().find("to")}));
}

bool is_zero_point(const ir::Value& value) {
  return !value.is_output && !value.uses.empty() && std::ranges::all_of(value.uses, [](const ir::Use& use) {
    const ir::Node& user = *use.node;
    if (user.op == Op::Identity) return user.output() != nullptr && is_zero_point(*user.output());
    return (user.op == Op::QuantizeLinear || user.op == Op::DequantizeLinear) && use.index == 2;
  });
}

}  // namespace trtmend::forms
