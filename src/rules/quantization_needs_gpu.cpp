#include "forms/core/grid.h"
#include "forms/core/requantize.h"
#include "rules/core/rule.h"
#include "target/quantization_limits.h"

namespace trtmend::rules {
namespace {

void check(ir::Node& node, Report& report) {
  if (!report.target.has(target::kQuantizationNeedsGpu) || node.output() == nullptr) return;
  report
      .error(&node, target::kQuantizationNeedsGpu,
             fmt::format("{} cannot build a quantized model without a GPU", report.target.title()))
      .help("use a later release; or build where there is a GPU, and say --ignore quantization-needs-gpu")
      .mend("computes the same values in float",
            forms::is_quantize(node) ? forms::quantize_in_float : forms::dequantize_in_float);
}

}  // namespace

extern const Rule quantization_needs_gpu{
    .id = "quantization-needs-gpu",
    .doc =
        "TensorRT-RTX builds ahead of time, with no GPU. Release 1.4 does not for a model that has a "
        "QuantizeLinear or "
        "a DequantizeLinear: it asks for the current device, and fails if there is none. Whether it then "
        "builds on a "
        "machine with a GPU has not been observed.\n\n"
        "`fix` rounds to the same values with float arithmetic and stores the weights as floats. The results "
        "stay, but "
        "the speed and size that quantization gave are lost.",
    .ops = {Op::QuantizeLinear, Op::DequantizeLinear, Op::MsQuantizeLinear, Op::MsDequantizeLinear},
    .check_node = check,
    .stage = Stage::Restructure,
};

}  // namespace trtmend::rules
