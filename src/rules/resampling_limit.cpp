#include <algorithm>

#include "forms/core/formulas.h"
#include "rules/core/layer_check.h"
#include "target/window_limits.h"

namespace trtmend::rules {
namespace {

bool has_sizes(const LayerCheck& c) {
  return c.node.input(3) != nullptr && c.report.in(c.node, 3).static_size() != 0;
}

/// Whether it is known to resize an axis other than the last `count`.
bool resizes_before_last(const LayerCheck& c, int count, const Fact& scales) {
  const auto& output = c.report.out(c.node).shape;
  const auto factors = c.node.has("axes") ? std::nullopt : scales.reals();
  for (int axis = 0; axis < c.rank(0) - count; ++axis) {
    if (factors && axis < std::ssize(*factors) && (*factors)[axis] != 1) return true;
    if (output && sym::proves_different(output->at(axis), c.dim(0, axis))) return true;
  }
  return false;
}

void check_resized_axes(const LayerCheck& c) {
  const std::string_view mode = c.node.text("mode", "nearest");
  const Fact& scales = c.report.in(c.node, c.node.op == Op::Upsample ? 1 : 2);
  const bool parser_sees = !has_sizes(c) && scales.level == Level::Weights;
  if (mode.ends_with("linear")) {
    c.refuse_if(resizes_before_last(c, target::kLinearAxes, scales),
                parser_sees ? target::kLinearScalesLastAxes : target::kLinearSizesLastAxes,
                "is linear only along its last 3 axes", c.about_input(0));
  } else if (mode == "cubic" && resizes_before_last(c, target::kCubicAxes, scales)) {
    c.refuse_if(parser_sees, target::kCubicScalesLastAxes, "is cubic only along its last 2 axes",
                c.about_input(0));
    c.doubt_if(!parser_sees, target::kCubicSizesLastAxes, "may be cubic only along its last 2 axes",
               "the parser checks that only for constant scales");
  }
}

void check_transformation(const LayerCheck& c) {
  const std::string_view transformation = c.node.text("coordinate_transformation_mode", "half_pixel");
  c.refuse_if(transformation == "tf_crop_and_resize" || transformation == "half_pixel_symmetric",
              target::kFewTransformations, fmt::format("has no {}", code(transformation)));
  if (transformation != "tf_half_pixel_for_nn") return;
  c.refuse_if(c.node.text("nearest_mode", "round_prefer_floor") != "round_prefer_floor",
              target::kOldHalfPixelRounding, "takes `tf_half_pixel_for_nn` only with `round_prefer_floor`");
  c.refuse_if(has_sizes(c), target::kOldHalfPixelSkipsSizes, "takes `tf_half_pixel_for_nn` only with scales");
  c.misread_if(c.node.text("mode", "nearest") != "nearest", target::kOldHalfPixelShifts, "is half a pixel off",
               "the parser takes `tf_half_pixel_for_nn` for `half_pixel`");
}

void check_named_axes(const LayerCheck& c) {
  if (!c.node.has("axes")) return;
  std::vector<int64_t> axes = c.node.integers("axes");
  for (int64_t& axis : axes) axis += axis < 0 ? c.rank(0) : 0;
  c.misread_if(axes != forms::axes_between(0, c.rank(0)), target::kNewResizeAttributesIgnored,
               "resizes other axes",
               "the parser does not read `axes`, and fails unless there is a number for every axis");
  bool keeps_dynamic_axis = false;
  for (int axis = 0; axis < c.rank(0); ++axis)
    keeps_dynamic_axis |= std::ranges::count(axes, axis) == 0 && c.is_dynamic(c.dim(0, axis));
  c.refuse_if(keeps_dynamic_axis && has_sizes(c) && c.report.in(c.node, 3).level == Level::Weights,
              target::kAxesNeedStaticRest,
              "with constant `sizes` needs the axes that it does not name to be static", c.about_input(0));
}

void check_resize(const LayerCheck& c) {
  const std::string_view mode = c.node.text("mode", "nearest");
  const bool antialiases = c.node.integer("antialias", 0) != 0;
  const bool keeps_aspect = c.node.text("keep_aspect_ratio_policy", "stretch") != "stretch";
  c.refuse_if(mode == "cubic", target::kNoCubic, "has no cubic mode");
  c.refuse_if(antialiases, target::kNoAntialias, "cannot antialias");
  c.refuse_if(keeps_aspect, target::kNoAspectPolicy, "cannot keep the aspect ratio");
  c.refuse_if(c.node.input(3) != nullptr && !has_sizes(c), target::kEmptySizesAreRead,
              "cannot take an empty `sizes`");
  c.misread_if(keeps_aspect && has_sizes(c), target::kNewResizeAttributesIgnored, "stretches its input",
               "the parser does not read `keep_aspect_ratio_policy`");
  const auto& input = c.report.in(c.node, 0).shape;
  const auto& output = c.report.out(c.node).shape;
  c.misread_if(antialiases && mode != "nearest" &&
                   !(input && output && std::ranges::equal(*input, *output, sym::proves_at_most)),
               target::kNewResizeAttributesIgnored, "shrinks without antialiasing",
               "the parser does not read `antialias`");
  check_transformation(c);
  check_named_axes(c);
  check_resized_axes(c);
}

void check_mode_name(const LayerCheck& c) {
  constexpr int kLastOpsetWithOldNames = 19;
  // Going down from it would take apart ops that TensorRT fuses.
  constexpr int kFirstOpsetWithAttention = 23;
  const std::string_view mode = c.node.text("mode", "");
  const int opset = c.report.model.opset;
  if (opset <= kLastOpsetWithOldNames || (mode != "linear" && mode != "cubic") ||
      !c.report.target.has(target::kNewModesAreNearest))
    return;
  Problem& problem =
      c.report.wrong_result(&c.node, target::kNewModesAreNearest, c.title("takes the nearest pixel"));
  problem
      .cause(fmt::format("opset 20 renamed the mode `bi{0}` to `{0}`, and the parser takes a name that it does "
                         "not know for `nearest`",
                         mode))
      .help(fmt::format("export with opset {}", kLastOpsetWithOldNames));
  if (mode == "linear") {
    problem.mend("leaves out `mode`, whose default means the same",
                 [](Builder& b) { b.replace(b.again(b.inputs(), {}, {"mode"})); });
  } else if (opset < kFirstOpsetWithAttention) {
    problem.mend(fmt::format("lowers the opset to {}", kLastOpsetWithOldNames), [](Builder& b) {
      b.edit_model([](ir::Model& model) {
        model.opset = std::min(model.opset, int{kLastOpsetWithOldNames});
        model.opset_is_capped = true;
      });
    });
  }
  problem.mend_by_forms();
}

void check_grid_sample(const LayerCheck& c) {
  const int rank = std::max(c.report.in(c.node, 0).rank(), c.report.in(c.node, 1).rank());
  c.refuse_if(rank > 0 && rank != 4, target::kSamplesPlanes, "needs an input of rank 4", c.about_input(0));
  c.refuse_if(rank > 0 && rank != 4 && rank != 5, target::kSamplesPlanesAndVolumes,
              "needs an input of rank 4 or 5", c.about_input(0));
  const Type image = c.report.in(c.node, 0).type, grid = c.report.in(c.node, 1).type;
  c.refuse_if(ir::is_float(image) && ir::is_float(grid) && image != grid && image != Type::Double &&
                  grid != Type::Double,
              target::kGridHasInputsType, "needs an input and a grid of one type", c.about_input(1));
  if (rank < 0 || rank == 4 || c.report.target.has(target::kSamplesPlanesAndVolumes)) check_mode_name(c);
}

void check(ir::Node& node, Report& report) {
  const LayerCheck c{node, report};
  if (node.op == Op::Resize) check_resize(c);
  if (node.op == Op::Upsample) check_resized_axes(c);
  if (node.op == Op::GridSample) check_grid_sample(c);
}

}  // namespace

extern const Rule resampling_limit{
    .id = "resampling-limit",
    .doc =
        "A Resize, Upsample or GridSample has a mode, an attribute or a rank that the release refuses or "
        "misreads. The "
        "commonest misreading is silent: from opset 20, a `linear` or `cubic` GridSample runs as `nearest`.\n\n"
        "`fix` keeps the layer where another spelling means the same, and otherwise resamples with Gather. The "
        "coordinates are then ordinary float32 tensors, which a build with `--fp16` may round.",
    .ops = {Op::Resize, Op::Upsample, Op::GridSample},
    .check_node = check,
};

}  // namespace trtmend::rules
