#include <algorithm>

#include "forms/core/window.h"
#include "rules/core/layer_check.h"
#include "target/window_limits.h"

namespace trtmend::rules {
namespace {

/// Whether rounding up can add a window that starts in the padding, which ONNX leaves out.
bool may_start_in_padding(const forms::Window& window) {
  const Expr last_start =
      sym::ceil_div(window.size + window.pad_before + window.pad_after - window.reach(), window.stride) *
      window.stride;
  return !sym::proves_less(last_start, window.size + window.pad_before);
}

void check_windows(const LayerCheck& c) {
  if (c.node.text("auto_pad", "").starts_with("SAME")) return;
  const auto windows = forms::windows_of(c.node, forms::spatial(c.shape(0)), forms::kernel_shape_of(c.node));
  const auto is_uneven = [](const forms::Window& window) {
    return window.pad_after != window.pad_before && window.pad_after != window.pad_before + 1;
  };
  c.refuse_if(
      c.node.op == Op::AveragePool && (is_uneven(windows[0]) || (windows.size() > 1 && is_uneven(windows[1]))),
      target::kAveragePadsAreNearlyEven, "can pad an axis's end only as much as its start, or by one more");
  c.misread_if(
      c.node.integer("ceil_mode", 0) != 0 && std::ranges::any_of(windows, may_start_in_padding),
      target::kKeepsWindowInPadding, "can give one window too many",
      "with `ceil_mode`, ONNX leaves out a last window that starts past the input, and TensorRT does not");
}

void check_lp_pool(const LayerCheck& c, bool is_dilated) {
  const int64_t p = c.node.integer("p", 2);
  c.refuse_if(p != 1 && p != 2, target::kLpPoolOrder, "needs a `p` of 1 or 2");
  c.refuse_if(c.node.integers("kernel_shape").size() == 1, target::kWindowAxes, "needs 2 or 3 spatial axes");
  c.refuse_if(is_dilated, target::kNoLpPoolDilation, "cannot be dilated");
  c.misread_if(is_dilated || c.node.integer("ceil_mode", 0) != 0, target::kLpPoolAttributesIgnored,
               "pools other windows", "the parser reads neither `dilations` nor `ceil_mode`");
}

void check(ir::Node& node, Report& report) {
  const LayerCheck c{node, report};
  if (node.op == Op::GlobalLpPool) {
    return c.misread_if(node.integer("p", 2) % 2 != 0, target::kGlobalLpPoolKeepsSigns,
                        "keeps the signs of its input",
                        "the parser takes no absolute values, which matters for an odd `p`");
  }
  const bool is_dilated =
      std::ranges::any_of(node.integers("dilations"), [](int64_t each) { return each != 1; });
  if (node.op == Op::LpPool) check_lp_pool(c, is_dilated);
  c.refuse_if(node.op != Op::LpPool && is_dilated, target::kNoPoolDilation, "cannot be dilated");
  c.refuse_if(node.outputs.size() > 1, target::kOldNoPoolIndices, "cannot give indices");
  c.refuse_if(node.output(1) != nullptr, target::kNoPoolIndices, "cannot give indices");
  c.refuse_if(node.text("auto_pad", "").starts_with("SAME") && node.has("pads"), target::kSameExcludesPads,
              "cannot have both `auto_pad` and `pads`");
  const forms::Shape kernel = forms::kernel_shape_of(node);
  const int64_t too_large = kernel.size() < 3 ? target::kTooLargePlane : target::kTooLargeVolume;
  c.refuse_if(kernel.size() > 3, target::kPoolAxes, "can have at most 3 spatial axes");
  c.refuse_if(sym::product(kernel).offset() >= too_large, target::kKernelIsLimited,
              fmt::format("needs a window of fewer than {} elements", too_large));
  check_windows(c);
}

}  // namespace

extern const Rule pool_limit{
    .id = "pool-limit",
    .doc =
        "A pool is dilated, gives indices, has too many axes or too large a window, or is one that the release "
        "computes differently: with `ceil_mode` it keeps a last window that lies wholly in the padding. `fix` "
        "changes the attributes where that is enough, and otherwise gathers the windows one axis at a time.",
    .ops = {Op::MaxPool, Op::AveragePool, Op::LpPool, Op::GlobalLpPool},
    .check_node = check,
};

}  // namespace trtmend::rules
