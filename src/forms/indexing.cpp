// Ops that pick or move elements: the gathers, OneHot, Slice, Split, Shape and their kin.

#include "forms/core/formulas.h"
#include "forms/core/indices.h"

namespace trtmend::forms {
namespace {

void gather_flat_elements(Builder& b) {
  const Val x = b.input(0);
  const Vals coordinates =
      coordinates_of_elements(b.input(1), x.shape(), x.axis(b.anchor().integer("axis", 0)));
  b.replace(b.gather(b.reshape(x, {sym::product(x.shape())}), flat_index(coordinates, x.shape())));
}

void gather_flat_tuples(Builder& b) {
  const Val x = b.input(0);
  const Vals coordinates =
      coordinates_of_tuples(b.input(1), x.shape(), static_cast<int>(b.anchor().integer("batch_dims", 0)));
  Shape rows(x.shape().begin() + std::ssize(coordinates), x.shape().end());
  rows.insert(rows.begin(), sym::product(std::span(x.shape()).first(coordinates.size())));
  b.replace(b.gather(b.reshape(x, rows), flat_index(coordinates, x.shape())));
}

void compare_with_range(Builder& b) {
  const Val y = b(b.anchor().output());
  const int axis = y.axis(b.anchor().integer("axis", -1));
  const Val index = b.unsqueeze(from_front(b.input(0), y.dim(axis)), {axis});
  b.replace(
      where(equal(index, coordinate(b, y.shape(), axis)), b.pick(b.input(2), 0, 1), b.pick(b.input(2), 0, 0)));
}

void gather_reversed(Builder& b) {
  const Val x = b.input(0);
  const int time = x.axis(b.anchor().integer("time_axis", 0));
  const Val step = coordinate(b, x.shape(), time);
  const Val length =
      laid_along(b.cast(b.input(1), Type::Int32), x.axis(b.anchor().integer("batch_axis", 1)), x.rank());
  const Val source = where(step < length, length - 1 - step, step);
  b.replace(b.op(Op::GatherElements, {x, b.expand(source, x.shape())}, {{"axis", time}}));
}

void name_slice_axes(Builder& b) {
  if (b.input(3)) decline("its axes are not known until run time");
  b.replace(b.again({b.input(0), b.input(1), b.input(2), b.iota(b.input(1).static_dim(0)), b.input(4)}));
}

void slice_each_part(Builder& b) {
  const Val x = b.input(0);
  const int axis = x.axis(b.anchor().integer("axis", 0));
  Vals parts;
  Expr start = 0;
  for (ir::Value* output : b.anchor().outputs) {
    const Expr end = start + b(output).dim(axis);
    parts.push_back(b.slice(x, axis, start, end));
    start = end;
  }
  b.replace(parts);
}

void slice_whole_shape(Builder& b) {
  const ir::Node& node = b.anchor();
  if (!node.has("start") && !node.has("end")) decline("it gives the whole shape already");
  const Val end = b.ints({node.integer("end", ir::range(Type::Int32).highest)});
  b.replace(b.op(Op::Slice, {b.op(Op::Shape, {b.input(0)}), b.ints({node.integer("start", 0)}), end}));
}

void transpose_blocks(Builder& b) {
  const Val x = b.input(0);
  const Val y = b(b.anchor().output());
  if (x.rank() != 4) decline("its input does not have four axes");
  const int64_t block = b.anchor().integer("blocksize");
  const bool is_channel_first = b.anchor().text("mode", "DCR") == "CRD";
  const Val blocks = b.reshape(x, {x.dim(0), x.dim(1), y.dim(2), block, y.dim(3), block});
  b.replace(b.reshape(b.transpose(blocks, is_channel_first ? Ints{0, 1, 3, 5, 2, 4} : Ints{0, 3, 5, 1, 2, 4}),
                      y.shape()));
}

}  // namespace

extern const Family indexing{
    {Op::GatherElements, "gathers from the flattened data", gather_flat_elements},
    {Op::GatherND, "gathers from the flattened data", gather_flat_tuples},
    {Op::OneHot, "compares the indices with a range", compare_with_range},
    {Op::ReverseSequence, "writes it as GatherElements", gather_reversed},
    {Op::Slice, "names the axes", name_slice_axes},
    {Op::Split, "takes each part with Slice", slice_each_part},
    {Op::Shape, "slices the whole shape", slice_whole_shape},
    {Op::SpaceToDepth, "writes it with Reshape and Transpose", transpose_blocks},
};

}  // namespace trtmend::forms
