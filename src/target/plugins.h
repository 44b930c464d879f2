#pragma once

// Op types outside ONNX's standard that a release knows by name.

#include "target/target.h"

namespace trtmend::target {

/// TensorRT-RTX 1.4 does not look in the plugin registry.
constexpr Limit kTakesNoPlugins{"rtx-1.4", kSeenOnRtx14, "is not supported in TensorRT-RTX"};
/// A `plugin_namespace` attribute makes the parser prefer a plugin to its own op of that name.
constexpr Limit kNamespaceChoosesPlugin{"11.0+", source("shouldImportAsPlugin"), ""};
/// trtexec's `--enablePluginOverride` does the same for every node.
constexpr Limit kHasOverrideFlag{"10.15+", source("trtexec's options"), ""};

/// Whether the release's plugin library has it. `version` is a node's `plugin_version`.
bool has_stock_plugin(const Target& target, std::string_view name, std::string_view version);
std::vector<std::string_view> stock_plugin_names();

enum class Presence { No, Perhaps, Yes };

/// For an op of NVIDIA's own, such as TRT_FP8QuantizeLinear, that the parser imports without a plugin.
Presence has_extension(const Target& target, std::string_view name);

}  // namespace trtmend::target
