// Forms of Pad.

#include "forms/core/form.h"

namespace trtmend::forms {
namespace {

void pad_every_axis(Builder& b) {
  if (!b.input(3)) decline("it has no `axes`");
  const Val x = b.input(0);
  const Ints axes = b.input(3).ints();
  const auto given = b.input(1).fact().exprs();
  if (!given || given->size() != 2 * axes.size()) decline("the pads are unknown");
  Shape pads(2 * x.shape().size(), 0);
  for (size_t i = 0; i < axes.size(); ++i) {
    pads[x.axis(axes[i])] = (*given)[i];
    pads[x.axis(axes[i]) + x.rank()] = (*given)[i + axes.size()];
  }
  b.replace(b.again({x, b.emit(pads), b.input(2)}));
}

}  // namespace

extern const Family padding{
    {Op::Pad, "gives the pads of every axis", pad_every_axis},
};

}  // namespace trtmend::forms
