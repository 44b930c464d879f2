#include "onnx/encode.h"

#include "onnx/fields.h"

namespace trtmend::onnx {

using wire::Message;

Message encode_tensor(const ir::Tensor& tensor, std::string_view name, std::optional<ExternalPlace> place) {
  namespace f = field::tensor;
  Message message;
  const bool from_source = !tensor.source.empty() && tensor.external == nullptr && !place;
  if (from_source) {
    message.fields(tensor.source, 1, f::Name - 1);
  } else {
    for (const int64_t dim : tensor.dims) message.integer(f::Dims, dim);
    message.integer(f::Type, static_cast<int64_t>(tensor.type));
  }
  name.empty() ? message.fields(tensor.source, f::Name, f::Name) : message.bytes(f::Name, name);
  if (from_source) return std::move(message.fields(tensor.source, f::Name + 1));
  if (!place) message.bytes(f::Raw, tensor.payload);
  message.fields(tensor.source, f::Doc, f::Doc);
  if (place) {
    const auto entry = [&](std::string_view key, std::string_view value) {
      message.message(f::ExternalData,
                      Message().bytes(field::entry::Key, key).bytes(field::entry::Value, value));
    };
    entry("location", place->location);
    entry("offset", std::to_string(place->offset));
    entry("length", std::to_string(tensor.byte_size()));
    message.integer(f::Location, 1);
  }
  return std::move(message.fields(tensor.source, f::Metadata));
}

Message encode_declaration(const ir::Declaration& declared) {
  Message detail;
  detail.integer(field::type_detail::Element, static_cast<int64_t>(declared.type));
  if (declared.shape) {
    Message shape;
    for (const ir::DeclaredDim& each : *declared.shape) {
      Message dim;
      if (each.size) dim.integer(field::dim::Size, *each.size);
      if (!each.size && !each.name.empty()) dim.bytes(field::dim::Name, each.name);
      shape.message(field::shape::Dim, dim);
    }
    detail.message(field::type_detail::Shape, shape);
  }
  Message tensor;
  tensor.message(field::type::Tensor, detail);
  if (declared.container == ir::Container::Tensor) return tensor;
  const int container =
      declared.container == ir::Container::Sequence ? field::type::Sequence : field::type::Optional;
  return std::move(Message().message(container, Message().message(field::type_detail::Element, tensor)));
}

Message encode_attribute(const ir::Attribute& attribute) {
  namespace f = field::attribute;
  namespace type = field::attribute_type;
  Message message;
  message.bytes(f::Name, attribute.name);
  const auto& value = attribute.value;
  if (const auto* integer = std::get_if<int64_t>(&value)) {
    message.integer(f::Int, *integer).integer(f::Type, type::Int);
  } else if (const auto* real = std::get_if<float>(&value)) {
    message.real(f::Float, *real).integer(f::Type, type::Float);
  } else if (const auto* text = std::get_if<std::string_view>(&value)) {
    message.bytes(f::String, *text).integer(f::Type, type::String);
  } else if (const auto* tensor = std::get_if<const ir::Tensor*>(&value)) {
    message.message(f::Tensor, encode_tensor(**tensor, "")).integer(f::Type, type::Tensor);
  } else if (const auto* integers = std::get_if<std::vector<int64_t>>(&value)) {
    for (const int64_t each : *integers) message.integer(f::Ints, each);
    message.integer(f::Type, type::Ints);
  } else if (const auto* reals = std::get_if<std::vector<float>>(&value)) {
    for (const float each : *reals) message.real(f::Floats, each);
    message.integer(f::Type, type::Floats);
  } else if (const auto* texts = std::get_if<std::vector<std::string_view>>(&value)) {
    for (const std::string_view each : *texts) message.bytes(f::Strings, each);
    message.integer(f::Type, type::Strings);
  } else {
    message.fields(attribute.source, f::Name + 1);
  }
  return message;
}

}  // namespace trtmend::onnx
