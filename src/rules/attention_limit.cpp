#include "rules/core/layer_check.h"

namespace trtmend::rules {
namespace {

/// The parser asks for a fused kernel, and forbids the builder to fall back on separate ones.
void check_kernel(LayerCheck& c) {
  const Type type = c.report.in(c.node, 0).type;
  if (c.node.integer("TRT_decomposable", 0) != 0 || type == Type::Unknown) return;
  const Expr heads = c.rank(0) == 3 ? c.node.integer("q_num_heads") : c.dim(0, 1);
  const Expr head_size = c.rank(0) == 3 ? sym::floor_div(c.dim(0, 2), heads) : c.dim(0, 3);
  const auto size = c.fixed(head_size);
  const bool has_one_query = c.fixed(c.dim(0, -2)) == 1;
  const sym::Interval all_heads = c.report.facts.bounds_in_profile(c.dim(0, 0) * heads);
  // Where the profile or the analysis does not say, the size is taken to be a usual one.
  constexpr int64_t kUsual = 64;
  const bool is_size_dynamic =
      !size && c.report.facts.bounds_in_profile(head_size).has_upper() && LayerCheck::is_dynamic(head_size);
  const bool has_kernel = !is_size_dynamic && target::has_attention_kernel(
                                                  ir::bits(type), size.value_or(kUsual),
                                                  all_heads.has_upper() ? all_heads.lo : kUsual, has_one_query);
  c.refuse_if(
      !has_kernel, target::kAttentionNeedsKernel, "has no kernel for this type and head size",
      fmt::format("its queries are {} with heads of {}; {}", ir::name(type), to_string(head_size),
                  has_one_query
                      ? "for a single query, fused kernels take 4 heads or more, of a multiple of 8 up to 256"
                      : "fused kernels take 16-bit floats with heads of 9 to 256"));
}

void check_attention(LayerCheck& c) {
  const ir::Node& node = c.node;
  const bool has_mask = node.input(3) != nullptr;
  c.refuse_if(node.outputs.size() > 1, target::kAttentionHasOneOutput, "can have only its first output");
  c.refuse_if(node.input(4) != nullptr, target::kAttentionHasNoPast, "cannot take past keys and values");
  c.refuse_if(node.real("softcap", 0) != 0, target::kAttentionHasNoSoftcap, "cannot take `softcap`");
  c.refuse_if(node.has("softmax_precision"), target::kAttentionHasNoPrecision,
              "cannot take `softmax_precision`");
  c.refuse_if(has_mask && node.integer("is_causal", 0) != 0, target::kMaskOrCausal,
              "cannot have both a mask and `is_causal`");
  c.refuse_if(sym::proves_different(c.dim(1, -1), c.dim(2, -1)), target::kKeysAndValuesAlike,
              "needs keys and values of one head size", c.about_input(2));
  c.refuse_if(node.input(0) == node.input(1), target::kQueriesAreNotKeys,
              "crashes the builder if its queries are its keys");
  check_kernel(c);
  if (!has_mask || node.input(4) != nullptr) return;
  const Type mask = c.report.in(node, 3).type;
  const Type query = c.report.in(node, 0).type;
  c.refuse_if(mask != Type::Bool && mask != query && mask != Type::Unknown && query != Type::Unknown,
              target::kMaskType, "needs a mask of bool or of its queries' type", c.about_input(3));
  c.refuse_if(sym::proves_less(c.dim(3, -1), c.dim(1, -2)) && c.dim(3, -1) != 1, target::kMaskCoversKeys,
              "needs a mask as long as its keys", c.about_input(3));
}

void check_multi_head(LayerCheck& c) {
  const ir::Node& node = c.node;
  const auto has_any = [&](std::initializer_list<size_t> inputs) {
    return std::ranges::any_of(inputs, [&](size_t index) { return node.input(index) != nullptr; });
  };
  c.refuse_if(has_any({3, 4}), target::kMultiHeadIsPlain, "cannot take `bias` or `key_padding_mask`");
  c.refuse_if(has_any({6, 7, 8, 9}) || c.named_outputs() > 1, target::kMultiHeadIsPlain, "cannot keep a cache");
  c.refuse_if(node.input(2) == nullptr || c.rank(1) != 3, target::kMultiHeadIsPlain,
              "needs queries, keys and values apart, of rank 3");
  c.refuse_if(sym::proves_different(c.dim(1, -1), c.dim(2, -1)), target::kMultiHeadSizesAlike,
              "needs keys and values of one head size", c.about_input(2));
}

void check_rotary(LayerCheck& c) {
  const bool is_standard = c.node.op == Op::RotaryEmbedding;
  const size_t places = is_standard && c.node.input(3) != nullptr ? 3 : 1;
  if (!is_standard) {
    c.refuse_if(c.rank(0) == 3 && c.node.integer("num_heads", 0) == 0, target::kRotaryHeadsAreStated,
                "needs `num_heads`");
    c.refuse_if(c.rank(places) != 2, target::kRotaryPositionsAreListed, "needs a position for each token",
                c.about_input(places));
  }
  // The parser compares the sizes as it knows them, and a dynamic one is -1.
  const auto differ = [](Expr a, Expr b) {
    return a.is_constant() ? LayerCheck::is_dynamic(b) || sym::proves_different(a, b)
                           : b.is_constant() && LayerCheck::is_dynamic(a);
  };
  c.refuse_if(differ(c.dim(0, 0), c.dim(places, 0)) || differ(c.dim(0, -2), c.dim(places, 1)),
              target::kRotaryTablesFitInput, "cannot broadcast its positions over the batch or the sequence",
              c.about_input(places));
}

void check_cache_update(LayerCheck& c) {
  const ir::Node& node = c.node;
  const ir::Value& cache = *node.input(0);
  const bool is_in_main_graph = node.graph->owner == nullptr;
  c.refuse_if(node.text("mode", "linear") != "linear", target::kCacheIsLinear, "cannot be circular");
  c.refuse_if(!is_in_main_graph || cache.producer != nullptr || cache.initializer != nullptr,
              target::kCacheIsInput, "needs a cache that is an input of the model");
  c.refuse_if(node.output() == nullptr || !node.output()->is_output, target::kCacheIsOutput,
              "must give an output of the model");
  const Type type = c.report.in(node, 0).type;
  c.refuse_if(type != Type::Unknown && !ir::is_float(type), target::kCacheIsFloat, "needs a cache of floats",
              c.about_input(0));
  c.refuse_if(c.report.in(node, 1).level == Level::Weights, target::kCacheUpdateVaries,
              "cannot write an initializer");
  c.refuse_if(c.rank(0) != 4, target::kCacheRank, "needs a cache of rank 4", c.about_input(0));
  c.refuse_if(LayerCheck::is_dynamic(c.dim(0, -2)), target::kCacheIsStatic, "needs a cache of fixed length",
              c.about_input(0));
  const int64_t axis = node.integer("axis", -2);
  c.refuse_if(axis != -2 && axis != c.rank(0) - 2, target::kCacheAxis,
              "can write only along the last axis but one");
}

void check(ir::Node& node, Report& report) {
  if (!target::supports(report.target, node.op)) return;
  LayerCheck c{node, report};
  if (node.op == Op::Attention) return check_attention(c);
  if (node.op == Op::MsMultiHeadAttention) return check_multi_head(c);
  if (node.op == Op::TensorScatter) return check_cache_update(c);
  check_rotary(c);
}

}  // namespace

extern const Rule attention_limit{
    .id = "attention-limit",
    .doc =
        "The parser turns Attention into a layer that must run as one fused kernel, RotaryEmbedding into a "
        "layer that does not broadcast, and TensorScatter into an update of a cache in place. Each takes only "
        "part of what ONNX allows; float32 attention over more than one query has no kernel at all. Which "
        "kernels exist depends on the GPU: the sizes here were seen for compute capability 8.9. Newer "
        "TensorRT-RTX also takes the plainest uses of ONNX Runtime's MultiHeadAttention and "
        "RotaryEmbedding.\n\n"
        "`fix` writes attention as MatMul, Softmax and MatMul, which TensorRT may fuse but need not.",
    .ops = {Op::Attention, Op::RotaryEmbedding, Op::TensorScatter, Op::MsMultiHeadAttention,
            Op::MsRotaryEmbedding},
    .check_node = check,
};

}  // namespace trtmend::rules
