#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "ir/graph.h"
#include "sym/real.h"

namespace trtmend::analysis {

using sym::Expr;
using Shape = std::vector<Expr>;
/// An integer or bool is an Expr; a float is a Real.
using Element = std::variant<Expr, sym::Real>;
using Contents = std::vector<Element>;

/// When a value becomes known. Later levels are greater.
enum class Level : uint8_t {
  Weights,   ///< TensorRT's parser holds it as a constant. The parser folds nothing.
  Constant,  ///< It is the same on every run.
  Shapes,    ///< It follows from the shapes of the inputs.
  Data,
};

/// What a symbol stands for. An expression has the tags of all its symbols.
namespace tag {
constexpr unsigned kInputDim = 1;
constexpr unsigned kInputValue = 2;  ///< An element of a small integer input.
constexpr unsigned kUnresolved = 4;  ///< The analysis could not say more.
constexpr unsigned kData = 8;        ///< It depends on the contents of tensors.
constexpr unsigned kIteration = 16;  ///< It changes as a Loop or Scan runs.
}  // namespace tag

/// What is true of a value on every run that gets as far as computing it.
struct Fact {
  /// In a sequence's `shape`: the elements differ here.
  static constexpr int64_t kVaries = -1;

  ir::Type type = ir::Type::Unknown;
  ir::Container container = ir::Container::Tensor;
  Level level = Level::Data;
  std::optional<Shape> shape;
  std::optional<Contents> contents;  ///< Row-major. Only for small tensors of static shape.

  /// -1 if it is unknown.
  int rank() const { return shape ? static_cast<int>(shape->size()) : -1; }
  std::optional<std::vector<int64_t>> static_shape() const;
  std::optional<int64_t> static_size() const;
  std::optional<std::vector<Expr>> exprs() const;
  /// Present only if they are the same on every run.
  std::optional<std::vector<int64_t>> ints() const;
  std::optional<std::vector<double>> reals() const;
  /// The one element.
  std::optional<int64_t> scalar() const;
  unsigned shape_tags() const;
  unsigned content_tags() const;
  bool shape_depends_on_data() const { return (shape_tags() & tag::kData) != 0; }

  /// Its type and static dimensions.
  ir::Declaration declaration() const;
};

/// Contents are tracked up to these sizes. TensorRT's shape tensors hold at most 64 elements.
constexpr int64_t kMostIntegers = 64;
constexpr int64_t kMostReals = 16;
bool tracks_contents(ir::Type type, int64_t size);

Fact fact_of(const ir::Tensor& tensor);
unsigned tags_of(const Element& element);
std::optional<std::vector<int64_t>> constants(std::span<const Expr> list);

/// "float[batch, 3]".
std::string to_string(const Fact& fact);
std::string to_string(const Contents& contents);

}  // namespace trtmend::analysis
