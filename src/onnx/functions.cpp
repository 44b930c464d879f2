#include "onnx/functions.h"

#include "onnx/fields.h"
#include "onnx/wire.h"

namespace trtmend::onnx {

std::map<std::string_view, Namesakes> local_functions(const ir::Model& model) {
  std::map<std::string_view, Namesakes> functions;
  for (const wire::Field& entry : wire::Fields(model.source)) {
    if (entry.number != field::model::Function) continue;
    Namesakes& namesakes = functions[wire::find(entry.bytes, field::function::Name)];
    if (++namesakes.count > 1) continue;
    for (const wire::Field& part : wire::Fields(entry.bytes))
      namesakes.input_count += part.number == field::function::Input ? 1 : 0;
  }
  return functions;
}

}  // namespace trtmend::onnx
