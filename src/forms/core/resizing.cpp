#include "forms/core/resizing.h"

#include "forms/core/formulas.h"
#include "forms/core/indices.h"
#include "support/text.h"

namespace trtmend::forms {

Val resize_sources(const ir::Node& resize, Val pixels, Expr from, Expr to, Val scale) {
  const std::string_view transformation = resize.text("coordinate_transformation_mode", "half_pixel");
  const auto real = [&](Expr size) { return pixels.builder().emit_scalar(size, Type::Float); };
  if (transformation == "asymmetric") return pixels / scale;
  if (transformation == "align_corners") return pixels * real(from - 1) / real(sym::max(to - 1, 1));
  const Val centre = (pixels + 0.5) / scale;
  if (transformation == "tf_half_pixel_for_nn") return centre;
  if (transformation == "half_pixel") return centre - 0.5;
  if (transformation == "pytorch_half_pixel") return stepped(centre - 0.5, sym::min(to - 1, 1));
  if (transformation != "half_pixel_symmetric") decline("it has the transformation {}", code(transformation));
  return real(from) / 2 * (1 - real(to) / (scale * real(from))) + centre - 0.5;
}

Val nearest_pixels(const ir::Node& resize, Val places) {
  const std::string_view rounding = resize.text("nearest_mode", "round_prefer_floor");
  const Val whole = rounding == "floor"               ? unary(Op::Floor, places)
                    : rounding == "ceil"              ? unary(Op::Ceil, places)
                    : rounding == "round_prefer_ceil" ? unary(Op::Floor, places + 0.5)
                                                      : unary(Op::Ceil, places - 0.5);
  return places.builder().cast(whole, Type::Int32);
}

}  // namespace trtmend::forms
