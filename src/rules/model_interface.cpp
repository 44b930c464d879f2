#include <algorithm>

#include "rules/core/edits.h"
#include "target/interface_limits.h"

namespace trtmend::rules {
namespace {

void check_rank(ir::Value& input, Report& report) {
  if (input.declared->shape || input.declared->container != ir::Container::Tensor || !input.is_used()) return;
  const auto& given = report.facts.premises().profile.inputs;
  const auto entry = given.find(input.name);
  const size_t rank = entry != given.end() ? entry->second.points[analysis::kOpt].size() : 0;
  const std::string title =
      fmt::format("the input {} has no shape, so it is taken for a scalar", code(input.name));
  if (rank == 0) {
    report.risk(nullptr, target::kUnrankedInputIsScalar, title)
        .no_fix("its rank is not known")
        .help("if it is not a scalar, give its shapes with --optShapes");
    return;
  }
  report.wrong_result(nullptr, target::kUnrankedInputIsScalar, title)
      .mend(fmt::format("declares it with rank {}", rank), [&input, rank](Builder& b) {
        b.needs(ir::Liberty::Profile);
        b.edit_model([&input, rank](ir::Model& model) {
          redeclare(model, *std::ranges::find(model.graph.inputs, &input, &ir::Port::value),
                    {.type = input.declared->type, .shape = std::vector<ir::DeclaredDim>(rank)});
        });
      });
}

void check_output(const ir::Port& port, Report& report) {
  ir::Value& output = *port.value;
  if (output.producer == nullptr && output.initializer == nullptr && !output.is_sparse) {
    report
        .risk(nullptr, target::kInputThatIsOutputIsRenamed,
              fmt::format("the input {} is also an output", code(output.name)))
        .cause(fmt::format("the engine's input will be named {}", code(fmt::format("__{}", output.name))))
        .no_fix("one of the two must get another name")
        .help("export the output under a name of its own");
  }
  if (port.declared == nullptr || port.declared->type != Type::Unknown ||
      report.facts[output].container != ir::Container::Tensor ||
      port.declared->container == ir::Container::Sequence)
    return;
  report
      .error(nullptr, target::kOutputNeedsType,
             fmt::format("the output {} has no declared type", code(output.name)))
      .mend("declares it", [&output](Builder& b) {
        b(&output).type();  // Declines if it is unknown.
        b.edit_model([&output, declared = b(&output).fact().declaration()](ir::Model& model) {
          for (ir::Port& each : model.graph.outputs) {
            if (each.value == &output) redeclare(model, each, declared);
          }
        });
      });
}

void check(Report& report) {
  for (ir::Value* input : report.model.inputs()) check_rank(*input, report);
  for (const ir::Port& port : report.model.graph.outputs) check_output(port, report);
  if (report.model.graph.outputs.empty())
    report.error(nullptr, target::kNeedsAnOutput, "the model has no output")
        .no_fix("the graph does not show which values are wanted");
}

}  // namespace

extern const Rule model_interface{
    .id = "model-interface",
    .doc =
        "The parser takes a model's inputs and outputs as they are declared. It needs an output, and a type "
        "for each. It takes an "
        "input without a shape for a scalar, and renames an input that is also an output. Inputs that nothing "
        "uses are fine.",
    .check_model = check,
    .stage = Stage::Correct,
};

}  // namespace trtmend::rules
