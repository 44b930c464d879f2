#include <algorithm>

#include "analysis/points.h"
#include "rules/core/control_flow.h"
#include "target/shape_limits.h"

namespace trtmend::rules {
namespace {

/// Why a node cannot compute a shape tensor.
struct Bar {
  const target::Limit* limit = nullptr;
  std::string_view circumstance;  ///< Empty if it is the op alone.
};

Bar bar_on(const ir::Node& node, const Report& report) {
  if (const target::Limit* limit = target::bars_shape_tensor(report.target, node.op)) return {limit};
  if (node.op == Op::If && report.target.has(target::kShapeTensorIsNotFromIf) &&
      condition_varies(node, report) == Varies::Yes)
    return {&target::kShapeTensorIsNotFromIf};
  if (node.op == Op::Shape || node.op == Op::Size) return {};
  const Fact& result = report.out(node);
  const auto any_input = [&](auto holds) {
    return std::ranges::any_of(
        node.inputs, [&](const ir::Value* input) { return input != nullptr && holds(report.facts[*input]); });
  };
  const auto is_matrix = [](const Fact& fact) { return fact.rank() > 1; };
  const auto is_dynamic = [](const Fact& fact) {
    return (fact.shape_tags() & ~analysis::tag::kUnresolved) != 0;
  };
  const auto is_float = [](const Fact& fact) { return ir::is_float(fact.type); };
  if (report.target.has(target::kShapeTensorIsVector) && any_input(is_matrix))
    return {&target::kShapeTensorIsVector, " from a tensor of rank 2 or more"};
  if (report.target.has(target::kShapeTensorIsStatic) && any_input(is_dynamic))
    return {&target::kShapeTensorIsStatic, " from a tensor of a dynamic shape"};
  if (report.target.has(target::kShapeTensorIsInteger) && !is_float(result) && any_input(is_float))
    return {&target::kShapeTensorIsInteger, " from floats"};
  if (report.target.has(target::kShapeTensorIsNotHalf) && node.op == Op::Cast &&
      result.level == Level::Shapes && (result.type == Type::Half || result.type == Type::BFloat16))
    return {&target::kShapeTensorIsNotHalf, " in 16-bit floats"};
  return {};
}

bool goes_through_floats(Expr e) {
  return std::ranges::any_of(e.terms(), [](const sym::Term& term) {
    return std::ranges::any_of(term.factors, [](const sym::Atom* atom) {
      return atom->kind == sym::Atom::Kind::Truncate || goes_through_floats(atom->a) ||
             goes_through_floats(atom->b);
    });
  });
}

void resynthesize(Builder& b, ir::Value& shape_input) {
  const Fact& fact = b(&shape_input).fact();
  // Every symbol must be one that can be read before the culprit.
  if ((fact.content_tags() & ~(analysis::tag::kInputDim | analysis::tag::kInputValue)) != 0)
    decline("it is not known from shapes and constants");
  b.replace(&shape_input, b.emit(fact));
}

/// Integer arithmetic would round differently, so a size that floats give is stored, if the profile fixes it.
void store_rounded_sizes(Builder& b, ir::Value& shape_input) {
  Fact fact = b(&shape_input).fact();
  const sym::Assignment sizes = sizes_at(b.facts(), analysis::kMin);
  const auto is_fixed = [&](int symbol) {
    return symbol < std::ssize(sizes) && sizes[symbol] &&
           sizes[symbol] == b.facts().in_profile(symbol, analysis::kMax);
  };
  for (analysis::Element& element : *fact.contents) {
    const Expr size = std::get<Expr>(element);
    if (!goes_through_floats(size)) continue;
    const auto value =
        std::ranges::all_of(sym::symbols_of(size), is_fixed) ? sym::evaluate(size, sizes) : std::nullopt;
    if (!value) decline("the size hangs on how floats round; it can be stored only for shapes that fix it");
    element = Expr(*value);
  }
  b.needs(ir::Liberty::Profile);
  b.replace(&shape_input, b.emit(fact));
}

/// The anchor casts sizes to 16-bit floats. What is computed from them and constants is computed in float
/// instead.
void compute_in_float(Builder& b) {
  b.needs(ir::Liberty::Precision);
  b.note("sizes are no longer rounded to 16 bits on the way");
  const Type narrow = b(b.anchor().output()).type();
  std::map<const ir::Value*, Val> widened{{b.anchor().output(), b.cast(b.input(0), Type::Float)}};
  const auto is_widened = [&](const ir::Value* value) { return widened.contains(value); };
  bool has_end = false;
  for (const ir::Node* node : b.anchor().graph->nodes) {
    if (std::ranges::none_of(node->inputs, is_widened) || node->outputs.size() != 1 ||
        !node->bodies().empty() || b(node->output()).fact().level > Level::Shapes)
      continue;
    Vals inputs;
    for (ir::Value* input : node->inputs) {
      const bool is_narrow = input != nullptr && b(input).type() == narrow;
      inputs.push_back(is_widened(input) ? widened[input]
                       : is_narrow       ? b.cast(b(input), Type::Float)
                                         : b(input));
    }
    const bool stays_narrow = b(node->output()).type() == narrow;
    const Val result = node->op == Op::Cast && stays_narrow
                           ? inputs[0]
                           : b.op(node->op, inputs, {node->attributes.begin(), node->attributes.end()});
    stays_narrow ? void(widened[node->output()] = result) : b.replace(node->output(), result);
    has_end |= !stays_narrow;
  }
  if (!has_end) decline("the sizes go on into a body");
}

/// Rebuilding the shape input itself removes the whole program that computed it. Failing that, any step will
/// do.
void offer_mends(Problem& problem, ir::Use last, const Report& report) {
  ir::Value& shape_input = *last.node->input(last.index);
  const auto sizes = report.facts[shape_input].exprs();
  if (sizes && report.target.has(target::kShapeTensorIsInteger) &&
      std::ranges::any_of(*sizes, goes_through_floats)) {
    problem.mend_at(*shape_input.producer,
                    fmt::format("stores the sizes that the {} has for the given shapes", last.node->op_type),
                    [&shape_input](Builder& b) { store_rounded_sizes(b, shape_input); });
    return;
  }
  problem.mend_at(*shape_input.producer,
                  fmt::format("computes that {}'s input from shapes and constants", last.node->op_type),
                  [&shape_input](Builder& b) { resynthesize(b, shape_input); });
  problem.mend_by_forms();
}

void report_node(ir::Node& node, Bar bar, const std::vector<ir::Use>& uses, Report& report) {
  std::vector<const ir::Node*> path{&node};
  for (const ir::Use& use : uses) path.push_back(use.node);
  const ir::Node& blamed = *path.back();
  const Fact& shape_input = report.in(blamed, uses.back().index);
  Problem& problem = report.error(&node, *bar.limit,
                                  fmt::format("`{}` cannot compute a shape{} in {}", node.op_type,
                                              bar.circumstance, report.target.title()));
  problem
      .cause(fmt::format("its result sets the shape of the {} {}{}", blamed.op_type, mention(blamed),
                         shape_input.contents ? ", which is given " + to_string(*shape_input.contents) : ""))
      .path(path)
      .note(fmt::format("the parser blames {}, which is not at fault", mention(blamed)))
      .help("compute that size with integer arithmetic on `tensor.shape`");
  if (bar.limit == &target::kShapeTensorIsNotHalf) problem.mend("computes the size in float", compute_in_float);
  uses.back().index >= 0 ? offer_mends(problem, uses.back(), report) : void(problem.mend_by_forms());
}

void check(Report& report) {
  // What lies behind a culprit goes with it, and is no finding of its own. Newer releases leave to the device
  // what the host cannot compute.
  const bool asks_device = report.target.is_in(target::kAsksDeviceForSizes);
  const analysis::ShapeTensors shape_tensors(report.facts, [&](const ir::Node& node) {
    return bar_on(node, report).limit == nullptr && (!asks_device || target::host_computes(node.op));
  });
  ir::walk(report.model.graph, [&](ir::Node& node) {
    const auto output = std::ranges::find_if(
        node.outputs, [&](const ir::Value* each) { return each != nullptr && shape_tensors.contains(*each); });
    const Bar bar = output != node.outputs.end() ? bar_on(node, report) : Bar{};
    if (bar.limit != nullptr) report_node(node, bar, shape_tensors.path_from(**output), report);
  });
}

}  // namespace

extern const Rule op_in_shape_tensor{
    .id = "op-in-shape-tensor",
    .doc =
        "TensorRT works out shapes on the host, with a small set of layers. A value that sets a shape is a "
        "*shape "
        "tensor*, and so is everything that it is computed from, back to a Shape. PyTorch's "
        "`repeat_interleave`, for "
        "one, exports a OneHot into the repeats of a Tile. The same op is fine elsewhere.\n\n"
        "The oldest releases also hold shape tensors to integer vectors of a static length. PyTorch's `pad` "
        "breaks that by "
        "reordering its list as a matrix, and `interpolate` by scaling sizes as floats.",
    .check_model = check,
};

}  // namespace trtmend::rules
