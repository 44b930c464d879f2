#include "forms/core/value_range.h"

#include <algorithm>

namespace trtmend::forms {
namespace {

using ir::Op;
using ir::Type;

ValueRange of_type(Type type) {
  if (!ir::is_integer(type) && type != Type::Bool) return {};
  const auto [lowest, highest] = ir::range(type);
  return {static_cast<double>(lowest), type == Type::UInt64 ? 0x1p64 : static_cast<double>(highest), true};
}

ValueRange either(ValueRange a, ValueRange b) {
  return {std::min(a.lowest, b.lowest), std::max(a.highest, b.highest), a.is_whole && b.is_whole};
}

ValueRange combine(Op op, ValueRange a, ValueRange b) {
  const bool is_whole = a.is_whole && b.is_whole;
  if (op == Op::Min) return {std::min(a.lowest, b.lowest), std::min(a.highest, b.highest), is_whole};
  if (op == Op::Max) return {std::max(a.lowest, b.lowest), std::max(a.highest, b.highest), is_whole};
  if (op == Op::Add) return {a.lowest + b.lowest, a.highest + b.highest, is_whole};
  if (op == Op::Sub) return {a.lowest - b.highest, a.highest - b.lowest, is_whole};
  if (std::isinf(a.magnitude()) || std::isinf(b.magnitude())) return {.is_whole = is_whole};
  const auto [lowest, highest] =
      std::minmax({a.lowest * b.lowest, a.lowest * b.highest, a.highest * b.lowest, a.highest * b.highest});
  return {lowest, highest, is_whole};
}

class Search {
 public:
  explicit Search(const analysis::Facts& facts) : facts_(facts) {}

  ValueRange range(const ir::Value* value) {
    if (value == nullptr) return {};
    const Type type = facts_[*value].type;
    if (--nodes_left_ < 0) return of_type(type);
    ValueRange found;
    if (value->constant() != nullptr) {
      found = of_constant(*value->constant());
    } else if (value->producer != nullptr && value == value->producer->output()) {
      found = of_result(*value->producer, type);
    }
    // Past the bounds of its type, it may have wrapped around.
    if (ir::is_float(type)) return found;
    return found.fits(type) ? ValueRange{std::trunc(found.lowest), std::trunc(found.highest), true}
                            : of_type(type);
  }

 private:
  static ValueRange of_constant(const ir::Tensor& tensor) {
    constexpr int64_t kMostRead = 1 << 20;
    const bool is_readable = ir::is_integer(tensor.type) || tensor.type == Type::Bool ||
                             (ir::is_float(tensor.type) && ir::bits(tensor.type) >= 16);
    if (tensor.size() > kMostRead || !is_readable) return {};
    ValueRange all{INFINITY, -INFINITY, true};
    for (const double element : tensor.doubles())
      all = either(all, {element, element, element == std::trunc(element)});
    return tensor.size() == 0 ? ValueRange{0, 0, true} : all;
  }

  ValueRange of_result(const ir::Node& node, Type type) {
    const auto in = [&](size_t index) { return range(node.input(index)); };
    if (node.input(0) == nullptr) return {};
    if (only_moves_data(node)) {
      ValueRange all = node.op == Op::Pad || node.op == Op::Trilu ? ValueRange{0, 0, true}
                                                                  : ValueRange{INFINITY, -INFINITY, true};
      for (size_t i = 0; i < node.inputs.size(); ++i) {
        if (node.input(i) != nullptr && is_data_input(node.op, i)) all = either(all, in(i));
      }
      return all;
    }
    switch (node.op) {
      case Op::Cast: {
        const ValueRange x = in(0);
        const bool rounds = ir::is_float(type) && x.magnitude() > (ir::bits(type) >= 32 ? 0x1p24 : 256);
        return rounds || type == Type::Bool ? ValueRange{.is_whole = x.is_whole} : x;
      }
      case Op::Add:
      case Op::Sub:
      case Op::Mul:
      case Op::Min:
      case Op::Max: {
        ValueRange result = in(0);
        for (size_t i = 1; i < node.inputs.size(); ++i) result = combine(node.op, result, in(i));
        return result;
      }
      case Op::Clip: {
        // The bounds first: they matter most, and the search may run out.
        const ValueRange low = in(1);
        const ValueRange high = in(2);
        ValueRange x = in(0);
        if (node.input(1) != nullptr) x = combine(Op::Max, x, low);
        return node.input(2) != nullptr ? combine(Op::Min, x, high) : x;
      }
      case Op::ConstantOfShape: {
        const auto* fill = node.get<const ir::Tensor*>("value");
        return fill != nullptr ? of_constant(**fill) : ValueRange{0, 0, true};
      }
      case Op::ArgMax:
      case Op::ArgMin: {
        const analysis::Fact& x = facts_[*node.input(0)];
        const int64_t axis = node.integer("axis", 0);
        if (axis < -x.rank() || axis >= x.rank()) return {};
        const sym::Expr size = (*x.shape)[(axis + x.rank()) % x.rank()];
        return size.is_constant() ? ValueRange{0, static_cast<double>(size.offset() - 1), true} : ValueRange{};
      }
      case Op::Sigmoid:
      case Op::Softmax: return {0, 1};
      case Op::Tanh: return {-1, 1};
      case Op::Abs: return {0, in(0).magnitude()};
      case Op::Relu: return combine(Op::Max, in(0), {0, 0, true});
      case Op::Round:
      case Op::Floor:
      case Op::Ceil: {
        const ValueRange x = in(0);
        return {std::floor(x.lowest), std::ceil(x.highest), true};
      }
      case Op::Mod: {
        const ValueRange divisor = in(1);
        if (ir::is_float(type) || divisor.lowest < 0 || node.integer("fmod", 0) != 0) return {};
        return {0, divisor.highest - 1, true};
      }
      case Op::Div: {
        const ValueRange divisor = in(1);
        const ValueRange x = in(0);
        if (divisor.lowest < (ir::is_float(type) ? 1 : 0)) return {};
        return {std::min(x.lowest, 0.0), std::max(x.highest, 0.0)};
      }
      case Op::MatMul: {
        const auto& shape = facts_[*node.input(0)].shape;
        if (!shape || shape->empty() || !shape->back().is_constant()) return {};
        const auto terms = static_cast<double>(shape->back().offset());
        return combine(Op::Mul, combine(Op::Mul, in(0), in(1)), {terms, terms, true});
      }
      default: return {};
    }
  }

  const analysis::Facts& facts_;
  int nodes_left_ = 64;
};

}  // namespace

bool ValueRange::fits(Type type) const {
  const ValueRange all = of_type(type);
  return all.is_whole && all.lowest <= lowest && highest <= all.highest;
}

ValueRange range_of(const analysis::Facts& facts, const ir::Value& value) {
  return Search(facts).range(&value);
}

bool only_moves_data(const ir::Node& node) {
  using enum Op;
  // clang-format off
  switch (node.op) {
    case Identity: case Reshape: case Flatten: case Squeeze: case Unsqueeze: case Transpose: case Slice: case Split:
    case Concat: case Expand: case Tile: case Gather: case GatherElements: case GatherND: case Where: case Pad:
    case Trilu: case DepthToSpace: case SpaceToDepth: case ReverseSequence: case MaxPool: case TopK:
      return true;
    case Resize: case Upsample: return node.text("mode", "nearest") == "nearest";
    case ScatterElements: case ScatterND: return node.text("reduction", "none") == "none";
    default: return false;
  }
  // clang-format on
}

bool is_data_input(Op op, size_t index) {
  using enum Op;
  // clang-format off
  switch (op) {
    case Reshape: case Squeeze: case Unsqueeze: case Slice: case Split: case Expand: case Tile: case Gather:
    case GatherElements: case GatherND: case Trilu: case ReverseSequence: case TopK: case Resize: case Upsample:
    case GridSample: case CumSum:
      return index == 0;
    case Pad: case ScatterElements: case ScatterND: return index == 0 || index == 2;
    case Where: return index != 0;
    default: return index == 0 || !ir::is_reduction(op);
  }
  // clang-format on
}

}  // namespace trtmend::forms
