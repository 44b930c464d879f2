#include "repair/fold.h"

#include <utility>

#include "onnx/library.h"
#include "onnx/write.h"
#include "rewrite/extract.h"
#include "runner/ort.h"

namespace trtmend::repair {

std::vector<const ir::Tensor*> evaluate_constants(ir::Model& model, std::span<ir::Value* const> values,
                                                  const std::optional<fs::path>& python) {
  runner::OrtWorker worker(python);
  const analysis::Facts facts(model);
  const rewrite::Extract part = rewrite::extract(model, facts, values);

  // New nodes may need a later opset than the model has reached so far.
  const int model_opset = model.opset;
  int opset = model_opset;
  ir::walk(model.graph, [&](const ir::Node& node) {
    if (node.made_by.empty() || node.output() == nullptr ||
        facts[*node.output()].level > analysis::Level::Constant)
      return;
    for (int tried = opset; tried <= onnx::newest_opset(); ++tried) {
      if (facts.why_invalid(node, tried)) continue;
      opset = tried;
      break;
    }
  });
  const TemporaryFolder scratch;
  model.opset = opset;
  onnx::write(model, *part.graph, scratch.path() / "constants.onnx");
  model.opset = model_opset;

  worker.ask_to_load(scratch.path() / "constants.onnx");
  worker.answer();
  worker.ask_to_run({});
  runner::Arrays results = worker.answer();
  std::vector<const ir::Tensor*> tensors;
  for (const ir::Port& output : part.graph->outputs) {
    runner::Array& array = results[std::string(output.value->name)];
    if (array.type == ir::Type::Unknown)
      throw runner::RunFailed("NumPy cannot hold its type", runner::RunFailed::Fault::Model);
    tensors.push_back(&model.new_tensor(array.type, std::move(array.dims), std::move(array.bytes)));
  }
  return tensors;
}

}  // namespace trtmend::repair
