// Normalisations. Statistics of 16-bit floats are taken in float32, as `stash_type` asks by default.

#include "forms/core/formulas.h"
#include "onnx/spelling.h"

namespace trtmend::forms {
namespace {

constexpr float kUsualEpsilon = 1e-5F;
constexpr float kFusedEpsilon = 1e-12F;

Val mean_square(Val x, const Ints& axes) {
  Builder& b = x.builder();
  return b.reduce(Op::ReduceMean, b.op(Op::Pow, {x, b.scalar(x.type(), 2)}), axes);
}

/// ReduceMean, Sub, Pow, ReduceMean, Add, Sqrt, Div: the pattern that TensorRT turns into one kernel.
struct Moments {
  Moments(Val x, const Ints& axes, double epsilon) : type(x.type()) {
    const Val wide = widened(x);
    mean = x.builder().reduce(Op::ReduceMean, wide, axes);
    centred = wide - mean;
    variance = mean_square(centred, axes);
    deviation = unary(Op::Sqrt, variance + epsilon);
  }
  Val standardised() const { return mean.builder().cast(centred / deviation, type); }

  Type type;
  Val mean, centred, variance, deviation;
};

Ints normalised_axes(Builder& b) {
  const Val x = b.input(0);
  return axes_between(x.axis(b.anchor().integer("axis", -1)), x.rank());
}

Val per_channel(Val x, Val scale, Val bias) {
  const auto laid = [&](Val vector) { return laid_along(x.builder().cast(vector, x.type()), 1, x.rank()); };
  return x * laid(scale) + laid(bias);
}

Val as_stashed(Builder& b, Val statistic) {
  return b.cast(statistic, ir::to_type(b.anchor().integer("stash_type", 1)));
}

void layer_norm_apart_from_statistics(Builder& b) {
  const ir::Node& node = b.anchor();
  if (node.outputs.size() == 1) decline("it has one output already");
  Vals outputs{b.op(Op::LayerNormalization, b.inputs(), Attrs(node.attributes.begin(), node.attributes.end()))};
  if (node.output_is_used(1) || node.output_is_used(2)) {
    const Moments moments(b.input(0), normalised_axes(b), node.real("epsilon", kUsualEpsilon));
    outputs.push_back(as_stashed(b, moments.mean));
    outputs.push_back(as_stashed(b, unary(Op::Reciprocal, moments.deviation)));
  }
  b.replace(outputs);
}

void layer_norm(Builder& b) {
  const Moments moments(b.input(0), normalised_axes(b), b.anchor().real("epsilon", kUsualEpsilon));
  b.replace(biased(moments.standardised() * b.input(1), b.input(2)));
}

/// The result, and the reciprocal of the root mean square.
std::pair<Val, Val> rms_normalised(Val x, Val scale, const Ints& axes, double epsilon) {
  const Val wide = widened(x);
  const Val root = unary(Op::Sqrt, mean_square(wide, axes) + epsilon);
  return {x.builder().cast(wide / root, scale.type()) * scale, unary(Op::Reciprocal, root)};
}

void rms_norm(Builder& b) {
  const auto [y, reciprocal] =
      rms_normalised(b.input(0), b.input(1), normalised_axes(b), b.anchor().real("epsilon", kUsualEpsilon));
  b.replace({y, as_stashed(b, reciprocal)});
}

Val fused_layer_norm(Builder& b, Val x, Val scale, Val bias) {
  return b.op(Op::LayerNormalization, {x, scale, bias},
              {{"axis", -1}, {"epsilon", b.anchor().real("epsilon", kFusedEpsilon)}});
}

void skip_layer_norm(Builder& b) {
  const Val sum = biased(b.input(0), b.input(4)) + b.input(1);
  b.replace({fused_layer_norm(b, sum, b.input(2), b.input(3)), {}, {}, sum});
}

void skip_rms_norm(Builder& b) {
  const Val sum = biased(b.input(0), b.input(3)) + b.input(1);
  const Val y = rms_normalised(sum, b.input(2), {-1}, b.anchor().real("epsilon", kFusedEpsilon)).first;
  b.replace({y, {}, {}, sum});
}

void embed_layer_norm(Builder& b) {
  const Val tokens = b.input(0);
  const Val positions = b.input(8) ? b.input(8) : b.iota(tokens.dim(1));
  Val sum = b.gather(b.input(2), tokens) + b.gather(b.input(3), positions);
  if (b.input(1)) sum = sum + b.gather(b.input(4), b.input(1));
  const Val lengths = b.input(7)
                          ? b.reduce(Op::ReduceSum, b.cast(equal(b.input(7), 1), Type::Int32), {1}, false)
                          : b.full(Type::Int32, {tokens.dim(0)}, 0);
  b.replace({fused_layer_norm(b, sum, b.input(5), b.input(6)), lengths, sum});
}

/// As [batch, groups, the rest].
Val standardised_groups(Val x, int64_t groups, float epsilon) {
  constexpr int64_t kMostGroups = 1 << 20;
  if (groups < 1 || groups > kMostGroups || x.rank() < 2) decline("its groups do not fit its input");
  Builder& b = x.builder();
  const Expr rest = sym::floor_div(sym::product(std::span(x.shape()).subspan(1)), groups);
  const auto filled = [&](double value) { return b.constant(x.type(), {groups}, std::vector(groups, value)); };
  return b.op(Op::InstanceNormalization, {b.reshape(x, {x.dim(0), groups, rest}), filled(1), filled(0)},
              {{"epsilon", epsilon}});
}

void group_norm(Builder& b) {
  const Val x = b.input(0);
  const Val groups =
      standardised_groups(x, b.anchor().integer("num_groups"), b.anchor().real("epsilon", kUsualEpsilon));
  b.replace(b.anchor().has(onnx::mark::kPerGroup)
                ? b.reshape(per_channel(groups, b.input(1), b.input(2)), x.shape())
                : per_channel(b.reshape(groups, x.shape()), b.input(1), b.input(2)));
}

void fused_group_norm(Builder& b) {
  const ir::Node& node = b.anchor();
  const int rank = b.input(0).rank();
  const int channels = b.input(0).axis(node.integer("channels_last", 1) != 0 ? -1 : 1);
  if (rank < 2) decline("its input has no channels");
  const Val x = b.transpose(b.input(0), moving_axis(rank, channels, 1));
  const Val groups = standardised_groups(x, node.integer("groups"), node.real("epsilon", kUsualEpsilon));
  Val y = per_channel(b.reshape(groups, x.shape()), b.input(1), b.input(2));
  if (node.integer("activation", 0) != 0) y = y * unary(Op::Sigmoid, y);
  b.replace(b.transpose(y, moving_axis(rank, 1, channels)));
}

void instance_norm(Builder& b) {
  const Val x = b.input(0);
  const Moments moments(x, axes_between(2, x.rank()), b.anchor().real("epsilon", kUsualEpsilon));
  b.replace(per_channel(moments.standardised(), b.input(1), b.input(2)));
}

void batch_norm_in_training(Builder& b) {
  const ir::Node& node = b.anchor();
  if (node.integer("training_mode", 0) == 0 && node.outputs.size() == 1) decline("it is not in training mode");
  Ints axes = axes_between(0, b.input(0).rank());
  std::erase(axes, 1);
  const Moments moments(b.input(0), axes, node.real("epsilon", kUsualEpsilon));
  const double momentum = node.real("momentum", 0.9F);
  const auto updated = [&](Val running, Val current) {
    return running * momentum + b.cast(b.squeeze(current, axes), running.type()) * (1 - momentum);
  };
  b.replace({per_channel(moments.standardised(), b.input(1), b.input(2)), updated(b.input(3), moments.mean),
             updated(b.input(4), moments.variance)});
}

void local_response_norm(Builder& b) {
  constexpr int64_t kWidestWindow = 256;
  const ir::Node& node = b.anchor();
  const Val x = widened(b.input(0));
  const int64_t size = node.integer("size");
  if (size < 1 || size > kWidestWindow) decline("its window has {} channels", size);
  Ints pads(2 * x.shape().size());
  pads[x.axis(1)] = (size - 1) / 2;
  pads[x.rank() + 1] = size / 2;
  const Val squares = b.op(Op::Pad, {x * x, b.ints(pads)});
  Val sum;
  for (int64_t offset = 0; offset < size; ++offset)
    sum = biased(b.slice(squares, 1, offset, x.dim(1) + offset), sum);
  const Val base = sum * (node.real("alpha", 1e-4F) / static_cast<double>(size)) + node.real("bias", 1);
  b.replace(b.cast(x / b.op(Op::Pow, {base, b.scalar(x.type(), node.real("beta", 0.75))}), b.input(0).type()));
}

void lp_norm(Builder& b) {
  const Val x = widened(b.input(0));
  const auto order = static_cast<double>(b.anchor().integer("p", 2));
  const auto raised = [&](Val base, double power) { return b.op(Op::Pow, {base, b.scalar(x.type(), power)}); };
  const Val sum =
      b.reduce(Op::ReduceSum, raised(unary(Op::Abs, x), order), {x.axis(b.anchor().integer("axis", -1))});
  b.replace(b.cast(x / where(equal(sum, 0), 1, raised(sum, 1 / order)), b.input(0).type()));
}

void mean_variance_norm(Builder& b) {
  const Moments moments(b.input(0), b.anchor().integers("axes", {0, 2, 3}), 0);
  b.replace(b.cast(moments.centred / (moments.deviation + b.anchor().real("epsilon", 1e-9F)), moments.type));
}

constexpr std::string_view kWithMean = "writes it with ReduceMean";
constexpr std::string_view kWithInstanceNorm = "writes it with InstanceNormalization";

}  // namespace

extern const Family normalization{
    {Op::LayerNormalization, "leaves it one output, and computes apart any other that is used",
     layer_norm_apart_from_statistics},
    {Op::LayerNormalization, kWithMean, layer_norm},
    {Op::RMSNormalization, kWithMean, rms_norm},
    {Op::SimplifiedLayerNormalization, kWithMean, rms_norm},
    {Op::MsSkipLayerNormalization, "writes it with Add and LayerNormalization", skip_layer_norm},
    {Op::MsSkipSimplifiedLayerNormalization, "writes it with Add and ReduceMean", skip_rms_norm},
    {Op::MsEmbedLayerNormalization, "writes it with Gather and LayerNormalization", embed_layer_norm},
    {Op::GroupNormalization, kWithInstanceNorm, group_norm},
    {Op::MsGroupNorm, kWithInstanceNorm, fused_group_norm},
    {Op::InstanceNormalization, kWithMean, instance_norm},
    {Op::BatchNormalization, "computes the batch's statistics with ReduceMean", batch_norm_in_training},
    {Op::LRN, "sums its window with Pad and Slice", local_response_norm, Cost::More},
    {Op::LpNormalization, "writes it with Pow and ReduceSum", lp_norm},
    {Op::MeanVarianceNormalization, kWithMean, mean_variance_norm},
};

}  // namespace trtmend::forms
