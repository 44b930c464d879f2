#include "onnx/tensor_reader.h"

#include <algorithm>

#include "onnx/fields.h"
#include "onnx/wire.h"
#include "support/text.h"

namespace trtmend::onnx {
namespace {

using Encoding = ir::Tensor::Encoding;

void check_size(const ir::Tensor& tensor, std::string_view name) {
  constexpr int64_t kMostElements = int64_t{1} << 48;
  int64_t size = 1;
  for (const int64_t dim : tensor.dims) {
    if (dim < 0 || __builtin_mul_overflow(size, std::max<int64_t>(dim, 1), &size) || size > kMostElements) {
      fail("the tensor {} has an impossible shape", code(name));
    }
  }
}

void check_payload(ir::Tensor& tensor, std::string_view name) {
  if (tensor.encoding == Encoding::Strings) return;
  const int64_t least =
      tensor.encoding == Encoding::Raw ? tensor.byte_size() : std::min(tensor.size(), tensor.byte_size());
  if (std::ssize(tensor.payload) < least)
    fail("the tensor {} holds fewer values than its shape says", code(name));
  if (tensor.encoding == Encoding::Raw) tensor.payload = tensor.payload.substr(0, least);
}

std::vector<ir::DeclaredDim> read_shape(std::string_view message) {
  std::vector<ir::DeclaredDim> shape;
  for (const wire::Field& dim : wire::Fields(message)) {
    if (dim.number != field::shape::Dim) continue;
    ir::DeclaredDim& declared = shape.emplace_back();
    for (const wire::Field& f : wire::Fields(dim.bytes)) {
      if (f.number == field::dim::Size && f.integer >= 0) declared.size = f.integer;
      if (f.number == field::dim::Name) declared.name = f.bytes;
    }
  }
  return shape;
}

ir::Declaration read_declaration(std::string_view message, int depth) {
  ir::Declaration declared;
  for (const wire::Field& f : wire::Fields(message)) {
    if (f.number == field::type::Tensor) {
      for (const wire::Field& detail : wire::Fields(f.bytes)) {
        if (detail.number == field::type_detail::Element) declared.type = ir::to_type(detail.integer);
        if (detail.number == field::type_detail::Shape) declared.shape = read_shape(detail.bytes);
      }
    } else if ((f.number == field::type::Sequence || f.number == field::type::Optional) && depth == 0) {
      declared = read_declaration(wire::find(f.bytes, field::type_detail::Element), depth + 1);
      if (declared.container != ir::Container::Tensor) return {ir::Container::Other};
      declared.container =
          f.number == field::type::Sequence ? ir::Container::Sequence : ir::Container::Optional;
    } else if (f.number != field::type::Denotation) {
      return {ir::Container::Other};
    }
  }
  return declared;
}

}  // namespace

ir::Declaration read_declaration(std::string_view message) { return read_declaration(message, 0); }

TensorReader::Named TensorReader::read(std::string_view message) {
  namespace f = field::tensor;
  ir::Tensor tensor{.source = message};
  std::string_view name;
  std::string joined;  // Elements that were not packed into one field.
  bool is_external = false;
  for (const wire::Field& each : wire::Fields(message)) {
    switch (each.number) {
      case f::Dims: each.append_to(tensor.dims); break;
      case f::Type: tensor.type = ir::to_type(each.integer); break;
      case f::Name: name = each.bytes; break;
      case f::Location: is_external = each.integer == 1; break;
      case f::Raw: tensor.payload = each.bytes; break;
      case f::Int32s:
      case f::Int64s:
      case f::UInt64s: tensor.encoding = Encoding::Varints; [[fallthrough]];
      case f::Floats:
      case f::Doubles:
        if (tensor.payload.empty()) {
          tensor.payload = each.bytes;
        } else {
          joined += each.bytes;
        }
        break;
      default: break;
    }
  }
  if (!joined.empty()) tensor.payload = model_.keep(std::string(tensor.payload) + joined);
  if (tensor.type == ir::Type::String) tensor.encoding = Encoding::Strings;
  check_size(tensor, name);
  if (is_external) attach_external_data(tensor, name);
  check_payload(tensor, name);

  // The system maps the neighbours of each page that is touched, so even stepping over weights would add up.
  constexpr uint64_t kReleaseEvery = uint64_t{16} << 20;
  stepped_over_ += std::min<uint64_t>(message.size(), uint64_t{2} << 20);
  if (stepped_over_ > kReleaseEvery && !model_.files.empty()) {
    model_.files.front().release_pages();
    stepped_over_ = 0;
  }
  return {name, &model_.keep(std::move(tensor))};
}

void TensorReader::attach_external_data(ir::Tensor& tensor, std::string_view name) {
  std::string_view location;
  std::optional<int64_t> offset = 0;
  for (const wire::Field& entry : wire::Fields(tensor.source)) {
    if (entry.number != field::tensor::ExternalData) continue;
    const std::string_view key = wire::find(entry.bytes, field::entry::Key);
    if (key == "location") location = wire::find(entry.bytes, field::entry::Value);
    if (key == "offset") offset = parse_integer(wire::find(entry.bytes, field::entry::Value));
  }
  if (location.empty() || !offset || *offset < 0)
    fail("the tensor {} does not say where its data is", code(name));
  tensor.external = &data_file(location);
  const std::string_view data = tensor.external->bytes();
  if (tensor.byte_size() > std::ssize(data) - *offset) {
    fail("its external data file {} is cut off: {} lies past the end", code(location), code(name));
  }
  tensor.encoding = Encoding::Raw;
  tensor.payload = data.substr(*offset, tensor.byte_size());
}

const MappedFile& TensorReader::data_file(std::string_view location) {
  const MappedFile*& file = files_[location];
  if (file != nullptr) return *file;
  const auto leaves = [](const fs::path& path, const fs::path& folder) {
    const fs::path relative = path.lexically_relative(folder);
    return relative.empty() || *relative.begin() == "..";
  };
  const fs::path folder = fs::absolute(model_.path).parent_path().lexically_normal();
  const fs::path path = (folder / location).lexically_normal();
  if (leaves(path, folder)) fail("its external data file {} lies outside the model's folder", code(location));
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  if (error) fail("its external data file {} is missing; put it beside the model", code(location));
  // A download cache keeps links to both files, so the folder that the model really lies in counts too.
  if (leaves(real, fs::canonical(folder)) &&
      leaves(real, fs::weakly_canonical(fs::absolute(model_.path)).parent_path())) {
    fail("its external data file {} is a link that leads outside the model's folder", code(location));
  }
  file = &model_.files.emplace_back(path);
  if (file->bytes().starts_with("version https://git-lfs")) {
    fail("its external data file {} is a Git LFS pointer; fetch it with `git lfs pull`", code(location));
  }
  return *file;
}

}  // namespace trtmend::onnx
