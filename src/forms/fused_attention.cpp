// The attention ops of ONNX Runtime's optimiser and model builder, as its CPU kernels compute them.

#include <algorithm>
#include <limits>

#include "forms/core/formulas.h"
#include "forms/core/heads.h"

namespace trtmend::forms {
namespace {

std::optional<double> stated_scale(const ir::Node& node) {
  const float scale = node.real("scale", 0);
  return scale != 0 ? std::optional<double>(scale) : std::nullopt;
}

double lowest_of(Type type) {
  if (type == Type::Half) return -65504;
  return type == Type::BFloat16 ? -0x1.fep127 : std::numeric_limits<float>::lowest();
}

/// Consecutive pieces of the last axis.
Vals cut(Val x, const Shape& sizes) {
  Vals pieces;
  Expr start = 0;
  for (const Expr size : sizes) {
    pieces.push_back(x.builder().slice(x, -1, start, start + size));
    start = start + size;
  }
  return pieces;
}

/// Which keys are not padding. The mask is 0 at padding, or lists where each batch item ends and then starts.
Val unpadded_keys(Val mask, Val keys) {
  Builder& b = mask.builder();
  if (mask.rank() == 2 || mask.rank() == 3) return b.unsqueeze(mask, axes_between(1, 5 - mask.rank())) > 0;
  const Expr batch = keys.dim(0);
  const bool has_starts = mask.rank() == 1 && mask.dim(0) == 2 * batch;
  if (mask.rank() != 1 || (!has_starts && sym::proves_different(mask.dim(0), batch)))
    decline("its mask has a layout that only ONNX Runtime's GPU kernels take");
  const Val places = b.iota(keys.dim(2));
  if (!has_starts) return places < per_batch_item(mask);
  const Vals ends_and_starts = cut(mask, {batch, batch});
  return (places < per_batch_item(ends_and_starts[0])) & (places >= per_batch_item(ends_and_starts[1]));
}

/// What Attention and MultiHeadAttention share. Padding is not hidden, but has a large number taken off.
Val attended(Val queries, Val keys, Val values, Val mask, Val score_bias, Val past) {
  Builder& b = queries.builder();
  const ir::Node& node = b.anchor();
  const Type type = queries.type();
  Val penalty;
  if (mask) {
    const double filter = std::max<double>(node.real("mask_filter_value", -10000), lowest_of(type));
    penalty = where(unpadded_keys(mask, keys), b.scalar(type, 0), filter);
  }
  if (node.integer("unidirectional", 0) != 0) {
    const Val places = query_places(queries, past ? b.emit_scalar(past.dim(2)) : Val{});
    penalty = where(b.iota(keys.dim(2)) <= places, penalty ? penalty : b.scalar(type, 0), lowest_of(type));
  }
  const Val bias = penalty ? biased(penalty, score_bias) : score_bias;
  return merge_heads(matmul(over_keys(biased(scaled_scores(queries, keys, stated_scale(node)), bias)), values));
}

void packed_attention(Builder& b) {
  enum : size_t { kX, kWeights, kBias, kMask, kPast, kScoreBias };
  const ir::Node& node = b.anchor();
  if (node.integer("do_rotary", 0) != 0)
    decline("it has `do_rotary`, which only ONNX Runtime's GPU kernels define");
  if (node.integer("past_present_share_buffer", 0) != 0) decline("it updates its cache in place");
  const Ints stated = node.integers("qkv_hidden_sizes");
  const Shape sizes = stated.size() == 3 ? Shape(stated.begin(), stated.end())
                                         : Shape(3, sym::floor_div(b.input(kWeights).dim(1), 3));
  Vals parts = cut(biased(matmul(b.input(kX), b.input(kWeights)), b.input(kBias)), sizes);
  for (Val& part : parts) part = split_heads(part, node.integer("num_heads"));
  const auto past = [&](int64_t index) { return b.input(kPast) ? b.pick(b.input(kPast), 0, index) : Val{}; };
  const Val past_keys = past(0);
  const Val keys = after_past(past_keys, parts[1]);
  const Val values = after_past(past(1), parts[2]);
  const Val y = attended(parts[0], keys, values, b.input(kMask), b.input(kScoreBias), past_keys);
  b.replace(
      {y, node.output_is_used(1) ? b.concat({b.unsqueeze(keys, {0}), b.unsqueeze(values, {0})}, 0) : Val{}});
}

void multi_head_attention(Builder& b) {
  enum : size_t { kQueries, kKeys, kValues, kBias, kMask, kScoreBias, kPastKeys, kPastValues, kPastLength };
  if (b.input(kPastLength)) decline("it updates its cache in place");
  Vals parts{b.input(kQueries), b.input(kKeys), b.input(kValues)};
  // Packed as [batch, length, heads, 3 or 2, head size].
  for (const size_t first : {kQueries, kKeys}) {
    const Val packed = b.input(first);
    for (size_t i = first; packed && packed.rank() == 5 && i < parts.size(); ++i)
      parts[i] = b.op(Op::Reshape, {b.pick(packed, 3, static_cast<int64_t>(i - first)), b.ints({0, 0, -1})});
  }
  const Expr width = parts[kQueries].dim(2);
  const Vals biases =
      b.input(kBias) ? cut(b.input(kBias), {width, width, b.input(kBias).dim(0) - 2 * width}) : Vals(3);
  for (size_t i = 0; i < parts.size(); ++i) {
    // Keys and values that come split are a cache, and have their bias already.
    if (parts[i].rank() == 3)
      parts[i] = split_heads(biased(parts[i], biases[i]), b.anchor().integer("num_heads"));
  }
  const Val keys = after_past(b.input(kPastKeys), parts[kKeys]);
  const Val values = after_past(b.input(kPastValues), parts[kValues]);
  b.replace({attended(parts[kQueries], keys, values, b.input(kMask), b.input(kScoreBias), b.input(kPastKeys)),
             keys, values});
}

/// A Softmax in which one more logit for each head takes its share.
Val over_keys_with_sink(Val scores, Val sink) {
  Builder& b = scores.builder();
  const Val column = b.expand(sink, {scores.dim(0), scores.dim(1), scores.dim(2), 1});
  return b.op(Op::Slice, {over_keys(b.concat({scores, column}, 3)), b.ints({0}), b.ints({-1}), b.ints({3})});
}

/// Its cache is a buffer, in which each batch item has a length of its own and zeros after that.
class GroupedAttention {
 public:
  explicit GroupedAttention(Builder& builder) : b(builder), node(builder.anchor()) {}

  void write() {
    if (node.inputs.size() > kSink + 1) decline("it has a quantized cache, or normalises its heads");
    Vals parts = queries_keys_values();
    const Val lengths = per_batch_item(b.input(kLastPlaces)) + 1;
    // A prompt may be padded on the right, and then has no past.
    past_lengths_ = max(lengths - b.emit_scalar(parts[0].dim(2)), 0);
    const Val places = query_places(parts[0], past_lengths_);
    rows_ = b.squeeze(places, {1, 3});
    if (node.integer("do_rotary", 0) != 0) rotate(parts);
    const Val keys = cached(b.input(kPastKeys), parts[1]);
    const Val values = cached(b.input(kPastValues), parts[2]);

    const Val key_places = b.iota(keys.dim(2));
    const Val last = min(places, lengths - 1);
    Val visible = key_places <= (node.integer("causal", 1) != 0 ? last : lengths - 1);
    if (const int64_t window = node.integer("local_window_size", -1); window >= 0)
      visible = visible & (key_places > last - b.emit_scalar(window));
    Val scores = soft_capped(scaled_scores(parts[0], keys, stated_scale(node)), node.real("softcap", 0));
    if (b.input(kScoreBias)) scores = scores + padded_to(b.input(kScoreBias), -1, keys.dim(2), 0);
    scores = scores + where(visible, b.scalar(scores.type(), 0), -std::numeric_limits<double>::infinity());
    b.replace({merge_heads(matmul(weights_of(scores), heads_repeated_for(parts[0], values))), keys, values});
  }

 private:
  enum : size_t {
    kQueries,
    kKeys,
    kValues,
    kPastKeys,
    kPastValues,
    kLastPlaces,
    kTotalLength,
    kCos,
    kSin,
    kPositions,
    kScoreBias,
    kSink
  };

  Vals queries_keys_values() {
    const int64_t heads = node.integer("num_heads");
    const int64_t key_heads = node.integer("kv_num_heads");
    Vals parts{b.input(kQueries), b.input(kKeys), b.input(kValues)};
    if (!parts[1]) {
      const Expr size = sym::floor_div(parts[0].dim(2), Expr(heads) + 2 * Expr(key_heads));
      parts = cut(parts[0], {size * heads, size * key_heads, size * key_heads});
    }
    return {split_heads(parts[0], heads), split_heads(parts[1], key_heads), split_heads(parts[2], key_heads)};
  }

  void rotate(Vals& parts) {
    const Val positions = b.input(kPositions) ? b.input(kPositions) : rows_;
    const Val cos = b.gather(b.input(kCos), positions);
    const Val sin = b.gather(b.input(kSin), positions);
    for (const size_t i : {kQueries, kKeys})
      parts[i] = rotated(parts[i], cos, sin, node.integer("rotary_interleaved", 0) != 0);
  }

  Val cached(Val past, Val update) {
    if (!past) return update;
    const Val kept = where(b.unsqueeze(b.iota(past.dim(2)), {1}) < past_lengths_, past, 0);
    return written_into(padded_to(kept, 2, size_in(b.input(kTotalLength)), 0), update, rows_, 2);
  }

  Val weights_of(Val scores) {
    if (b.input(kSink)) return over_keys_with_sink(scores, laid_along(b.input(kSink), 1, 4));
    if (node.integer("smooth_softmax", 0) == 1) return over_keys_with_sink(scores, b.scalar(scores.type(), 0));
    return over_keys(scores);
  }

  Builder& b;
  const ir::Node& node;
  Val past_lengths_;  ///< [batch, 1, 1, 1]
  Val rows_;          ///< Where the new keys go: [batch, length].
};

/// Its positions are a list, or only the first of a run.
void rotary_embedding(Builder& b) {
  const ir::Node& node = b.anchor();
  if (node.integer("is_packed_batching", 0) != 0) decline("its batch is packed");
  const Val input = b.input(0);
  const int64_t stated = node.integer("rotary_embedding_dim", 0);
  const Expr pairs = stated != 0 ? stated / 2 : b.input(2).dim(1);
  int64_t heads = node.integer("num_heads", 0);
  if (heads == 0 && input.rank() == 3)
    heads = input.static_dim(2) / std::max<int64_t>(2 * b.input(2).static_dim(1), 1);
  const Val x = split_heads(input, heads);
  const Val positions = b.input(1).rank() == 2 ? b.input(1) : b.unsqueeze(b.iota(x.dim(2)), {0}) + b.input(1);
  const auto table = [&](size_t index) { return b.slice(b.gather(b.input(index), positions), 2, 0, pairs); };
  const Val cos = table(2);
  const Val y = rotated(x, cos, table(3), node.integer("interleaved", 0) != 0);
  b.replace(input.rank() == 3 ? merge_heads(y) : y);
}

constexpr std::string_view kWrittenOut = "writes it with MatMul and Softmax";

}  // namespace

extern const Family fused_attention{
    {Op::MsAttention, kWrittenOut, packed_attention},
    {Op::MsMultiHeadAttention, kWrittenOut, multi_head_attention},
    {Op::MsGroupQueryAttention, kWrittenOut, [](Builder& b) { GroupedAttention(b).write(); }},
    {Op::MsRotaryEmbedding, "writes it with Slice, Mul and Concat", rotary_embedding},
};

}  // namespace trtmend::forms
