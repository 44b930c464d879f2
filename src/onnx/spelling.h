#pragma once

// How each opset spells an op. The rest of trtmend sees only the newest spelling: what is now an input is an
// input, whatever the file's opset, and a Constant always has a `value` tensor.

#include "ir/model.h"

namespace trtmend::onnx {

/// Marks for old meanings that the newest form of an op cannot express. They are never written.
namespace mark {
/// On Softmax, LogSoftmax and Hardmax before opset 13: it runs over `axis` and all later axes together.
constexpr std::string_view kFlattens = "trtmend.flattens";
/// On GroupNormalization before opset 21: scale and bias have one element for each group, not each channel.
constexpr std::string_view kPerGroup = "trtmend.per_group";
}  // namespace mark

/// Turns a node as `opset` spells it into the canonical form.
void make_canonical(ir::Model& model, ir::Node& node, int opset);

/// A copy of a canonical node as `opset` spells it. Declines if that cannot be done; whether the result is
/// valid in `opset` is for its schema to say. `rank` is that of the first input, or -1.
ir::Node respell(ir::Model& model, const ir::Node& node, int opset, int rank = -1);

}  // namespace trtmend::onnx
