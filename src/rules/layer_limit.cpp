#include <algorithm>

#include "forms/core/equation.h"
#include "forms/core/reduced_axes.h"
#include "onnx/spelling.h"
#include "rules/core/layer_check.h"

namespace trtmend::rules {
namespace {

void check_outputs(LayerCheck& c) {
  for (const target::Limit* limit : {&target::kNormHasOneOutput, &target::kOldNormHasOneOutput})
    c.refuse_if(c.named_outputs() > 1, *limit, "can have only its first output");
}

void check_group_norm(LayerCheck& c) {
  for (const target::Limit* limit : {&target::kNormRank, &target::kOldGroupNormRank})
    c.refuse_if(c.rank(0) < 3, *limit, "needs an input of rank 3 or more", c.about_input(0));
  c.refuse_if(
      !c.node.has(onnx::mark::kPerGroup) && sym::proves_different(c.dim(1, 0), c.node.integer("num_groups")),
      target::kGroupNormScalesGroups, "takes a scale for each group, not for each channel");
}

void check_instance_norm(LayerCheck& c) {
  c.refuse_if(c.rank(0) < 3, target::kNormRank, "needs an input of rank 3 or more", c.about_input(0));
  c.refuse_if(c.rank(0) < 3 || c.rank(0) > 5, target::kInstanceNormPluginRank, "needs an input of rank 3 to 5",
              c.about_input(0));
}

void check_lrn(LayerCheck& c) {
  const auto is_outside = [](float value, std::pair<float, float> range) {
    return value < range.first || value > range.second;
  };
  const int64_t size = c.node.integer("size");
  c.refuse_if(size % 2 == 0 || size > target::kWidestLrnWindow, target::kLrnParameters,
              fmt::format("needs an odd `size` of at most {}", target::kWidestLrnWindow));
  c.refuse_if(
      is_outside(c.node.real("beta", 0.75), target::kLrnBetaRange), target::kLrnParameters,
      fmt::format("needs a `beta` from {} to {}", target::kLrnBetaRange.first, target::kLrnBetaRange.second));
  c.refuse_if(
      is_outside(c.node.real("bias", 1), target::kLrnBiasRange), target::kLrnParameters,
      fmt::format("needs a `bias` from {} to {}", target::kLrnBiasRange.first, target::kLrnBiasRange.second));
  c.refuse_if(c.rank(0) < 4, target::kLrnRank, "needs an input of rank 4 or more", c.about_input(0));
}

void check_softmax(LayerCheck& c) {
  constexpr int kFirstOpsetWithoutFlattening = 13;
  const bool flattens = c.report.model.opset < kFirstOpsetWithoutFlattening;
  const bool is_hard = c.node.op == Op::Hardmax;
  c.refuse_if(c.rank(0) == 1 && !flattens, is_hard ? target::kHardmaxRank : target::kSoftmaxRank,
              "needs an input of rank 2 or more", c.about_input(0));
  c.refuse_if(is_hard && !c.fixed(c.dim(0, c.node.integer("axis", -1))), target::kHardmaxAxisIsStatic,
              "needs an axis of fixed size", c.about_input(0));
}

void check_gemm(LayerCheck& c) {
  const Type type = c.report.in(c.node, 0).type;
  const bool scales =
      c.node.real("alpha", 1) != 1 || (c.node.real("beta", 1) != 1 && c.node.input(2) != nullptr);
  c.refuse_if(scales && (type == Type::Half || type == Type::BFloat16), target::kGemmScalesAreFloat,
              "of 16-bit floats cannot take `alpha` or `beta`");
  c.refuse_if(c.rank(0) != 2, target::kGemmRank, "needs inputs of rank 2", c.about_input(0));
}

void check_matmul(LayerCheck& c) {
  if (c.rank(0) != 1 || c.rank(1) < 3) return;
  c.refuse_if(c.fixed(c.dim(1, 0)) != 1, target::kVectorTimesBatch,
              "cannot multiply a vector by a batch of matrices", c.about_input(1));
}

void check_einsum(LayerCheck& c) {
  const std::string_view text = c.node.text("equation", "");
  const std::string cause = "its equation is " + code(text);
  c.refuse_if(std::ranges::any_of(text, [](char each) { return each >= 'A' && each <= 'Z'; }),
              target::kEinsumLetters, "takes only lower-case letters", cause);
  c.refuse_if(text.find('.') != std::string_view::npos, target::kEinsumEllipsis, "cannot take an ellipsis",
              cause);
  c.refuse_if(c.node.inputs.size() > 2, target::kEinsumOperands, "takes at most two operands", cause);
  const forms::Equation equation(c.node, c.report.facts);
  bool has_diagonal = false;
  bool broadcasts = false;
  std::vector<int> ellipsis_ranks;
  for (const forms::Equation::Operand& operand : equation.operands) {
    for (size_t axis = 0; axis < operand.labels.size(); ++axis) {
      has_diagonal |= std::ranges::count(operand.labels, operand.labels[axis]) > 1;
      broadcasts |= equation.is_broadcast(operand, axis);
    }
    const int lowest = operand.labels.empty() ? 0 : std::ranges::min(operand.labels);
    if (lowest < 0 && std::ranges::count(ellipsis_ranks, -lowest) == 0) ellipsis_ranks.push_back(-lowest);
  }
  c.refuse_if(has_diagonal, target::kEinsumDiagonal, "cannot take a diagonal", cause);
  c.refuse_if(broadcasts, target::kEinsumBroadcast, "cannot broadcast between its operands", cause);
  c.refuse_if(ellipsis_ranks.size() > 1, target::kEinsumEllipsisRanks,
              "needs every ellipsis to stand for as many axes", cause);
}

void check_dropout(LayerCheck& c) {
  const Fact& training = c.report.in(c.node, 2);
  c.refuse_if(training.level == Level::Weights && training.scalar() == 1, target::kNoDropoutTraining,
              "cannot be in training mode");
  c.refuse_if(c.node.outputs.size() > 1 && c.report.in(c.node, 0).level == Level::Weights,
              target::kDropoutMaskOfWeights, "of an initializer cannot have a mask");
}

void check_stft(LayerCheck& c) {
  c.refuse_if(c.node.input(2) == nullptr && c.node.input(3) == nullptr, target::kStftNeedsFrameLength,
              "needs `window` or `frame_length`");
  c.refuse_if(c.rank(0) == 3 && c.dim(0, 2) == 2, target::kStftIsReal, "needs a real signal", c.about_input(0));
}

void check(ir::Node& node, Report& report) {
  if (!target::supports(report.target, node.op)) return;
  LayerCheck c{node, report};
  switch (node.op) {
    case Op::BatchNormalization:
      c.refuse_if(node.integer("training_mode", 0) != 0, target::kNoBatchNormTraining,
                  "cannot be in training mode");
      return check_outputs(c);
    case Op::SimplifiedLayerNormalization:
    case Op::LayerNormalization: return check_outputs(c);
    case Op::MsSkipSimplifiedLayerNormalization:
      c.refuse_if(c.named_outputs() > 2, target::kSkipNormHasNoStatistics, "cannot give its statistics");
      return c.refuse_if(c.rank(1) != c.rank(0), target::kSkipHasFullRank, "needs a skip of its input's rank",
                         c.about_input(1));
    case Op::GroupNormalization: return check_group_norm(c);
    case Op::InstanceNormalization: return check_instance_norm(c);
    case Op::LRN: return check_lrn(c);
    case Op::LpNormalization:
      return c.refuse_if(node.integer("p", 2) != 1 && node.integer("p", 2) != 2, target::kLpNormOrder,
                         "needs a `p` of 1 or 2");
    case Op::Softmax:
    case Op::LogSoftmax:
    case Op::Hardmax: return check_softmax(c);
    case Op::Mod:
      return c.refuse_if(node.integer("fmod", 0) == 0 && ir::is_float(report.in(node, 0).type),
                         target::kFloatModNeedsFmod, "of floats needs `fmod`");
    case Op::Gemm: return check_gemm(c);
    case Op::EyeLike:
      return c.refuse_if(std::ranges::any_of(c.shape(0), LayerCheck::is_dynamic), target::kEyeLikeIsStatic,
                         "needs an input of static shape", c.about_input(0));
    case Op::MatMul: return check_matmul(c);
    case Op::Einsum: return check_einsum(c);
    case Op::Trilu:
      return c.refuse_if(c.rank(0) > 3, target::kTriluRank, "needs an input of rank 2 or 3", c.about_input(0));

    case Op::Dropout: return check_dropout(c);
    case Op::STFT: return check_stft(c);
    case Op::BlackmanWindow:
    case Op::HammingWindow:
    case Op::HannWindow:
      return c.refuse_if(report.out(node).type != Type::Float, target::kWindowIsFloat, "can give only float32");
    default:
      if (ir::is_reduction(node.op) && !forms::reduces_no_axes(node, report.facts))
        c.refuse_if(c.rank(0) == 0, target::kReduceRank, "cannot take a scalar");
  }
}

}  // namespace

extern const Rule layer_limit{
    .id = "layer-limit",
    .doc =
        "The release has the op, but not with this attribute, rank or number of outputs. It covers "
        "normalisations, "
        "Softmax, reductions, matrix products, Einsum, STFT and Dropout. An output counts even if "
        "nothing uses it. Element types are another rule's.",
    .check_node = check,
};

}  // namespace trtmend::rules
