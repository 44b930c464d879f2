#include "onnx/spelling.h"

#include <algorithm>

#include "support/error.h"

namespace trtmend::onnx {
namespace {

using ir::Op;
using ir::Type;

enum class Form { Ints, Int, IntAsList, Float, Floats };

/// An attribute that became an input.
struct Moved {
  Op op;
  int since;
  std::string_view attribute;
  int input;
  Form form;
};

constexpr Moved kMoved[] = {
    {Op::Squeeze, 13, "axes", 1, Form::Ints},
    {Op::Unsqueeze, 13, "axes", 1, Form::Ints},
    {Op::Split, 13, "split", 1, Form::Ints},
    {Op::ReduceSum, 13, "axes", 1, Form::Ints},
    {Op::ReduceL1, 18, "axes", 1, Form::Ints},
    {Op::ReduceL2, 18, "axes", 1, Form::Ints},
    {Op::ReduceLogSum, 18, "axes", 1, Form::Ints},
    {Op::ReduceLogSumExp, 18, "axes", 1, Form::Ints},
    {Op::ReduceMax, 18, "axes", 1, Form::Ints},
    {Op::ReduceMean, 18, "axes", 1, Form::Ints},
    {Op::ReduceMin, 18, "axes", 1, Form::Ints},
    {Op::ReduceProd, 18, "axes", 1, Form::Ints},
    {Op::ReduceSumSquare, 18, "axes", 1, Form::Ints},
    {Op::Slice, 10, "starts", 1, Form::Ints},
    {Op::Slice, 10, "ends", 2, Form::Ints},
    {Op::Slice, 10, "axes", 3, Form::Ints},
    {Op::TopK, 10, "k", 1, Form::IntAsList},
    {Op::Pad, 11, "pads", 1, Form::Ints},
    {Op::Pad, 11, "value", 2, Form::Float},
    {Op::Clip, 11, "min", 1, Form::Float},
    {Op::Clip, 11, "max", 2, Form::Float},
    {Op::Upsample, 9, "scales", 1, Form::Floats},
    {Op::Dropout, 12, "ratio", 1, Form::Float},
    {Op::DFT, 20, "axis", 2, Form::Int},
    {Op::Reshape, 5, "shape", 1, Form::Ints},
};

constexpr std::pair<std::string_view, std::string_view> kGridSampleModes[] = {{"bilinear", "linear"},
                                                                              {"bicubic", "cubic"}};

bool is_softmax_like(Op op) { return op == Op::Softmax || op == Op::LogSoftmax || op == Op::Hardmax; }

/// Null for a kind that has no tensor form here.
const ir::Tensor* as_tensor(ir::Model& model, const ir::Attribute::Payload& value, bool as_list) {
  const auto make = [&](Type type, const auto& values, bool is_list) {
    std::vector<int64_t> dims(is_list ? 1 : 0, std::ssize(values));
    return &model.new_tensor(type, std::move(dims), ir::encode(type, values));
  };
  if (const auto* one = std::get_if<int64_t>(&value)) return make(Type::Int64, std::vector{*one}, as_list);
  if (const auto* one = std::get_if<float>(&value))
    return make(Type::Float, std::vector<double>{*one}, as_list);
  if (const auto* list = std::get_if<std::vector<int64_t>>(&value)) return make(Type::Int64, *list, true);
  if (const auto* list = std::get_if<std::vector<float>>(&value)) {
    return make(Type::Float, std::vector<double>(list->begin(), list->end()), true);
  }
  return nullptr;
}

ir::Attribute::Payload as_attribute(const ir::Tensor& tensor, Form form) {
  if (form == Form::Ints) return tensor.ints();
  const std::vector<double> values = tensor.doubles();
  if (form == Form::Floats) return std::vector<float>(values.begin(), values.end());
  if (values.size() != 1) decline("a scalar is needed");
  if (form == Form::Float) return static_cast<float>(values[0]);
  return tensor.ints()[0];
}

void respell_resize(ir::Model& model, ir::Node& node, int opset) {
  if (opset == 10) {
    const bool is_plain =
        node.input(3) == nullptr && node.text("coordinate_transformation_mode", "") == "asymmetric" &&
        (node.text("mode", "nearest") != "nearest" || node.text("nearest_mode", "") == "floor");
    if (!is_plain) decline("it needs opset 11");
    node.inputs = {node.input(0), node.input(2)};
    node.erase("coordinate_transformation_mode");
    node.erase("nearest_mode");
  } else if (opset < 13) {
    for (const int required : {1, 2}) {
      if (node.input(required) == nullptr)
        node.set_input(required, &model.new_constant(model.new_tensor(Type::Float, {0}, "")));
    }
  }
}

void respell_softmax(ir::Node& node, int opset, int rank) {
  const int64_t axis = node.integer("axis", -1);
  const bool is_last = axis == -1 || axis == rank - 1;
  if (node.has(mark::kFlattens) != (opset < 13) && !is_last) decline("its meaning changed in opset 13");
  node.set("axis", axis);
  node.erase(mark::kFlattens);
}

}  // namespace

void make_canonical(ir::Model& model, ir::Node& node, int opset) {
  if (node.op == Op::DFT && opset < 20 && !node.has("axis")) node.set("axis", int64_t{1});
  for (const Moved& moved : kMoved) {
    if (moved.op != node.op || opset >= moved.since || !node.has(moved.attribute)) continue;
    if (const ir::Tensor* tensor =
            as_tensor(model, node.find(moved.attribute)->value, moved.form == Form::IntAsList)) {
      node.set_input(moved.input, &model.new_constant(*tensor));
      node.erase(moved.attribute);
    }
  }
  if (node.op == Op::Constant && node.attributes.size() == 1) {
    if (const ir::Tensor* tensor = as_tensor(model, node.attributes[0].value, false))
      node.attributes = {{"value", tensor}};
  } else if (node.op == Op::Resize && opset < 11) {
    node.inputs = {node.input(0), nullptr, node.input(1)};
    node.set("coordinate_transformation_mode", "asymmetric");
    node.set("nearest_mode", "floor");
  } else if (is_softmax_like(node.op) && opset < 13) {
    node.set("axis", node.integer("axis", 1));
    node.set(mark::kFlattens, int64_t{1});
  } else if (node.op == Op::GroupNormalization && opset < 21) {
    node.set(mark::kPerGroup, int64_t{1});
  } else if (node.op == Op::RoiAlign && opset < 16) {
    node.set("coordinate_transformation_mode", "output_half_pixel");
  } else if (node.op == Op::Split) {
    node.erase("num_outputs");
  } else if (node.op == Op::BatchNormalization && node.integer("spatial", 0) == 1) {
    node.erase("spatial");
  } else if (node.op == Op::GridSample) {
    for (const auto& [old_name, new_name] : kGridSampleModes) {
      if (node.text("mode", "") == old_name) node.set("mode", new_name);
    }
  }
}

ir::Node respell(ir::Model& model, const ir::Node& canonical, int opset, int rank) {
  ir::Node node = canonical;
  if (node.op == Op::DFT && opset < 20 && node.input(2) == nullptr) node.set("axis", int64_t{-2});
  for (const Moved& moved : kMoved) {
    if (moved.op != node.op || opset >= moved.since || node.input(moved.input) == nullptr) continue;
    const ir::Tensor* tensor = node.input(moved.input)->constant();
    if (tensor == nullptr) decline("`{}` must be a constant before opset {}", moved.attribute, moved.since);
    if (tensor->size() > 0) node.set(moved.attribute, as_attribute(*tensor, moved.form));
    node.set_input(moved.input, nullptr);
  }
  if (ir::is_reduction(node.op) && canonical.input(1) != nullptr && node.has("axes"))
    node.erase("noop_with_empty_axes");
  if (node.op == Op::Resize) {
    respell_resize(model, node, opset);
  } else if (is_softmax_like(node.op)) {
    respell_softmax(node, opset, rank);
  } else if (node.op == Op::GroupNormalization) {
    if (node.has(mark::kPerGroup) != (opset < 21)) decline("its meaning changed in opset 21");
    node.erase(mark::kPerGroup);
  } else if (node.op == Op::RoiAlign && opset < 16) {
    if (node.text("coordinate_transformation_mode", "") != "output_half_pixel") decline("it needs opset 16");
    node.erase("coordinate_transformation_mode");
  } else if (node.op == Op::Split && opset >= 18 && node.input(1) == nullptr) {
    node.set("num_outputs", std::ssize(node.outputs));
  } else if (node.op == Op::GridSample && opset < 20) {
    for (const auto& [old_name, new_name] : kGridSampleModes) {
      if (node.text("mode", "") == new_name) node.set("mode", old_name);
    }
  }
  return node;
}

}  // namespace trtmend::onnx
