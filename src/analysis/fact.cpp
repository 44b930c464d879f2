#include "analysis/fact.h"

#include <fmt/ranges.h>

#include "sym/checked.h"

namespace trtmend::analysis {

std::optional<std::vector<int64_t>> constants(std::span<const Expr> list) {
  std::vector<int64_t> values;
  values.reserve(list.size());
  for (const Expr e : list) {
    if (!e.is_constant()) return std::nullopt;
    values.push_back(e.offset());
  }
  return values;
}

std::optional<std::vector<int64_t>> Fact::static_shape() const {
  return shape ? constants(*shape) : std::nullopt;
}

std::optional<int64_t> Fact::static_size() const {
  if (!shape || container != ir::Container::Tensor) return std::nullopt;
  int64_t size = 1;
  for (const Expr dim : *shape) {
    if (!dim.is_constant() || __builtin_mul_overflow(size, dim.offset(), &size)) return std::nullopt;
  }
  return size;
}

std::optional<std::vector<Expr>> Fact::exprs() const {
  if (!contents || ir::is_float(type)) return std::nullopt;
  std::vector<Expr> list;
  list.reserve(contents->size());
  for (const Element& element : *contents) list.push_back(std::get<Expr>(element));
  return list;
}

std::optional<std::vector<int64_t>> Fact::ints() const {
  const auto list = exprs();
  return list ? constants(*list) : std::nullopt;
}

std::optional<std::vector<double>> Fact::reals() const {
  if (!contents) return std::nullopt;
  std::vector<double> values;
  for (const Element& element : *contents) {
    if (tags_of(element) != 0) return std::nullopt;
    const auto* real = std::get_if<sym::Real>(&element);
    values.push_back(real != nullptr ? real->constant : static_cast<double>(std::get<Expr>(element).offset()));
  }
  return values;
}

std::optional<int64_t> Fact::scalar() const {
  if (!contents || contents->size() != 1 || ir::is_float(type)) return std::nullopt;
  return std::get<Expr>(contents->front()).constant();
}

unsigned Fact::shape_tags() const {
  unsigned tags = 0;
  if (shape) {
    for (const Expr dim : *shape) tags |= dim.tags();
  }
  return tags;
}

unsigned Fact::content_tags() const {
  unsigned tags = 0;
  if (contents) {
    for (const Element& element : *contents) tags |= tags_of(element);
  }
  return tags;
}

ir::Declaration Fact::declaration() const {
  ir::Declaration declared{container, type};
  if (!shape) return declared;
  declared.shape.emplace();
  for (const Expr dim : *shape) declared.shape->push_back({dim == kVaries ? std::nullopt : dim.constant()});
  return declared;
}

bool tracks_contents(ir::Type type, int64_t size) {
  if (type == ir::Type::Float || type == ir::Type::Double) return size <= kMostReals;
  // A uint64 may not fit in an Expr.
  return (type == ir::Type::Bool || (ir::is_integer(type) && type != ir::Type::UInt64)) &&
         size <= kMostIntegers;
}

Fact fact_of(const ir::Tensor& tensor) {
  Fact fact{
      .type = tensor.type, .level = Level::Weights, .shape = Shape(tensor.dims.begin(), tensor.dims.end())};
  if (!tracks_contents(tensor.type, tensor.size())) return fact;
  Contents& contents = fact.contents.emplace();
  contents.reserve(tensor.size());
  if (ir::is_float(tensor.type)) {
    for (const double value : tensor.doubles()) contents.emplace_back(sym::Real{value});
  } else {
    for (const int64_t value : tensor.ints()) contents.emplace_back(Expr(value));
  }
  return fact;
}

unsigned tags_of(const Element& element) {
  const auto* real = std::get_if<sym::Real>(&element);
  if (real == nullptr) return std::get<Expr>(element).tags();
  return real->is_constant() ? 0 : real->node->summary.tags;
}

std::string to_string(const Fact& fact) {
  const std::string tensor =
      fmt::format("{}{}", ir::name(fact.type), fact.shape ? sym::to_string(*fact.shape) : "[...]");
  return fact.container == ir::Container::Sequence ? fmt::format("seq({})", tensor) : tensor;
}

std::string to_string(const Contents& contents) {
  std::vector<std::string> texts;
  for (const Element& element : contents)
    texts.push_back(std::visit([](auto each) { return sym::to_string(each); }, element));
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

}  // namespace trtmend::analysis
