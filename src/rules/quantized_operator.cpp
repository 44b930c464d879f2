#include "rules/core/quantized_ops.h"
#include "rules/core/route.h"

namespace trtmend::rules {
namespace {

void check(ir::Node& node, Report& report) {
  const target::Route route = route_of(node, report);
  if (route != target::Route::Barred && route != target::Route::NotFound) return;
  report
      .error(&node, target::refusal_of(report.target, node.op),
             fmt::format("{} has no {}", report.target.title(), code(full_op_name(node))))
      .cause("TensorRT takes quantization only as QuantizeLinear and DequantizeLinear around float ops")
      .help("quantize the float model again, statically and symmetrically, in the QDQ format")
      .mend_by_forms();
}

}  // namespace

extern const Rule quantized_operator{
    .id = "quantized-operator",
    .doc =
        "The op computes on quantized values itself, as QLinearConv, MatMulInteger and MatMulNBits do. ONNX "
        "Runtime's "
        "quantizer writes these for its QOperator format, for dynamic quantization and for 4-bit weights. "
        "TensorRT has "
        "none of them.\n\n"
        "`fix` writes each as the float op between DequantizeLinear and QuantizeLinear nodes, with the same "
        "scales, and "
        "then mends those as `unsupported-quantization` says.",
    .ops = {kQuantizedOperators.begin(), kQuantizedOperators.end()},
    .check_node = check,
    // Before any other repair takes apart the QuantizeLinear nodes that feed them.
    .stage = Stage::Correct,
};

}  // namespace trtmend::rules
