// NonZero, Compress, Unique and NonMaxSuppression. Their results keep their true sizes.

#include <algorithm>

#include "analysis/data_sizes.h"
#include "forms/bounding/bounding.h"
#include "forms/core/compaction.h"
#include "forms/core/suppression.h"

namespace trtmend::forms {
namespace {

void non_zero_by_counting(Builder& b) {
  const ir::Node& node = b.anchor();
  // Exporters repeat a mask's NonZero for each use of it.
  for (const ir::Use& use : node.input(0)->uses) {
    if (use.node == &node) break;
    if (use.node->op == Op::NonZero && use.node->graph == node.graph) return b.replace(b(use.node->output()));
  }
  const Val x = b.input(0);
  const Val result = b(node.output());
  // Old exporters spell `arange(n)` as the NonZero of n ones, and the analysis then knows its size.
  if (x.rank() > 0 && result.dim(1) == sym::product(x.shape()))
    return b.replace(b.concat(unravel(b.unsqueeze(b.iota(result.dim(1)), {0}), x.shape()), 0));
  const auto [rows, count] = coordinates_of(x.type() == Type::Bool ? x : negate(equal(x, 0)));
  b.replace(result.fact().shape_depends_on_data() || !result.dim(1).is_constant()
                ? first(rows, count, 1)
                : b.slice(rows, 1, 0, result.dim(1)));
}

void compress_as_gather(Builder& b) {
  const Val x = b.anchor().has("axis") ? b.input(0) : flat(b.input(0));
  const int axis = x.axis(b.anchor().integer("axis", 0));
  Val flags = b.input(1);
  if (flags.value()->constant() != nullptr && x.dim(axis).is_constant()) {
    const Ints known = flags.ints();
    Ints places;
    for (int64_t i = 0; i < std::min(std::ssize(known), x.static_dim(axis)); ++i) {
      if (known[i] != 0) places.push_back(i);
    }
    return b.replace(b.gather(x, b.ints(places), axis));
  }
  if (!sym::proves_at_most(flags.dim(0), x.dim(axis))) flags = b.slice(flags, 0, 0, x.dim(axis));
  const auto [places, count] = places_of(flags);
  b.replace(b.gather(x, first(places, count), axis));
}

void unique_by_pairs(Builder& b) {
  const Val x = b.anchor().has("axis") ? b.input(0) : flat(b.input(0));
  const int axis = x.axis(b.anchor().integer("axis", 0));
  const auto [all, count] = distinct_slices(x, axis);
  const Val firsts = first(all[1], count);
  b.replace({b.gather(x, firsts, axis), firsts, all[2], b.slice(all[3], 0, 0, firsts.dim(0))});
}

/// The nodes that the anchor's size connects it with. One patch serves them all, so only the first may go on.
std::vector<ir::Node*> region_led_by_anchor(Builder& b) {
  if (!b(b.anchor().output()).fact().shape_depends_on_data()) decline("its size does not depend on data");
  std::vector<ir::Node*> region = analysis::DataSizes(b.facts()).region_of(b.anchor());
  if (*std::ranges::find(region, b.anchor().op, &ir::Node::op) != &b.anchor())
    decline("it goes with an earlier one");
  return region;
}

/// As in `x[mask] = f(x[mask])`.
void select_in_place(Builder& b) {
  region_led_by_anchor(b);
  pad_region(b, Ends::None);
}

/// A detector selects many times over. Padded, it waits for the device once, and spares the builder the chains
/// of such sizes on which TensorRT-RTX asserts.
void pad_detector(Builder& b) {
  const auto suppresses_selection = [&](const ir::Node* node) {
    return node->op == Op::NonMaxSuppression && b(node->input(1)).fact().shape_depends_on_data();
  };
  if (std::ranges::none_of(region_led_by_anchor(b), suppresses_selection))
    decline("it is no part of a detector");
  pad_region(b, Ends::Cut);
}

void suppress_in_loop(Builder& b) {
  const auto [rows, count] = suppress(b, rows_needed(b.anchor(), b.facts()));
  b.replace(first(rows, count));
}

}  // namespace

extern const Family selection{
    {Op::NonZero, "computes on every place and masks the rest, so that no size depends on data",
     select_in_place},
    {Op::NonZero, kPadsRegion, pad_detector},
    {Op::NonZero, "counts the hits with CumSum, and scatters their places to the front", non_zero_by_counting},
    {Op::Compress, "gathers the places that the condition keeps", compress_as_gather},
    {Op::Unique, "finds the first of each value by comparing pairs", unique_by_pairs, Cost::More},
    {Op::NonMaxSuppression, kPadsRegion, pad_detector},
    {Op::NonMaxSuppression, "suppresses in a Loop", suppress_in_loop, Cost::More},
};

}  // namespace trtmend::forms
