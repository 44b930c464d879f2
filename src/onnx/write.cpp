#include "onnx/write.h"

#include <algorithm>
#include <set>

#include "onnx/encode.h"
#include "onnx/fields.h"
#include "onnx/library.h"

namespace trtmend::onnx {
namespace {

using wire::Message;

constexpr uint64_t kLargestMessage = (uint64_t{1} << 31) - 1;
/// Before it, each initializer also had to be an input.
constexpr int64_t kFreeInitializersSince = 4;

void copy_to(OutputFile& file, std::string_view piece, const ir::Model& model) {
  const auto source =
      std::ranges::find_if(model.files, [&](const MappedFile& each) { return each.holds(piece); });
  source != model.files.end() ? file.copy(*source, piece) : file.write(piece);
}

const ir::Call* enclosing_call(const ir::Node& node, const ir::Graph& graph) {
  const ir::Node* outer = &node;
  while (outer->graph != &graph && outer->graph->owner != nullptr) outer = outer->graph->owner;
  return outer->call;
}

/// Whether `nodes` starts with the whole, unchanged body of a call, of which nothing else sees more than the
/// outputs.
bool starts_intact_call(std::span<ir::Node* const> nodes) {
  const ir::Call* call = nodes.front()->call;
  if (call == nullptr || call->must_inline || std::ssize(nodes) < call->node_count) return false;
  const auto stays_inside = [&](const ir::Value* value) {
    if (value == nullptr || std::ranges::count(call->site->outputs, value) != 0) return true;
    return !value->is_output && std::ranges::all_of(value->uses, [&](const ir::Use& use) {
      return enclosing_call(*use.node, *value->graph) == call;
    });
  };
  return std::ranges::all_of(nodes.first(call->node_count), [&](const ir::Node* node) {
    bool intact = node->call == call && !node->edited && std::ranges::all_of(node->outputs, stays_inside);
    for (const ir::Graph* body : node->bodies()) {
      ir::walk(*body, [&](const ir::Node& inner) { intact &= !inner.edited; });
    }
    return intact;
  });
}

class Writer {
 public:
  Writer(ir::Model& model, const ir::Graph& main, const fs::path& path, bool spill)
      : model_(model),
        main_(main),
        data_name_(data_path(path).filename().string()),
        spill_(spill),
        opset_changed_(model.opset != model.file_opset) {}

  Message encode_model() {
    namespace f = field::model;
    const Message graph = encode_graph(main_);
    Message message;
    int64_t ir_version = model_.ir_version;
    if (has_own_initializers_) ir_version = std::max<int64_t>(ir_version, kFreeInitializersSince);
    // A repair that reaches the opset of int4 may have used that type.
    constexpr int kInt4Opset = 21;
    constexpr int64_t kInt4Since = 10;
    if (model_.file_opset < kInt4Opset && model_.opset >= kInt4Opset)
      ir_version = std::max(ir_version, kInt4Since);
    message.integer(f::IrVersion, ir_version);
    message.fields(model_.source, f::IrVersion + 1, f::Graph - 1).message(f::Graph, graph);
    encode_opsets(message);
    message.fields(model_.source, f::Opset + 1, f::Training - 1);
    // What follows may hold weights, which a part must not take along.
    if (&main_ != &model_.graph) return message;
    message.fields(model_.source, f::Training, f::Function - 1);
    if (kept_a_call_ || (model_.calls.empty() && !opset_changed_))
      message.fields(model_.source, f::Function, f::Function);
    return std::move(message.fields(model_.source, f::Function + 1));
  }

  void write_data(const fs::path& path) const {
    if (external_.empty()) return;
    OutputFile file(path);
    std::string buffer;
    for (const auto& [tensor, offset] : external_) {
      file.write(std::string(offset - file.size(), '\0'));
      copy_to(file, tensor->bytes(buffer), model_);
    }
    file.close();
  }

 private:
  void encode_opsets(Message& message) const {
    const auto add = [&](std::string_view domain, int version) {
      message.message(field::model::Opset,
                      Message().bytes(field::opset::Domain, domain).integer(field::opset::Version, version));
    };
    std::set<std::string_view> listed;
    for (const wire::Field& entry : wire::Fields(model_.source)) {
      if (entry.number != field::model::Opset) continue;
      const std::string_view domain = wire::find(entry.bytes, field::opset::Domain);
      const bool is_standard = domain.empty() || domain == "ai.onnx";
      listed.insert(is_standard ? "" : domain);
      is_standard&& opset_changed_ ? add(domain, model_.opset) : void(message.bytes(entry.number, entry.bytes));
    }
    if (!listed.contains("") && model_.opset != 0) add("", model_.opset);
    for (const auto& [domain, version] : model_.other_opsets) {
      if (!listed.contains(domain) && domains_.contains(domain)) add(domain, version);
    }
  }

  Message encode_graph(const ir::Graph& graph) {
    namespace f = field::graph;
    Message message;
    for (std::span<ir::Node* const> rest = graph.nodes; !rest.empty();) {
      const ir::Node& node = *rest.front();
      const bool as_call = !opset_changed_ && &main_ == &model_.graph && starts_intact_call(rest);
      as_call ? message.bytes(f::Node, node.call->site->source) : encode_node(node, message);
      kept_a_call_ |= as_call;
      rest = rest.subspan(as_call ? node.call->node_count : 1);
    }
    graph.source.empty() ? message.bytes(f::Name, "graph")
                         : message.fields(graph.source, f::Name, f::Initializer - 1);
    for (const ir::Port& output : graph.outputs) note_use(output.value);
    for (const ir::Value* value : graph.initializers) encode_initializer(*value, message);
    if (&graph == &main_) {
      for (const ir::Value* value : floating_) encode_initializer(*value, message);
    }
    message.fields(graph.source, f::Initializer + 1, f::Input - 1);
    for (const ir::Port& port : graph.inputs) encode_port(f::Input, port, message);
    for (const ir::Port& port : graph.outputs) encode_port(f::Output, port, message);
    for (const ir::Port& port : graph.value_info) encode_port(f::ValueInfo, port, message);
    return std::move(message.fields(graph.source, f::ValueInfo + 1));
  }

  static void encode_port(int number, const ir::Port& port, Message& graph) {
    if (!port.source.empty()) {
      graph.bytes(number, port.source);
    } else if (port.value != nullptr) {
      Message message;
      message.bytes(field::value_info::Name, port.value->name);
      if (port.declared != nullptr && port.declared->type != ir::Type::Unknown) {
        message.message(field::value_info::Type, encode_declaration(*port.declared));
      }
      graph.message(number, message);
    }
  }

  void encode_initializer(const ir::Value& value, Message& graph) {
    has_own_initializers_ |= value.initializer->source.empty() || &main_ != &model_.graph;
    graph.message(field::graph::Initializer,
                  encode_tensor(*value.initializer, value.name, place(*value.initializer)));
  }

  bool goes_outside(const ir::Tensor& tensor) const {
    return tensor.external != nullptr || (spill_ && tensor.payload.size() > Message::kLargestCopy);
  }

  std::optional<ExternalPlace> place(const ir::Tensor& tensor) {
    if (!goes_outside(tensor)) return std::nullopt;
    // Runtimes map large tensors, which must then start on a page.
    const uint64_t alignment = tensor.byte_size() >= 1 << 20 ? 1 << 16 : 16;
    const auto [entry, is_new] = offsets_.try_emplace({tensor.payload.data(), tensor.byte_size()},
                                                      (data_size_ + alignment - 1) / alignment * alignment);
    if (is_new) {
      external_.emplace_back(&tensor, entry->second);
      data_size_ = entry->second + tensor.byte_size();
    }
    return ExternalPlace{data_name_, entry->second};
  }

  bool is_verbatim(const ir::Node& node) const {
    if (node.source.empty() || node.edited || node.call != nullptr || node.graph->source.empty() ||
        opset_changed_)
      return false;
    return std::ranges::none_of(node.attributes, [&](const ir::Attribute& attribute) {
      const auto* tensor = std::get_if<const ir::Tensor*>(&attribute.value);
      return std::holds_alternative<ir::Graph*>(attribute.value) ||
             (tensor != nullptr && goes_outside(**tensor));
    });
  }

  Message& encode_node(const ir::Node& canonical, Message& graph) {
    namespace f = field::node;
    domains_.insert(canonical.domain);
    if (is_verbatim(canonical)) return graph.bytes(field::graph::Node, canonical.source);
    const ir::Node node = spell(model_, canonical);
    Message message;
    for (ir::Value* input : node.inputs) message.bytes(f::Input, input != nullptr ? note_use(input) : "");
    for (const ir::Value* output : node.outputs)
      message.bytes(f::Output, output != nullptr ? output->name : "");
    node.name.empty() ? message.fields(node.source, f::Name, f::Name) : message.bytes(f::Name, node.name);
    message.bytes(f::OpType, node.op_type);
    for (const ir::Attribute& attribute : node.attributes)
      message.message(f::Attribute, encode_any_attribute(attribute));
    message.fields(node.original().source, f::Doc, f::Doc);
    node.domain.empty() ? message.fields(node.source, f::Domain, f::Domain)
                        : message.bytes(f::Domain, node.domain);
    message.fields(node.original().source, f::Metadata);
    constexpr int64_t kMetadataSince = 10;
    if (!node.made_by.empty() && model_.ir_version >= kMetadataSince) {
      message.message(
          f::Metadata,
          Message().bytes(field::entry::Key, "trtmend.rule").bytes(field::entry::Value, node.made_by));
    }
    return graph.message(field::graph::Node, message);
  }

  Message encode_any_attribute(const ir::Attribute& attribute) {
    namespace f = field::attribute;
    Message message;
    message.bytes(f::Name, attribute.name);
    if (const auto* body = std::get_if<ir::Graph*>(&attribute.value)) {
      message.message(f::Graph, encode_graph(**body)).fields(attribute.source, f::Graph + 1, f::Type - 1);
      return std::move(message.integer(f::Type, field::attribute_type::Graph));
    }
    if (const auto* tensor = std::get_if<const ir::Tensor*>(&attribute.value)) {
      message.message(f::Tensor, encode_tensor(**tensor, "", place(**tensor)));
      return std::move(message.integer(f::Type, field::attribute_type::Tensor));
    }
    return encode_attribute(attribute);
  }

  /// Returns its name.
  std::string_view note_use(ir::Value* value) {
    if (value->name.empty())
      value->name = "trtmend_omitted";  // The one empty tensor that old opsets want spelt out.
    if (value->graph == nullptr && floating_names_.insert(value->name).second) floating_.push_back(value);
    return value->name;
  }

  ir::Model& model_;
  const ir::Graph& main_;
  const std::string data_name_;
  const bool spill_;
  const bool opset_changed_;
  bool kept_a_call_ = false;
  bool has_own_initializers_ = false;
  std::set<std::string_view> domains_;
  std::vector<const ir::Value*> floating_;
  std::set<std::string_view> floating_names_;
  std::vector<std::pair<const ir::Tensor*, uint64_t>> external_;
  std::map<std::pair<const char*, int64_t>, uint64_t> offsets_;
  uint64_t data_size_ = 0;
};

}  // namespace

fs::path data_path(const fs::path& model_path) { return model_path.string() + ".data"; }

void write(ir::Model& model, const fs::path& path) { write(model, model.graph, path); }

void write(ir::Model& model, ir::Graph& graph, const fs::path& path) {
  assign_names(model, graph);
  for (const bool spill : {false, true}) {
    Writer writer(model, graph, path, spill);
    const Message message = writer.encode_model();
    if (message.size() > kLargestMessage) continue;
    writer.write_data(data_path(path));
    OutputFile file(path);
    message.for_each_piece([&](std::string_view piece) { copy_to(file, piece, model); });
    file.close();
    return;
  }
  fail("the graph takes more than protobuf's 2 GB even without its weights");
}

}  // namespace trtmend::onnx
