#include "onnx/library.h"

#include <onnx/defs/parser.h>
#include <onnx/defs/schema.h>
#include <onnx/shape_inference/implementation.h>

#include "onnx/encode.h"
#include "onnx/schemas.h"
#include "onnx/spelling.h"
#include "onnx/tensor_reader.h"
#include "support/text.h"

namespace trtmend::onnx {
namespace {

using ::onnx::OpSchema;

template <class Proto>
Proto to_proto(const wire::Message& message) {
  Proto proto;
  proto.ParseFromString(message.to_string());
  return proto;
}

const OpSchema* schema_of(const ir::Node& node, int version) {
  return find_schema(node.op_type, node.domain, version);
}

int version_for(const ir::Model& model, const ir::Node& node, int opset) {
  if (node.domain.empty()) return opset;
  const auto found = model.other_opsets.find(node.domain);
  return found != model.other_opsets.end() ? found->second : 1;
}

bool is_default(const ir::Attribute& attribute, const OpSchema* newest) {
  // Before quantization had an `axis`, it had one scale for the whole tensor.
  if (newest == nullptr || (attribute.name == "axis" && newest->Name().ends_with("uantizeLinear")))
    return false;
  const auto known = newest->attributes().find(std::string(attribute.name));
  if (known == newest->attributes().end()) return false;
  if (const auto* list = std::get_if<std::vector<int64_t>>(&attribute.value);
      list != nullptr && attribute.name == "dilations") {
    return std::ranges::count(*list, 1) == std::ssize(*list);
  }
  return known->second.default_value.SerializeAsString() == encode_attribute(attribute).to_string();
}

ir::Node spell_in(ir::Model& model, const ir::Node& canonical, int opset, int rank) {
  ir::Node node = respell(model, canonical, opset, rank);
  const bool is_as_read = opset == model.file_opset && !canonical.source.empty() && canonical.made_by.empty();
  if (!node.domain.empty() || node.op == ir::Op::Other || node.attributes.empty() || is_as_read) return node;
  if (const OpSchema* schema = schema_of(node, opset)) {
    std::erase_if(node.attributes, [&](const ir::Attribute& attribute) {
      return !schema->attributes().contains(std::string(attribute.name)) &&
             is_default(attribute, schema_of(node, newest_opset()));
    });
  }
  return node;
}

/// Inputs are named by their place.
::onnx::NodeProto to_proto(const ir::Node& node) {
  ::onnx::NodeProto proto;
  proto.set_op_type(std::string(node.op_type));
  proto.set_domain(std::string(node.domain));
  for (size_t i = 0; i < node.inputs.size(); ++i)
    proto.add_input(node.inputs[i] != nullptr ? fmt::format("in{}", i) : "");
  for (size_t i = 0; i < node.outputs.size(); ++i)
    proto.add_output(node.outputs[i] != nullptr ? fmt::format("out{}", i) : "");
  for (const ir::Attribute& attribute : node.attributes) {
    if (std::holds_alternative<ir::Graph*>(attribute.value)) continue;
    *proto.add_attribute() = to_proto<::onnx::AttributeProto>(encode_attribute(attribute));
  }
  return proto;
}

/// The types of a respelt node's inputs, from those of the canonical one.
std::vector<::onnx::TypeProto> input_types(const ir::Node& spelt, const ir::Node& canonical,
                                           std::span<const ir::Declaration> inputs) {
  std::vector<::onnx::TypeProto> types(spelt.inputs.size());
  for (size_t i = 0; i < types.size(); ++i) {
    const size_t index = std::ranges::find(canonical.inputs, spelt.inputs[i]) - canonical.inputs.begin();
    if (spelt.inputs[i] == nullptr || index >= inputs.size() || inputs[index].type == ir::Type::Unknown)
      continue;
    types[i] = to_proto<::onnx::TypeProto>(encode_declaration(inputs[index]));
  }
  return types;
}

int first_rank(std::span<const ir::Declaration> inputs) {
  return !inputs.empty() && inputs[0].shape ? static_cast<int>(inputs[0].shape->size()) : -1;
}

/// Values of attributes that are newer than the attribute, which no schema lists.
int opset_needed_by_values(const ir::Node& node) {
  const std::string_view reduction = node.text("reduction", "");
  const bool is_scatter = node.op == ir::Op::ScatterND || node.op == ir::Op::ScatterElements;
  if (is_scatter && (reduction == "max" || reduction == "min")) return 18;
  if (node.op == ir::Op::Pad && node.text("mode", "") == "wrap") return 19;
  if (node.op == ir::Op::Resize && node.text("coordinate_transformation_mode", "") == "half_pixel_symmetric")
    return 19;
  return 1;
}

void check_types(const OpSchema& schema, std::span<const ::onnx::TypeProto> types) {
  std::map<std::string, ::onnx::DataType> bound;
  for (size_t i = 0; i < types.size(); ++i) {
    if (types[i].value_case() == ::onnx::TypeProto::VALUE_NOT_SET) continue;
    const auto& parameter = schema.inputs()[std::min(i, schema.inputs().size() - 1)];
    const ::onnx::DataType type = ::onnx::Utils::DataTypeUtils::ToType(types[i]);
    if (!parameter.GetTypes().contains(type)) decline("`{}` cannot be {}", parameter.GetName(), *type);
    if (parameter.GetIsHomogeneous() && bound.try_emplace(parameter.GetTypeStr(), type).first->second != type) {
      decline("`{}` is {}, unlike the other inputs", parameter.GetName(), *type);
    }
  }
}

}  // namespace

std::string parse_text(const std::string& text) {
  ::onnx::ModelProto model;
  const std::string_view content = text.starts_with("\xef\xbb\xbf") ? std::string_view(text).substr(3) : text;
  try {
    const auto status = ::onnx::OnnxParser::Parse(model, std::string(content).c_str());
    if (!status.IsOK()) fail("{}", printable(trim(status.ErrorMessage())));
  } catch (const std::logic_error& error) {  // It lets std::stoll's errors through.
    fail("a number in it cannot be read ({})", error.what());
  }
  return model.SerializeAsString();
}

int newest_opset() { return ::onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map().at("").second; }

ir::Node spell(ir::Model& model, const ir::Node& node) {
  // `why_invalid` had the rank, and accepted a Softmax across opset 13 only on the last axis.
  return spell_in(model, node, model.opset, static_cast<int>(node.integer("axis", -2)) + 1);
}

std::optional<std::string> why_invalid(ir::Model& model, const ir::Node& node,
                                       std::span<const ir::Declaration> inputs, int opset) {
  if (!node.domain.empty() || node.op == ir::Op::Other || schema_of(node, newest_opset()) == nullptr)
    return std::nullopt;
  const OpSchema* schema = schema_of(node, opset);
  // GroupNormalization 18 is deprecated only in favour of its later self.
  if (schema == nullptr || (schema->Deprecated() && node.op != ir::Op::GroupNormalization))
    return "this opset does not have it";
  if (!node.bodies().empty() || node.op == ir::Op::Constant) return std::nullopt;
  try {
    if (opset_needed_by_values(node) > opset) decline("it needs opset {}", opset_needed_by_values(node));
    const ir::Node spelt = spell_in(model, node, opset, first_rank(inputs));
    if (!schema->Deprecated()) schema->Verify(to_proto(spelt));
    check_types(*schema, input_types(spelt, node, inputs));
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return std::nullopt;
}

std::string input_name(ir::Op op, int index) {
  const OpSchema* schema = find_schema(ir::name(op), ir::domain(op), newest_opset());
  return schema != nullptr && index < std::ssize(schema->inputs()) ? schema->inputs()[index].GetName()
                                                                   : fmt::format("input {}", index);
}

std::vector<ir::Declaration> infer_outputs(ir::Model& model, const ir::Node& node,
                                           std::span<const ir::Declaration> inputs) {
  constexpr int64_t kLargestShown = 64;
  // The canonical form is the newest.
  const OpSchema* schema = schema_of(node, version_for(model, node, newest_opset()));
  if (schema == nullptr || !schema->has_type_and_shape_inference_function() || !node.bodies().empty())
    return {};
  ::onnx::NodeProto proto = to_proto(node);
  std::vector<::onnx::TypeProto> types = input_types(node, node, inputs);
  std::deque<::onnx::TensorProto> tensors;
  std::unordered_map<std::string, ::onnx::TypeProto*> types_by_name;
  std::unordered_map<std::string, const ::onnx::TensorProto*> tensors_by_name;
  for (int i = 0; i < std::ssize(types); ++i) {
    if (node.inputs[i] == nullptr) continue;
    if (types[i].value_case() == ::onnx::TypeProto::VALUE_NOT_SET) return {};
    types_by_name[proto.input(i)] = &types[i];
    if (const ir::Tensor* tensor = node.inputs[i]->constant();
        tensor != nullptr && tensor->size() <= kLargestShown) {
      tensors_by_name[proto.input(i)] =
          &tensors.emplace_back(to_proto<::onnx::TensorProto>(encode_tensor(*tensor, "")));
    }
  }
  std::vector<ir::Declaration> outputs;
  try {
    schema->Verify(proto);
    const ::onnx::ShapeInferenceOptions options;
    ::onnx::shape_inference::InferenceContextImpl context(proto, types_by_name, tensors_by_name, {}, options);
    schema->GetTypeAndShapeInferenceFunction()(context);
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      outputs.push_back(read_declaration(model.keep(context.getOutputType(i)->SerializeAsString())));
    }
  } catch (const std::exception&) {
    return {};
  }
  return outputs;
}

std::optional<std::string> function_body(ir::Model& model, const ir::Node& node,
                                         std::span<const ir::Declaration> inputs) {
  const OpSchema* schema = schema_of(node, version_for(model, node, model.opset));
  if (schema == nullptr) schema = schema_of(node, newest_opset());
  if (schema == nullptr || !node.bodies().empty()) return std::nullopt;
  ::onnx::FunctionProto function;
  try {
    if (schema->HasFunction()) {
      function = *schema->GetFunction(schema->function_opset_versions().front());
    } else if (schema->HasContextDependentFunction()) {
      const ir::Node spelt = respell(model, node, schema->since_version(), first_rank(inputs));
      const ::onnx::NodeProto proto = to_proto(spelt);
      const ::onnx::FunctionBodyBuildContextImpl context(proto, input_types(spelt, node, inputs));
      const int version = schema->context_dependent_function_opset_versions().front();
      if (!schema->BuildContextDependentFunction(context, function, version)) return std::nullopt;
    } else {
      return std::nullopt;
    }
  } catch (const std::exception&) {
    return std::nullopt;
  }
  // A body refers to the op's attributes, but their defaults are only in the schema.
  for (const auto& [name, attribute] : schema->attributes()) {
    if (attribute.default_value.has_name()) *function.add_attribute_proto() = attribute.default_value;
  }
  return function.SerializeAsString();
}

}  // namespace trtmend::onnx
