#pragma once

#include <functional>

#include "analysis/facts.h"
#include "support/error.h"

namespace trtmend::analysis {

/// One node's view of the facts, for its transfer function. Whatever asks for something that is not known
/// declines, and what was stated up to then stands. So a transfer function states the type, then the shape,
/// then the contents.
class Inference {
 public:
  Inference(Facts& facts, const ir::Node& subject) : node(subject), facts_(facts) {}
  void run();

  const ir::Node& node;

  bool has(size_t input) const { return node.input(input) != nullptr; }
  const Fact& in(size_t input) const;
  const Shape& shape(size_t input) const;
  int rank(size_t input) const { return static_cast<int>(shape(input).size()); }
  Expr dim(size_t input, int64_t axis) const { return shape(input)[axis_in(rank(input), axis)]; }
  const Contents& contents(size_t input) const;
  /// An integer input's elements. Where only their number is known, new symbols stand for them.
  std::vector<Expr> exprs(size_t input);
  Expr expr(size_t input);
  std::vector<int64_t> ints(size_t input) const;
  const Fact& fact(const ir::Value& value) const { return facts_[value]; }

  /// An omitted output is a scratch fact.
  Fact& out(size_t output = 0);
  void set(ir::Type type, Shape dims, size_t output = 0);
  void copy_type_and_shape(size_t input, size_t output = 0);
  /// For an op whose result has the type of its first input, whether or not `infer` finds its shape.
  void keeping_type(void (*infer)(Inference&)) {
    out().type = in(0).type;
    infer(*this);
  }

  /// A size that is not worked out.
  Expr unknown();
  Shape unknown_shape(int64_t rank);
  Expr data_dependent(std::optional<Expr> upper);
  Expr symbol(unsigned tags);
  /// A stand-in for a size that may not be used here, with the same tags.
  Expr forget(Expr e, unsigned more_tags = 0) {
    return symbol((e.tags() & tag::kData) | tag::kUnresolved | more_tags);
  }

  void require(Requirement::Kind kind, Expr a, Expr b);
  /// Requires it, and simplifies by it where the node always runs.
  Expr at_least(Expr e, int64_t bound);
  /// Requires the two to be equal, and returns the plainer.
  Expr unify(Expr a, Expr b);
  Expr broadcast(Expr a, Expr b);
  Shape broadcast(const Shape& a, const Shape& b);

  // For control flow.
  /// Analyses a body whose inputs are `inputs`, forgetting any earlier pass over it.
  void analyse_body(const ir::Graph& body, std::span<const Fact> inputs, bool may_be_skipped);
  int symbol_count() const { return facts_.scope_.symbol_count(); }
  int loop_depth() const { return facts_.loop_depth_; }

  /// Declines for an axis that is out of range.
  static int axis_in(int64_t rank, int64_t axis);

 private:
  void ask_onnx();
  void believe(const ir::Declaration& declared, Fact& fact);

  Facts& facts_;
  Fact scratch_;
  std::optional<size_t> requirements_before_loop_;
};

// The transfer functions, by family. Each returns false for an op that is not its own.
bool infer_elementwise(Inference& c);
bool infer_layout(Inference& c);
bool infer_indexing(Inference& c);
bool infer_layer(Inference& c);
bool infer_window(Inference& c);
bool infer_control_flow(Inference& c);
bool infer_sequence(Inference& c);
bool infer_contrib(Inference& c);

/// Fills the output's contents, if it is small, with the element that each index yields.
void generate_contents(Fact& output, const std::function<Element(std::span<const int64_t>)>& element_at);
/// The element at an index that may have more axes, and is broadcast.
const Element& element_at(const Fact& fact, std::span<const int64_t> index);
/// `op` on two elements of `type`.
Element combine(ir::Op op, ir::Type type, const Element& a, const Element& b);
/// The shape of a matrix product.
Shape matmul_shape(Inference& c, Shape a, Shape b);
/// The output of a convolution of input 0 by the input `weights`.
void infer_convolution(Inference& c, size_t weights);
void infer_pool(Inference& c);

}  // namespace trtmend::analysis
