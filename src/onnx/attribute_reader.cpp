#include "onnx/attribute_reader.h"

#include "onnx/fields.h"
#include "onnx/wire.h"

namespace trtmend::onnx {

ReadAttribute read_attribute(std::string_view message, TensorReader& tensors) {
  namespace f = field::attribute;
  namespace type = field::attribute_type;
  ir::Attribute attribute{.source = message};
  std::vector<int64_t> ints;
  std::vector<float> floats;
  std::vector<std::string_view> strings;
  std::string_view reference;
  std::string_view single;
  int64_t kind = 0;
  for (const wire::Field& each : wire::Fields(message)) {
    if (each.number == f::Name) attribute.name = each.bytes;
    if (each.number == f::Int) attribute.value = each.integer;
    if (each.number == f::Ints) each.append_to(ints);
    if (each.number == f::Float || each.number == f::Floats) each.append_to(floats);
    if (each.number == f::Strings) strings.push_back(each.bytes);
    if (each.number == f::String || each.number == f::Tensor || each.number == f::Graph) single = each.bytes;
    if (each.number == f::Reference) reference = each.bytes;
    if (each.number == f::Type) kind = each.integer;
    // Old files have no Type. The kinds are numbered like their fields, less one.
    if (kind == 0 && each.number >= f::Float && each.number <= f::Strings) kind = each.number - 1;
  }
  if (!reference.empty()) return {.attribute = {attribute.name}, .reference = reference};
  switch (kind) {
    case type::Int: attribute.value = attribute.value.index() == 0 ? int64_t{0} : attribute.value; break;
    case type::Float: attribute.value = floats.empty() ? 0.0F : floats.back(); break;
    case type::String: attribute.value = single; break;
    case type::Ints: attribute.value = std::move(ints); break;
    case type::Floats: attribute.value = std::move(floats); break;
    case type::Strings: attribute.value = std::move(strings); break;
    case type::Tensor: attribute.value = tensors.read(single).tensor; break;
    case type::Graph: return {std::move(attribute), single};
    default: attribute.value = {};
  }
  return {std::move(attribute)};
}

}  // namespace trtmend::onnx
