#include <algorithm>

#include "forms/core/window.h"
#include "rules/core/layer_check.h"
#include "target/window_limits.h"

namespace trtmend::rules {
namespace {

bool is_not_one(int64_t value) { return value != 1; }

bool is_dequantized(const ir::Value& weights) {
  const ir::Node* node = weights.producer;
  while (node != nullptr && (node->op == Op::Transpose || node->op == Op::Reshape))
    node = node->input(0)->producer;
  return node != nullptr && node->op == Op::DequantizeLinear;
}

void check_weights(const LayerCheck& c) {
  const Fact& weights = c.report.in(c.node, 1);
  if (weights.level > Level::Weights && c.report.target.has(target::kWeightsAreConstant) &&
      !is_dequantized(*c.node.input(1))) {
    c.report
        .error(&c.node, target::kWeightsAreConstant,
               fmt::format("`{}` needs constant weights in {}", c.node.op_type, c.report.target.title()))
        .cause(fmt::format("{} is not an initializer", code(c.node.input(1)->name)))
        .mend("stores the weights as an initializer",
              [](Builder& b) { b.set_input(b.anchor(), 1, b.fold(b.input(1))); })
        .mend_by_forms();
  }
  c.refuse_if(c.rank(1) > 5, target::kWindowAxes, "can have at most 3 spatial axes", c.about_input(1));
  bool is_dynamic = c.is_dynamic(c.dim(1, c.node.op == Op::Conv ? 0 : 1));
  for (const Expr size : forms::spatial(c.shape(1))) is_dynamic |= c.is_dynamic(size);
  c.refuse_if(is_dynamic, target::kWeightsAreStatic, "needs weights of a static shape", c.about_input(1));
}

void check_output_shape(const LayerCheck& c) {
  const forms::Shape input = forms::spatial(c.shape(0));
  // The parser works the pads out from sizes that it must know, and for one axis reads past the list's end.
  if (input.size() == 1 || std::ranges::any_of(input, [&](Expr size) { return c.is_dynamic(size); })) {
    return c.refuse_if(true, target::kNoNegativePadBefore,
                       "takes `output_shape` only for 2 or 3 static spatial axes", c.about_input(0));
  }
  const auto& output = c.report.out(c.node).shape;
  if (!output) return;
  bool is_short = false, is_odd = false;
  std::vector<int64_t> extra = c.node.integers("output_padding");
  extra.resize(input.size());
  auto next_extra = extra.begin();
  for (const forms::Window& window :
       forms::transposed_windows_of(c.node, input, forms::spatial(c.shape(1)), forms::spatial(*output))) {
    const int64_t total = (window.pad_before + window.pad_after + *next_extra++).constant().value_or(0);
    is_short |= total < -1;
    is_odd |= total % 2 == 1;
  }
  c.refuse_if(is_short, target::kNoNegativePadBefore, "cannot reach so large an `output_shape`");
  c.misread_if(is_odd, target::kOddPadGoesLast, "is one pixel off",
               "`output_shape` leaves an odd amount to crop; ONNX takes more from the start, and the parser "
               "from the end");
}

void check_transposed(const LayerCheck& c) {
  const bool pads_itself = c.node.text("auto_pad", "NOTSET") != "NOTSET";
  const bool pads_output =
      std::ranges::any_of(c.node.integers("output_padding"), [](int64_t each) { return each != 0; });
  c.refuse_if(std::ranges::any_of(c.node.integers("strides"), is_not_one) &&
                  std::ranges::any_of(c.node.integers("dilations"), is_not_one),
              target::kStridesOrDilates, "cannot have both strides and dilations");
  c.misread_if(pads_itself && (pads_output || c.node.has("output_shape")), target::kAutoPadDropsOutputShape,
               "is padded differently",
               "with `auto_pad`, the parser drops `output_shape` and `output_padding`");
  c.refuse_if(c.is_dynamic(c.dim(0, 1)), target::kTransposedChannelsAreStatic,
              "needs a static number of channels", c.about_input(0));
  if (!pads_itself && c.node.has("output_shape")) check_output_shape(c);
}

void check_deformable(const LayerCheck& c) {
  const std::vector<int64_t> pads = c.node.integers("pads");
  const auto middle = pads.begin() + std::ssize(pads) / 2;
  c.refuse_if(!std::equal(pads.begin(), middle, middle), target::kDeformConvPadsAreEven,
              "must pad both ends of an axis alike");
  c.refuse_if(c.rank(0) > 4, target::kDeformConvShape, "can have at most 2 spatial axes", c.about_input(0));
}

void check(ir::Node& node, Report& report) {
  const LayerCheck c{node, report};
  if (node.op == Op::DeformConv) return check_deformable(c);
  c.refuse_if(node.text("auto_pad", "").starts_with("SAME") && node.has("pads"), target::kSameExcludesPads,
              "cannot have both `auto_pad` and `pads`");
  check_weights(c);
  if (node.op == Op::ConvTranspose) check_transposed(c);
}

}  // namespace

extern const Rule convolution_limit{
    .id = "convolution-limit",
    .doc =
        "A Conv, ConvTranspose or DeformConv has weights, padding or a rank that the release refuses or "
        "misreads. "
        "Weights that are computed at run time are fine from 8.5, so long as their shape is static. `fix` "
        "spells "
        "the padding out, and where no convolution layer will do, multiplies gathered windows by the weights.",
    .ops = {Op::Conv, Op::ConvTranspose, Op::DeformConv},
    .check_node = check,
};

}  // namespace trtmend::rules
