// ONNX's own transformer ops.

#include <limits>

#include "forms/core/formulas.h"
#include "forms/core/heads.h"
#include "forms/core/indices.h"

namespace trtmend::forms {
namespace {

constexpr double kHidden = -std::numeric_limits<double>::infinity();

// Attention's inputs.
enum : size_t { kQueries, kKeys, kValues, kMask, kPastKeys, kPastValues, kKeyCounts };

std::optional<double> stated_scale(const ir::Node& node) {
  return node.has("scale") ? std::optional<double>(node.real("scale", 1)) : std::nullopt;
}

/// Float64 is not asked of a model that has none.
Val in_softmax_precision(Val scores, Type otherwise) {
  Builder& b = scores.builder();
  const Type type =
      b.anchor().has("softmax_precision") ? ir::to_type(b.anchor().integer("softmax_precision")) : otherwise;
  return type == Type::Double ? widened(scores) : b.cast(scores, type);
}

/// The mask as a term to add. From opset 24 it may stop short, and the keys past its end are hidden.
Val mask_as_bias(Builder& b, Type type, Expr key_count) {
  constexpr int kFirstOpsetWithShortMasks = 24;
  const Val mask = b.input(kMask);
  if (!mask) return {};
  const Val bias = mask.type() == Type::Bool ? where(mask, b.scalar(type, 0), kHidden) : b.cast(mask, type);
  if (mask.rank() == 0) return b.unsqueeze(bias, {0});
  const bool may_be_short = b.model().file_opset >= kFirstOpsetWithShortMasks ||
                            (mask.dim(-1) != 1 && sym::proves_less(mask.dim(-1), key_count));
  return may_be_short ? padded_to(bias, -1, key_count, kHidden) : bias;
}

/// Which keys each query sees, going by places alone. Nothing if it sees them all.
Val visible_keys(Builder& b, Val queries, Expr key_count) {
  const ir::Node& node = b.anchor();
  const int64_t left = node.integer("left_window_size", -1);
  const int64_t right = node.integer("is_causal", 0) != 0 ? 0 : node.integer("right_window_size", -1);
  const Val counts = b.input(kKeyCounts) ? per_batch_item(b.input(kKeyCounts)) : Val{};
  const Val keys = b.iota(key_count);
  Val visible = counts ? keys < counts : Val{};
  if (left < 0 && right < 0) return visible;
  Val first;
  if (b.input(kPastKeys)) first = b.emit_scalar(b.input(kPastKeys).dim(2));
  if (counts) first = counts - b.emit_scalar(queries.dim(2));
  const Val places = query_places(queries, first);
  if (right >= 0) visible = both(visible, keys <= (right != 0 ? places + b.emit_scalar(right) : places));
  if (left >= 0) visible = both(visible, keys >= places - b.emit_scalar(left));
  return visible;
}

void written_out(Builder& b) {
  const ir::Node& node = b.anchor();
  const int64_t key_heads = node.integer("kv_num_heads", 0);
  const Val queries = split_heads(b.input(kQueries), node.integer("q_num_heads", 0));
  const Val keys = after_past(b.input(kPastKeys), split_heads(b.input(kKeys), key_heads));
  const Val values = after_past(b.input(kPastValues), split_heads(b.input(kValues), key_heads));
  const Type type = queries.type();

  Val bias = mask_as_bias(b, type, keys.dim(2));
  if (const Val visible = visible_keys(b, queries, keys.dim(2)))
    bias = where(visible, bias ? bias : b.scalar(type, 0), kHidden);
  // The stages that `qk_matmul_output_mode` chooses from.
  Vals stages{scaled_scores(queries, keys, stated_scale(node))};
  stages.push_back(soft_capped(stages.back(), node.real("softcap", 0)));
  stages.push_back(biased(stages.back(), bias));
  stages.push_back(b.cast(over_keys(in_softmax_precision(stages.back(), type)), type));
  Val y = b.cast(matmul(b.cast(stages.back(), values.type()), heads_repeated_for(queries, values)), type);

  // A query that sees no key gives zeros, where Softmax gives NaN. Put right after the second product, this
  // leaves the fusable pattern whole.
  if (b.input(kMask) || b.input(kKeyCounts) || node.integer("left_window_size", -1) >= 0) {
    const Val is_blind = equal(b.reduce(Op::ReduceMax, bias, {bias.rank() - 1}), kHidden);
    y = where(is_blind, 0, y);
    stages.back() = where(is_blind, 0, stages.back());
  }
  const auto mode = static_cast<size_t>(node.integer("qk_matmul_output_mode", 0));
  b.replace({b.input(kQueries).rank() == 3 ? merge_heads(y) : y, keys, values,
             mode < stages.size() ? stages[mode] : Val{}});
}

void flex_attention(Builder& b) {
  const auto modified = [&](std::string_view body, Val x) {
    if (!b.anchor().has(body)) return x;
    const Vals results = b.inline_graph(b.anchor().body(body), {x});
    if (results.size() != 1) decline("its `{}` must have one output", body);
    return results[0];
  };
  const Val queries = b.input(kQueries);
  const Val scores = scaled_scores(queries, b.input(kKeys), stated_scale(b.anchor()));
  const Type precision =
      ir::to_type(b.anchor().integer("softmax_precision", static_cast<int64_t>(widened(scores).type())));
  const Val weights = modified("prob_mod", over_keys(modified("score_mod", b.cast(scores, precision))));
  const Val values = heads_repeated_for(queries, b.input(kValues));
  b.replace(b.cast(matmul(weights, b.cast(values, precision)), values.type()));
}

void rotary_embedding(Builder& b) {
  const auto table = [&](size_t index) {
    return b.input(3) ? b.gather(b.input(index), b.input(3)) : b.input(index);
  };
  const Val x = split_heads(b.input(0), b.anchor().integer("num_heads", 0));
  const Val cos = table(1);
  const Val y = rotated(x, cos, table(2), b.anchor().integer("interleaved", 0) != 0);
  b.replace(b.input(0).rank() == 3 ? merge_heads(y) : y);
}

void cache_update(Builder& b) {
  const Val cache = b.input(0);
  const int axis = cache.axis(b.anchor().integer("axis", -2));
  Val places = b.unsqueeze(b.iota(b.input(1).dim(axis)), {0});
  if (b.input(2)) places = places + b.unsqueeze(b.input(2), {1});
  if (b.anchor().text("mode", "linear") == "circular")
    places = remainder(places, b.emit_scalar(cache.dim(axis)));
  b.replace(written_into(cache, b.input(1), places, axis));
}

constexpr std::string_view kWrittenOut = "writes it with MatMul and Softmax";

}  // namespace

extern const Family attention{
    {Op::Attention, kWrittenOut, written_out},
    {Op::FlexAttention, kWrittenOut, flex_attention},
    {Op::RotaryEmbedding, "writes it with Slice, Mul and Concat", rotary_embedding},
    {Op::TensorScatter, "writes it with ScatterND", cache_update},
};

}  // namespace trtmend::forms
