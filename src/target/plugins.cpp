#include "target/plugins.h"

#include <algorithm>

namespace trtmend::target {
namespace {

struct StockPlugins {
  Releases releases;
  std::string_view version;  ///< Empty where the versions were not read: any is taken to exist.
  std::vector<std::string_view> names;
};

struct Extensions {
  Releases releases;
  Releases unread;  ///< Between a parser that lacks them and one that has them.
  std::vector<std::string_view> names;
};

// clang-format off
// From plugin/api/inferPlugin.cpp. TensorRT-RTX 1.4 was seen to register none of them.
const StockPlugins kStockPlugins[] = {
    {"all !rtx", "1", {"EfficientNMS_TRT", "InstanceNormalization_TRT", "ScatterND", "PyramidROIAlign_TRT", "MultilevelCropAndResize_TRT", "MultilevelProposeROI_TRT", "GenerateDetection_TRT", "DetectionLayer_TRT", "ProposalLayer_TRT", "ResizeNearest_TRT", "GridAnchor_TRT", "FlattenConcat_TRT", "PriorBox_TRT", "RPROI_TRT", "Region_TRT"}},
    {"8.0-10.16 !rtx", "1", {"EfficientNMS_ONNX_TRT", "BatchedNMS_TRT", "BatchedNMSDynamic_TRT", "NMS_TRT", "NMSDynamic_TRT", "Proposal", "ProposalDynamic", "CropAndResize", "CropAndResizeDynamic", "BatchTilePlugin_TRT", "CoordConvAC", "LReLU_TRT", "Normalize_TRT", "SpecialSlice_TRT"}},
    {"8.4+ !rtx", "1", {"EfficientNMS_Explicit_TF_TRT", "EfficientNMS_Implicit_TF_TRT", "MultiscaleDeformableAttnPlugin_TRT", "VoxelGeneratorPlugin", "PillarScatterPlugin", "DecodeBbox3DPlugin"}},
    {"8.5+ !rtx", "1", {"ROIAlign_TRT"}},
    {"8.6+ !rtx", "1", {"ModulatedDeformConv2d"}},
    {"11.0+ !rtx", "1", {"TopkLastDim"}},
    {"8.6+ !rtx", "2", {"InstanceNormalization_TRT"}},
    {"10.1+ !rtx", "2", {"ROIAlign_TRT"}},
    {"10.11+ !rtx", "2", {"ModulatedDeformConv2d", "MultiscaleDeformableAttnPlugin_TRT"}},
    {"10.12+ !rtx", "2", {"CropAndResizeDynamic"}},
    {"10.2+ !rtx", "3", {"InstanceNormalization_TRT"}},
    {"8.5", "1", {"GroupNorm", "LayerNorm", "SplitGeLU", "fMHA_V2", "fMHCA", "SeqLen2Spatial"}},
    // These register themselves. They were read in 11.1 alone, and are given the benefit of the doubt before it.
    {"all !rtx", "", {"GroupNormalizationPlugin", "DisentangledAttention_TRT", "CustomQKVToContextPluginDynamic", "CustomSkipLayerNormPluginDynamic", "CustomEmbLayerNormPluginDynamic", "CustomFCPluginDynamic"}},
};

// From the parser's registrations to 10.10 and in 11.0, and as observed on TensorRT-RTX 1.4.
const Extensions kExtensions[] = {
    {"8.6+", "", {"TRT_FP8QuantizeLinear", "TRT_FP8DequantizeLinear"}},
    {"10.0+", "", {"TRT_INT4QuantizeLinear", "TRT_INT4DequantizeLinear"}},
    {"10.8+", "", {"TRT_FP4DynamicQuantize"}},
    {"11.0+ rtx", "10.11-10.16", {"TRT_MXFP8QuantizeLinear", "TRT_MXFP8DequantizeLinear", "TRT_MXFP8DynamicQuantize", "TRT_DynamicQuantize", "TRT_BlockQuantize", "TRT_BlockDequantize", "TRT_QuantizedAttention", "DistCollective"}},
    {"11.0+", "10.11-10.16 !rtx", {"TRT_MoE", "TRT_KVCacheUpdate"}},
    // A public report shows that 10.16 lacks it.
    {"11.0+", "", {"TRT_Attention"}},
};
// clang-format on

}  // namespace

bool has_stock_plugin(const Target& target, std::string_view name, std::string_view version) {
  return std::ranges::any_of(kStockPlugins, [&](const StockPlugins& row) {
    return target.is_in(row.releases) && (row.version.empty() || row.version == version) &&
           std::ranges::count(row.names, name) != 0;
  });
}

std::vector<std::string_view> stock_plugin_names() {
  std::vector<std::string_view> names;
  for (const StockPlugins& row : kStockPlugins) names.insert(names.end(), row.names.begin(), row.names.end());
  return names;
}

Presence has_extension(const Target& target, std::string_view name) {
  for (const Extensions& row : kExtensions) {
    if (std::ranges::count(row.names, name) == 0) continue;
    if (target.is_in(row.releases)) return Presence::Yes;
    if (target.is_in(row.unread)) return Presence::Perhaps;
  }
  return Presence::No;
}

}  // namespace trtmend::target
