// Random numbers. TensorRT ignores seeds, so a form need only draw from the same distribution.

#include <numbers>

#include "forms/core/form.h"

namespace trtmend::forms {
namespace {

/// The Box-Muller transform. The proof counts on this very formula where it holds the draws.
void normal_from_uniform(Builder& b) {
  const ir::Node& node = b.anchor();
  const Val result = b(node.output());
  const Val like = b.full(Type::Float, result.shape(), 0);
  const auto uniform = [&] { return b.op(Op::RandomUniformLike, {like}); };
  constexpr double kLeastDraw = 0x1p-24;
  const Val radius = b.op(Op::Sqrt, {b.op(Op::Log, {max(uniform(), kLeastDraw)}) * -2});
  const Val angle = uniform() * (2 * std::numbers::pi);
  b.note("it draws other numbers, from the same distribution");
  b.replace(
      b.cast(radius * b.op(Op::Cos, {angle}) * node.real("scale", 1) + node.real("mean", 0), result.type()));
}

}  // namespace

extern const Family random{
    {Op::RandomNormal, "computes it from uniform random numbers", normal_from_uniform},
    {Op::RandomNormalLike, "computes it from uniform random numbers", normal_from_uniform},
};

}  // namespace trtmend::forms
