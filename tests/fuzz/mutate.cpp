// Changes a model field by field. Nearly every change of raw bytes is refused by the reader, and reaches
// nothing.

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "fuzz.h"
#include "ir/op.h"

namespace trtmend {
namespace {

class Mutator {
 public:
  explicit Mutator(unsigned seed) : random_(seed) {}

  void change(::onnx::ModelProto& model) {
    if (below(20) == 0 && model.opset_import_size() > 0)
      return any(*model.mutable_opset_import()).set_version(below(27));
    change(*model.mutable_graph());
  }

 private:
  int below(int count) { return static_cast<int>(random_() % count); }

  template <class List>
  typename List::value_type& any(List& list) {
    return *(list.empty() ? list.Add() : list.Mutable(below(list.size())));
  }

  int64_t number() {
    constexpr int64_t kEdges[] = {INT64_MIN, INT64_MIN + 1,    INT32_MIN,        64,       65, 1 << 16,
                                  INT32_MAX, int64_t{1} << 32, int64_t{1} << 62, INT64_MAX};
    return below(3) != 0 ? below(9) - 3 : kEdges[below(std::size(kEdges))];
  }

  template <class Number>
  Number number() {
    constexpr float kEdges[] = {0.5F, 1e-30F, 1e30F, INFINITY, NAN};
    if constexpr (std::is_floating_point_v<Number>) {
      if (below(3) == 0) return kEdges[below(std::size(kEdges))];
    }
    return static_cast<Number>(number());
  }

  template <class Number>
  void change(google::protobuf::RepeatedField<Number>& numbers) {
    if (below(4) == 0 && !numbers.empty()) return numbers.RemoveLast();
    (below(4) == 0 ? *numbers.Add() : any(numbers)) = number<Number>();
  }

  template <class List>
  void drop_or_repeat(List& list) {
    if (list.empty()) return;
    if (below(2) == 0) return list.DeleteSubrange(below(list.size()), 1);
    list.Add(typename List::value_type(any(list)));
  }

  void change(::onnx::TensorProto& tensor) {
    const bool keeps_size = below(3) != 0;
    if (!keeps_size) change(*tensor.mutable_dims());
    if (tensor.dims_size() > 8) return;
    int64_t size = 1;
    for (const int64_t dim : tensor.dims()) size *= std::clamp<int64_t>(dim, 0, 100);
    const auto refill = [&]<class Number>(google::protobuf::RepeatedField<Number>& numbers) {
      numbers.Resize(static_cast<int>(std::min<int64_t>(size, 1000)), 1);
      if (keeps_size && !numbers.empty()) any(numbers) = number<Number>();
    };
    if (tensor.data_type() == ::onnx::TensorProto::FLOAT)
      refill(*tensor.mutable_float_data());
    else if (tensor.data_type() == ::onnx::TensorProto::INT64)
      refill(*tensor.mutable_int64_data());
    else
      refill(*tensor.mutable_int32_data());
  }

  void change(::onnx::ValueInfoProto& port) {
    auto& tensor = *port.mutable_type()->mutable_tensor_type();
    auto& dims = *tensor.mutable_shape()->mutable_dim();
    switch (below(8)) {
      case 0: return tensor.set_elem_type(below(27));
      case 1: return tensor.clear_shape();
      case 2: return any(dims).set_dim_param(below(2) == 0 ? "n" : "other");
      case 3: return dims.Clear();
      case 4:
      case 5: return drop_or_repeat(dims);
      default: return any(dims).set_dim_value(number());
    }
  }

  void change(::onnx::AttributeProto& attribute) {
    if (attribute.has_g()) return change(*attribute.mutable_g());
    if (attribute.has_t()) return change(*attribute.mutable_t());
    if (attribute.has_f()) return attribute.set_f(number<float>());
    if (attribute.has_i()) return attribute.set_i(number());
    if (attribute.has_s() && !attribute.s().empty())
      (*attribute.mutable_s())[below(static_cast<int>(attribute.s().size()))] = "ij.,->"[below(6)];
    drop_or_repeat(*attribute.mutable_strings());
    attribute.floats().empty() ? change(*attribute.mutable_ints()) : change(*attribute.mutable_floats());
  }

  std::string any_name(::onnx::GraphProto& graph) {
    if (below(8) == 0) return "";
    if (below(2) == 0 && graph.initializer_size() > 0) return any(*graph.mutable_initializer()).name();
    if (below(2) == 0 && graph.input_size() > 0) return any(*graph.mutable_input()).name();
    return any(*any(*graph.mutable_node()).mutable_output());
  }

  void change(::onnx::GraphProto& graph) {
    ::onnx::NodeProto& node = any(*graph.mutable_node());
    const auto op = static_cast<ir::Op>(below(ir::kOpCount));
    switch (below(16)) {
      case 0: return node.set_op_type(std::string(name(op))), node.set_domain(std::string(domain(op)));
      case 1: return void(any(*node.mutable_input()) = any_name(graph));
      case 2: return node.add_input(any_name(graph));
      case 3: return drop_or_repeat(*node.mutable_input());
      case 4: return node.add_output(below(2) == 0 ? "" : "extra");
      case 5: return drop_or_repeat(*node.mutable_attribute());
      case 6: return drop_or_repeat(below(2) == 0 ? *graph.mutable_input() : *graph.mutable_output());
      case 7: return void(any(*graph.mutable_output()).set_name(any_name(graph)));
      case 8:
      case 9:
      case 10: return graph.input_size() > 0 ? change(any(*graph.mutable_input())) : void();
      case 11:
      case 12: return graph.initializer_size() > 0 ? change(any(*graph.mutable_initializer())) : void();
      default: return node.attribute_size() > 0 ? change(any(*node.mutable_attribute())) : void();
    }
  }

  std::minstd_rand random_;
};

}  // namespace
}  // namespace trtmend

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t room);

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t room, unsigned seed) {
  onnx::ModelProto model;
  if (trtmend::fuzzed_parser() != "model" || seed % 4 == 0 ||
      !model.ParseFromArray(data, static_cast<int>(size)))
    return LLVMFuzzerMutate(data, size, room);
  trtmend::Mutator(seed).change(model);
  const std::string bytes = model.SerializeAsString();
  return bytes.size() <= room ? bytes.copy(data, room) : size;
}
// NOLINTEND(readability-identifier-naming)
