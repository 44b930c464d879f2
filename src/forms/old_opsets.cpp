// Ops that were retired or changed their meaning. These forms let a model move from one opset to another.

#include <numeric>

#include "forms/core/form.h"
#include "onnx/spelling.h"

namespace trtmend::forms {
namespace {

void upsample_as_resize(Builder& b) {
  b.replace(b.op(Op::Resize, {b.input(0), {}, b.input(1)},
                 {{"mode", b.anchor().text("mode", "nearest")},
                  {"coordinate_transformation_mode", "asymmetric"},
                  {"nearest_mode", "floor"}}));
}

void scatter_as_elements(Builder& b) {
  b.replace(b.op(Op::ScatterElements, b.inputs(), {{"axis", b.anchor().integer("axis", 0)}}));
}

/// Over the last axis it means the same in every opset.
void softmax_over_last_axis(Builder& b) {
  const Val x = b.input(0);
  const int axis = x.axis(b.anchor().integer("axis", -1));
  if (axis == x.rank() - 1) decline("it is over the last axis already");
  const auto over_last = [&](Val input) { return b.op(b.anchor().op, {input}, {{"axis", input.rank() - 1}}); };
  if (b.anchor().has(onnx::mark::kFlattens))
    return b.replace(b.reshape(over_last(b.op(Op::Flatten, {x}, {{"axis", axis}})), x.shape()));
  Ints swap(x.rank());
  std::iota(swap.begin(), swap.end(), 0);
  std::swap(swap[axis], swap.back());
  b.replace(b.transpose(over_last(b.transpose(x, swap)), swap));
}

}  // namespace

extern const Family old_opsets{
    {Op::Upsample, "writes it as Resize", upsample_as_resize},
    {Op::Scatter, "writes it as ScatterElements", scatter_as_elements},
    {Op::Softmax, "takes it over the last axis", softmax_over_last_axis},
    {Op::LogSoftmax, "takes it over the last axis", softmax_over_last_axis},
    {Op::Hardmax, "takes it over the last axis", softmax_over_last_axis},
};

}  // namespace trtmend::forms
