#pragma once

// Writes a Patch. Each new node is analysed as it is made, so a value's type and shape can be asked for at
// once. Nothing here changes the graph, and anything may decline.

#include <map>

#include "analysis/facts.h"
#include "rewrite/patch.h"
#include "support/error.h"

namespace trtmend::rewrite {

class Builder;
using analysis::Shape;
using sym::Expr;
using Ints = std::vector<int64_t>;

/// A value, old or new, with arithmetic. An empty one is an omitted input.
class Val {
 public:
  Val() = default;
  Val(Builder& builder, ir::Value* value) : builder_(&builder), value_(value) {}

  explicit operator bool() const { return value_ != nullptr; }
  ir::Value* value_or_null() const { return value_; }
  // These decline for an empty one.
  ir::Value* value() const;
  Builder& builder() const;
  const analysis::Fact& fact() const;

  // These decline where the analysis does not know.
  ir::Type type() const;
  const Shape& shape() const;
  int rank() const { return static_cast<int>(shape().size()); }
  /// A possibly negative axis, counted from the front.
  int axis(int64_t axis) const;
  Expr dim(int64_t at) const { return shape()[axis(at)]; }
  int64_t static_dim(int64_t at) const;
  /// Its elements, which must be the same on every run.
  Ints ints() const;
  std::vector<double> reals() const;

 private:
  Builder* builder_ = nullptr;
  ir::Value* value_ = nullptr;
};

using Vals = std::vector<Val>;

/// A Val, or a number that takes the other operand's type.
struct Operand {
  Operand(Val given) : value(given) {}      // NOLINT(google-explicit-constructor)
  Operand(double given) : number(given) {}  // NOLINT(google-explicit-constructor)
  Val as(Val other) const;
  Val value;
  double number = 0;
};

Val operator+(Operand a, Operand b);
Val operator-(Operand a, Operand b);
Val operator*(Operand a, Operand b);
Val operator/(Operand a, Operand b);
Val operator<(Operand a, Operand b);
Val operator>(Operand a, Operand b);
Val operator<=(Operand a, Operand b);
Val operator>=(Operand a, Operand b);
Val operator&(Val a, Val b);
Val operator|(Val a, Val b);
Val negate(Val condition);
Val equal(Operand a, Operand b);
Val min(Operand a, Operand b);
Val max(Operand a, Operand b);
Val where(Val condition, Operand if_true, Operand if_false);

/// An attribute, with the literals that a lowering writes.
struct Attr : ir::Attribute {
  Attr(std::string_view key, Payload given) : Attribute{key, std::move(given)} {}
  Attr(std::string_view key, int given) : Attribute{key, int64_t{given}} {}
  Attr(std::string_view key, double given) : Attribute{key, static_cast<float>(given)} {}
  Attr(std::string_view key, int64_t given) : Attribute{key, given} {}
  Attr(const ir::Attribute& given) : Attribute(given) {}  // NOLINT(google-explicit-constructor)
};
using Attrs = std::vector<Attr>;

class Builder {
 public:
  /// New nodes go before `anchor`, or with none at the end of the main graph.
  Builder(ir::Model& model, analysis::Facts& facts, ir::Node* anchor, std::string_view rule);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;

  ir::Model& model() { return model_; }
  const analysis::Facts& facts() const { return facts_; }
  ir::Node& anchor() const { return *anchor_; }
  Val operator()(ir::Value* value) { return {*this, value}; }
  /// An input of the anchor.
  Val input(size_t index) { return {*this, anchor_->input(index)}; }
  Vals inputs();

  // For a patch that rewrites many nodes.
  /// Makes `node` the anchor from here on. New nodes still go where they went.
  void focus(ir::Node& node) { anchor_ = &node; }
  /// To analyse nodes that will not be part of the patch, and to forget what is known of new values.
  analysis::Facts& open_facts() { return facts_; }

  // Nodes, in their canonical form. The opset is raised later if they need it.
  Val op(ir::Op kind, const Vals& inputs, const Attrs& attributes = {}) {
    return multi(kind, 1, inputs, attributes)[0];
  }
  Vals multi(ir::Op kind, size_t output_count, const Vals& inputs, const Attrs& attributes = {});
  /// The anchor's op and attributes again, on other inputs. `changes` are set, and `erased` removed.
  Vals again(const Vals& inputs, const Attrs& changes = {}, const std::vector<std::string_view>& erased = {});
  /// Takes on nodes that were made elsewhere, in order.
  void adopt(std::span<ir::Node* const> nodes);
  /// Copies a body's nodes to here, and returns its outputs.
  Vals inline_graph(const ir::Graph& body, const Vals& inputs = {});

  // Constants.
  Val constant(const ir::Tensor& tensor) { return {*this, &model_.new_constant(tensor)}; }
  Val constant(ir::Type type, Ints dims, std::span<const int64_t> values);
  Val constant(ir::Type type, Ints dims, std::span<const double> values);
  Val scalar(ir::Type type, double value);
  /// An int64 vector.
  Val ints(const Ints& values) { return constant(ir::Type::Int64, {std::ssize(values)}, values); }
  /// `value` as an initializer. It must be the same on every run; ONNX Runtime works it out if the analysis
  /// cannot.
  Val fold(Val value);

  // Resynthesis: values from what is known of them, by Shape, Gather and arithmetic.
  /// An int64 vector.
  Val emit(const Shape& sizes);
  /// A scalar.
  Val emit_scalar(Expr size, ir::Type type = ir::Type::Int64);
  /// A value whose contents are known.
  Val emit(const analysis::Fact& fact);

  // Everyday ops. Each returns its input where it would do nothing.
  Val cast(Val x, ir::Type to);
  Val reshape(Val x, const Shape& shape);
  Val expand(Val x, const Shape& shape);
  Val transpose(Val x, const Ints& permutation);
  Val unsqueeze(Val x, const Ints& axes);
  Val squeeze(Val x, const Ints& axes);
  Val concat(const Vals& parts, int64_t axis);
  Val slice(Val x, int64_t axis, Expr start, Expr end, int64_t step = 1);
  Val gather(Val x, Val indices, int64_t axis = 0) {
    return op(ir::Op::Gather, {x, indices}, {{"axis", axis}});
  }
  /// Removes the axis.
  Val pick(Val x, int64_t axis, int64_t index) {
    return gather(x, scalar(ir::Type::Int64, static_cast<double>(index)), axis);
  }
  Val reduce(ir::Op kind, Val x, const Ints& axes, bool keep_dims = true);
  /// 0, 1, ... count - 1.
  Val iota(Expr count, ir::Type type = ir::Type::Int64);
  Val full(ir::Type type, const Shape& shape, double value) { return expand(scalar(type, value), shape); }

  // Control flow. A body is written with this same builder, and may use any outer value.
  struct Iteration {
    Vals carried;
    Vals scanned;
    Val go_on;  ///< Empty for "always".
  };
  /// Returns the last carried values, which keep their shapes, then the scan outputs. `begins` says
  /// whether there is a first iteration; empty for "always".
  Vals loop(Val trip_count, const Vals& initial,
            const std::function<Iteration(Val index, const Vals& carried)>& body, Val begins = {});
  Vals branch(Val condition, const std::function<Vals()>& then_body, const std::function<Vals()>& else_body);

  // What the patch does.
  /// Declines unless the two can have one type and shape.
  void replace(ir::Value* old_value, Val new_value);
  /// The anchor's outputs, in order. One that nothing uses may be left out or empty.
  void replace(const Vals& outputs);
  void replace(Val output) { replace(Vals{output}); }
  void set_input(ir::Node& node, int index, Val value);
  void edit(ir::Node& node, std::function<void(ir::Node&)> change) {
    patch_.node_edits.emplace_back(&node, std::move(change));
  }
  void edit_model(std::function<void(ir::Model&)> change) { patch_.model_edits.push_back(std::move(change)); }
  void needs(ir::Liberty liberty) { patch_.safety.add(liberty); }
  void note(std::string text) { patch_.notes.push_back(std::move(text)); }
  Patch finish() { return std::move(patch_); }

 private:
  /// What was emitted in one graph, to be used again there and in its bodies.
  struct Emitted {
    std::map<std::pair<int64_t, const sym::Sum*>, ir::Value*> sizes;
    std::map<const ir::Value*, ir::Value*> shapes;
  };

  Vals add(ir::Node& node, size_t output_count);
  ir::Graph& build_body(ir::Node& owner, const std::function<Vals(ir::Graph&)>& write);
  Val body_input(ir::Graph& body, analysis::Fact fact);
  /// Of shape [1].
  Val emit_size(Expr size);
  Val emit_atom(const sym::Atom& atom);
  Val emit_real(sym::Real real, ir::Type type);
  Val dim_of(ir::Value& value, int axis);

  ir::Model& model_;
  analysis::Facts& facts_;
  ir::Node* anchor_;
  std::string_view rule_;
  Patch patch_;
  ir::Graph* graph_;
  std::vector<ir::Node*>* nodes_ = &patch_.nodes;
  Emitted emitted_;
};

}  // namespace trtmend::rewrite
