#include "analysis/inference.h"

#include <algorithm>

#include "analysis/plugin.h"
#include "onnx/library.h"

namespace trtmend::analysis {

using Kind = Requirement::Kind;

void Inference::run() {
  bool is_known = true;
  try {
    is_known = infer_elementwise(*this) || infer_layout(*this) || infer_indexing(*this) || infer_layer(*this) ||
               infer_window(*this) || infer_control_flow(*this) || infer_sequence(*this) ||
               infer_contrib(*this);
  } catch (const Declined&) {
  }
  if (!is_known && node.op != ir::Op::Other) ask_onnx();
  if (!is_known) infer_plugin(*this, facts_.premises());
  // Past a plugin without a signature, what the file claims is all there is.
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (node.output(i) == nullptr || node.output(i)->declared == nullptr) continue;
    if (out(i).type == ir::Type::Unknown) out(i).type = node.output(i)->declared->type;
    if (!is_known && !out(i).shape) believe(*node.output(i)->declared, out(i));
  }
}

void Inference::ask_onnx() {
  const auto outputs = onnx::infer_outputs(facts_.model_, node, facts_.input_declarations(node));
  for (size_t i = 0; i < outputs.size(); ++i) believe(outputs[i], out(i));
}

void Inference::believe(const ir::Declaration& declared, Fact& fact) {
  if (declared.type != ir::Type::Unknown) fact.type = declared.type;
  fact.container = declared.container;
  if (!declared.shape) return;
  fact.shape.emplace();
  for (const ir::DeclaredDim& dim : *declared.shape) {
    fact.shape->push_back(dim.size                                  ? *dim.size
                          : fact.container == ir::Container::Tensor ? unknown()
                                                                    : Fact::kVaries);
  }
}

const Fact& Inference::in(size_t input) const {
  if (!has(input)) decline("an input is missing");
  return facts_[*node.input(input)];
}

const Shape& Inference::shape(size_t input) const {
  if (!in(input).shape) decline("a rank is unknown");
  return *in(input).shape;
}

const Contents& Inference::contents(size_t input) const {
  if (!in(input).contents) decline("a value is unknown");
  return *in(input).contents;
}

std::vector<Expr> Inference::exprs(size_t input) {
  if (auto known = in(input).exprs()) return std::move(*known);
  if (const ir::Tensor* tensor = node.input(input)->constant()) {
    const std::vector<int64_t> values = tensor->ints();
    return {values.begin(), values.end()};
  }
  const auto size = in(input).static_size();
  if (!size || *size > kMostIntegers) decline("the number of elements is unknown");
  std::vector<Expr> symbols;
  const unsigned tags = in(input).level == Level::Data ? tag::kData : tag::kUnresolved;
  for (int i = 0; i < *size; ++i) {
    symbols.push_back(facts_.new_symbol(fmt::format("{}[{}]", node.input(input)->name, i), {}, tags,
                                        {node.input(input), i, true}));
  }
  return symbols;
}

Expr Inference::expr(size_t input) {
  const std::vector<Expr> list = exprs(input);
  if (list.size() != 1) decline("a scalar is needed");
  return list.front();
}

std::vector<int64_t> Inference::ints(size_t input) const {
  auto values = in(input).ints();
  if (!values) decline("a value is not constant");
  return std::move(*values);
}

Fact& Inference::out(size_t output) {
  return node.output(output) != nullptr ? facts_.slot(*node.output(output)) : scratch_;
}

void Inference::set(ir::Type type, Shape dims, size_t output) {
  out(output).type = type;
  out(output).shape = std::move(dims);
}

void Inference::copy_type_and_shape(size_t input, size_t output) {
  out(output).type = in(input).type;
  out(output).container = in(input).container;
  out(output).shape = in(input).shape;
}

Expr Inference::symbol(unsigned tags) {
  const char letter = (tags & tag::kData) != 0 ? 'n' : 'd';
  return facts_.new_symbol(fmt::format("{}{}", letter, symbol_count()), sym::Interval::at_least(0), tags);
}

Expr Inference::unknown() {
  unsigned tags = 0;
  for (const ir::Value* input : node.inputs) {
    if (input != nullptr) tags |= fact(*input).shape_tags() | fact(*input).content_tags();
  }
  return symbol(tag::kUnresolved | (tags & (tag::kData | tag::kIteration)));
}

Shape Inference::unknown_shape(int64_t rank) {
  if (rank < 0 || rank > kMostIntegers) decline("a rank is unknown");
  Shape dims;
  while (std::ssize(dims) < rank) dims.push_back(unknown());
  return dims;
}

Expr Inference::data_dependent(std::optional<Expr> upper) {
  const Expr size = symbol(out().level == Level::Data ? tag::kData : tag::kUnresolved);
  facts_.sources_.back().upper = upper;
  return size;
}

void Inference::require(Kind kind, Expr a, Expr b) {
  const Requirement requirement{kind, a, b, &node, facts_.skippable_depth_ == 0};
  const bool is_met = a.is_constant() && b.is_constant() ? requirement.holds(a.offset(), b.offset()) : a == b;
  if (!is_met && !facts_.is_extending_) facts_.requirements_.push_back(requirement);
}

Expr Inference::at_least(Expr e, int64_t bound) {
  if (sym::lower_bound(e) >= bound) return e;
  require(Kind::AtLeast, e, bound);
  if (facts_.skippable_depth_ == 0 && !facts_.is_extending_ && !e.is_constant())
    facts_.scope_.assume_at_least(e, bound);
  return e;
}

Expr Inference::unify(Expr a, Expr b) {
  if (a == b) return a;
  require(Kind::Equal, a, b);
  const auto obscurity = [](Expr e) {
    return std::pair(e.tags(), e.is_constant() ? 0 : e.sum()->summary.size);
  };
  return obscurity(b) < obscurity(a) ? b : a;
}

Expr Inference::broadcast(Expr a, Expr b) {
  if (a == b || b == 1) return a;
  if (a == 1) return b;
  require(Kind::Broadcast, a, b);
  const int64_t least_a = sym::lower_bound(a);
  const int64_t least_b = sym::lower_bound(b);
  if (a.is_constant() || (least_a >= 2 && !b.is_constant())) return a;
  if (b.is_constant() || least_b >= 2) return b;
  try {
    if (least_a >= 1 && least_b >= 1) return sym::max(a, b);
    // Broadcasting is not a maximum: 0 with 1 gives 0.
    if (((a.tags() | b.tags()) & (tag::kData | tag::kUnresolved)) == 0)
      return sym::max(a, b) * sym::min(sym::min(a, b), 1);
  } catch (const Declined&) {
  }
  const Expr size = unknown();
  facts_.sources_.back().upper = sym::max(a, b);
  return size;
}

Shape Inference::broadcast(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return broadcast(b, a);
  Shape result = a;
  for (size_t i = 0, at = a.size() - b.size(); i < b.size(); ++i, ++at) result[at] = broadcast(a[at], b[i]);
  return result;
}

void Inference::analyse_body(const ir::Graph& body, std::span<const Fact> inputs, bool may_be_skipped) {
  if (inputs.size() != body.inputs.size()) decline("a body has the wrong number of inputs");
  const int is_loop = node.op != ir::Op::If ? 1 : 0;
  if (is_loop != 0) {
    facts_.requirements_.resize(requirements_before_loop_.value_or(facts_.requirements_.size()));
    requirements_before_loop_ = facts_.requirements_.size();
  }
  for (size_t i = 0; i < inputs.size(); ++i) facts_.declare(*body.inputs[i].value, inputs[i]);
  facts_.skippable_depth_ += may_be_skipped ? 1 : 0;
  facts_.loop_depth_ += is_loop;
  facts_.infer(body);
  facts_.loop_depth_ -= is_loop;
  facts_.skippable_depth_ -= may_be_skipped ? 1 : 0;
}

int Inference::axis_in(int64_t rank, int64_t axis) {
  if (axis < -rank || axis >= rank) decline("axis {} is out of range for rank {}", axis, rank);
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

void generate_contents(Fact& output, const std::function<Element(std::span<const int64_t>)>& element_at) {
  const auto size = output.static_size();
  if (!size || *size < 0 || !tracks_contents(output.type, *size)) return;
  Contents contents;
  contents.reserve(*size);
  std::vector<int64_t> index(output.rank());
  while (std::ssize(contents) < *size) {
    contents.push_back(element_at(index));
    if (std::holds_alternative<sym::Real>(contents.back()) != ir::is_float(output.type))
      decline("types are mixed");
    for (int axis = output.rank() - 1; axis >= 0 && ++index[axis] == (*output.shape)[axis].offset(); --axis)
      index[axis] = 0;
  }
  output.contents = std::move(contents);
}

const Element& element_at(const Fact& fact, std::span<const int64_t> index) {
  if (!fact.contents || std::ssize(index) < fact.rank()) decline("a value is unknown");
  int64_t flat = 0;
  for (size_t axis = 0, at = index.size() - fact.rank(); at < index.size(); ++axis, ++at) {
    const int64_t dim = (*fact.shape)[axis].offset();
    if (dim != 1 && (index[at] < 0 || index[at] >= dim)) decline("an index is out of range");
    flat = flat * dim + (dim == 1 ? 0 : index[at]);
  }
  return (*fact.contents)[flat];
}

}  // namespace trtmend::analysis
