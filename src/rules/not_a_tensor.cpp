#include <algorithm>

#include "forms/core/sequence.h"
#include "rules/core/edits.h"
#include "target/flow_limits.h"
#include "target/interface_limits.h"

namespace trtmend::rules {
namespace {

using ir::Container;

std::string_view kind_of(Container container) {
  return container == Container::Sequence   ? "a sequence"
         : container == Container::Optional ? "an optional"
                                            : "not a tensor";
}

void require_input(Builder& b, ir::Value& input) {
  b.needs(ir::Liberty::Interface);
  b.note(fmt::format("{} must now always be given", code(input.name)));
  b.edit_model([&input](ir::Model& model) {
    redeclare(model, *std::ranges::find(model.graph.inputs, &input, &ir::Port::value),
              {Container::Tensor, input.declared->type, input.declared->shape});
  });
}

void spread_output(Builder& b, ir::Value& output) {
  b.needs(ir::Liberty::Interface);
  std::vector<ir::Port> ports;
  for (const Val element : forms::Sequence(b(&output)).elements()) {
    ir::Value* copy = b.op(Op::Identity, {element}).value();
    copy->name = b.model().keep(fmt::format("{}.{}", output.name, ports.size()));
    ports.push_back({copy, &b.model().keep(element.fact().declaration())});
  }
  if (ports.empty()) decline("the sequence is empty");
  b.note(fmt::format("{} is now {}, from {} on", code(output.name), counted(ports.size(), "output"),
                     code(ports.front().value->name)));
  b.edit_model([&output, ports](ir::Model& model) {
    std::vector<ir::Port>& outputs = model.graph.outputs;
    const auto place = std::ranges::find(outputs, &output, &ir::Port::value);
    if (place != outputs.end()) outputs.insert(outputs.erase(place), ports.begin(), ports.end());
  });
}

void check_interface(Report& report) {
  const auto complain = [&](const ir::Value& value, std::string_view role, Container container) -> Problem& {
    return report
        .error(value.producer, target::kTensorsOnly,
               fmt::format("the {} {} is {}", role, code(value.name), kind_of(container)))
        .help("export the model with plain tensors as inputs and outputs");
  };
  for (ir::Value* input : report.model.inputs()) {
    const Container container = input->declared->container;
    if (container == Container::Tensor) continue;
    Problem& problem =
        complain(*input, "input", container).no_fix("the graph does not show what tensors it holds");
    if (container == Container::Optional)
      problem.mend("makes it a plain tensor", [input](Builder& b) { require_input(b, *input); });
  }
  for (const ir::Port& port : report.model.graph.outputs) {
    if (port.declared == nullptr || port.declared->container == Container::Tensor) continue;
    Problem& problem = complain(*port.value, "output", port.declared->container);
    if (port.declared->container == Container::Sequence)
      problem.mend("makes each element an output",
                   [value = port.value](Builder& b) { spread_output(b, *value); });
    if (problem.node != nullptr && problem.node->bodies().empty()) problem.mend_by_forms();
  }
}

void check_control_flow(ir::Node& node, Report& report) {
  const auto is_container = [&](const ir::Value* value) {
    return value != nullptr && report.facts[*value].container != Container::Tensor;
  };
  // The elements of a sequence of one shape are a tensor's rows, which a loop can read.
  const auto is_ragged = [&](const ir::Value* value) {
    const Fact& fact = report.facts[*value];
    return is_container(value) && (!fact.shape || std::ranges::count(*fact.shape, Fact::kVaries) != 0);
  };
  if (std::ranges::any_of(node.outputs, is_container)) {
    report
        .error(&node, target::kNoContainers, fmt::format("`{}` yields a sequence or an optional", node.op_type))
        .help("write into a tensor that is allocated beforehand, instead of appending to a list")
        .mend_by_forms();
  } else if (node.op == Op::Loop && std::ranges::any_of(ir::values_read(node), is_ragged)) {
    report.error(&node, target::kNoContainers, "`Loop` reads a sequence of tensors whose shapes differ")
        .help("write the loop out, or pad the tensors to one shape")
        .mend_by_forms();
  }
}

}  // namespace

extern const Rule not_a_tensor{
    .id = "not-a-tensor",
    .doc =
        "TensorRT has only tensors: no sequence, optional or map can be an input or output, or pass through an "
        "If or a Loop. "
        "TorchScript exports a Python list as a sequence.\n\n"
        "`fix` turns a list that a loop appends to into a scan output, and a list of a fixed length into its "
        "tensors.",
    .ops = {Op::If, Op::Loop},
    .check_node = check_control_flow,
    .check_model = check_interface,
    .stage = Stage::Restructure,
};

}  // namespace trtmend::rules
