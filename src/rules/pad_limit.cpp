#include <algorithm>

#include "rules/core/layer_check.h"
#include "target/indexing_limits.h"

namespace trtmend::rules {
namespace {

void check_pads(const LayerCheck& c, const std::vector<int64_t>& pads, std::string_view mode) {
  const bool crops = std::ranges::any_of(pads, [](int64_t pad) { return pad < 0; });
  const bool parser_sees = c.report.in(c.node, 1).level == Level::Weights;
  c.refuse_if(crops && parser_sees, target::kNoNegativePads, "cannot have negative pads");
  c.doubt_if(crops && parser_sees, target::kPerhapsNoNegativePads, "may not take negative pads",
             "the parser of 10.1 refuses them, and TensorRT-RTX 1.4 takes them");
  int padded_axes = 0;
  bool crops_one_end = false;
  for (size_t i = 0; i < pads.size() / 2; ++i) {
    const auto [least, most] = std::minmax(pads[i], pads[i + pads.size() / 2]);
    padded_axes += least != 0 || most != 0 ? 1 : 0;
    crops_one_end |= least < 0 && most > 0;
  }
  c.refuse_if(padded_axes > 2, target::kPadsTwoAxes, "can pad at most 2 axes");
  c.misread_if(mode == "wrap" && crops_one_end, target::kWrapsBeforeCropping,
               "wraps round to what it has cropped",
               "ONNX crops first, and TensorRT reads from the whole input");
}

void check(ir::Node& node, Report& report) {
  const LayerCheck c{node, report};
  const Fact& pads = report.in(node, 1);
  const auto amounts = pads.ints();
  // The parser makes this an Identity.
  if (pads.level == Level::Weights && amounts && std::ranges::count(*amounts, 0) == std::ssize(*amounts))
    return;

  const std::string_view mode = node.text("mode", "constant");
  const Fact& fill = report.in(node, 2);
  const bool has_fill = mode == "constant" && node.input(2) != nullptr && fill.level == Level::Weights &&
                        fill.scalar() != 0 && fill.reals() != std::vector{0.0};
  c.refuse_if(mode != "constant" || has_fill, target::kPadsWithZeros, "can pad only with zeros");
  c.refuse_if(mode == "wrap", target::kNoWrap, "cannot wrap");
  c.misread_if(node.input(3) != nullptr, target::kPadAxesIgnored, "pads other axes",
               "the parser does not read `axes`");
  c.misread_if(
      has_fill && fill.type != Type::Float && fill.type != Type::Double, target::kFillIsReadAsFloat,
      "fills with another value",
      fmt::format("the parser reads the bytes of its {} `constant_value` as a float32", ir::name(fill.type)));
  if (amounts) check_pads(c, *amounts, mode);
  c.refuse_if(c.is_dynamic(c.dim(1, 0)), target::kPadCountIsStatic, "needs `pads` of a static length",
              c.about_input(1));
}

}  // namespace

extern const Rule pad_limit{
    .id = "pad-limit",
    .doc =
        "A Pad has a mode, a fill value, `axes` or negative pads that the release refuses or misreads. `fix` "
        "crops "
        "with Slice, and pads with Concat or Gather where no Pad will do.",
    .ops = {Op::Pad},
    .check_node = check,
};

}  // namespace trtmend::rules
