#pragma once

#include <string_view>

namespace onnx {
class OpSchema;
}

namespace trtmend::onnx {

/// The op's schema as of `opset`; null if it has none. Only those that are asked for are made: ONNX's own
/// registry makes them all, which takes longer than checking most models.
const ::onnx::OpSchema* find_schema(std::string_view op, std::string_view domain, int opset);

}  // namespace trtmend::onnx
