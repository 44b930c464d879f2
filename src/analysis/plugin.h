#pragma once

// What a plugin gives, said by a signature: for each output a type and a shape, in terms of the inputs and
// attributes. docs/plugins.md has the grammar.
//
//     in0, int32[in0.0, @max_boxes], float[in1], in0[in0.0, in0.1 * 2, ?]

#include "analysis/inference.h"

namespace trtmend::analysis {

using Plugins = decltype(Premises::plugins);

/// From `--plugin`'s arguments: NAME, NAME,NAME... or NAME=SIGNATURE. Fails on a signature that it cannot read.
Plugins parse_plugins(std::span<const std::string> arguments);

/// Applies the user's signature for the node, or else that of the stock plugin of its name.
void infer_plugin(Inference& c, const Premises& premises);

}  // namespace trtmend::analysis
