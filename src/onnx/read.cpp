// From a path or bytes to a model, and what to tell the user when that is not what they gave.

#include "onnx/read.h"

#include "onnx/graph_reader.h"
#include "onnx/library.h"
#include "onnx/wire.h"
#include "support/text.h"

namespace trtmend::onnx {
namespace {

/// Files that people take for models, by their first bytes.
void refuse_lookalikes(std::string_view bytes) {
  using namespace std::string_view_literals;
  constexpr auto kCheckpoint =
      "it is a PyTorch checkpoint or another archive; export it with torch.onnx.export";
  constexpr auto kEngine = "it is a TensorRT engine; give the ONNX model that it was built from";
  constexpr std::pair<std::string_view, const char*> kLookalikes[] = {
      {"version https://git-lfs", "it is a Git LFS pointer; fetch the model with `git lfs pull`"},
      {"PK\x03\x04", kCheckpoint},
      {"\x80\x02", kCheckpoint},
      {"\x80\x03", kCheckpoint},
      {"\x80\x04", kCheckpoint},
      {"\x80\x05", kCheckpoint},
      {"ptrt", kEngine},
      {"ftrt", kEngine},
      {"\x1f\x8b", "it is compressed; unpack it with gunzip"},
      {"\xfd"
       "7zXZ",
       "it is compressed; unpack it with unxz"},
      {"<!", "it is a web page; the download probably failed"},
      {"<html", "it is a web page; the download probably failed"},
      {"GGUF", "it is a GGUF file, not an ONNX model"},
  };
  if (bytes.empty()) fail("it is empty");
  for (const auto& [start, what] : kLookalikes) {
    if (bytes.starts_with(start)) fail("{}", what);
  }
  if (bytes.size() > 10 && bytes.substr(6, 4) == "\0\0{\""sv)
    fail("it is a safetensors file: weights without a graph");
}

template <class Load>
std::unique_ptr<ir::Model> load_as(const fs::path& path, Load load) {
  auto model = std::make_unique<ir::Model>();
  model->path = path;
  try {
    model->source = load(*model);
    refuse_lookalikes(model->source);
    read_model(*model);
  } catch (const wire::Malformed& error) {
    // A model starts with its IR version.
    const bool cut_off = error.kind == wire::Malformed::Kind::CutOff && model->source.starts_with('\x08');
    fail("cannot read {}: {}", code(path.string()),
         cut_off ? "it is cut off or damaged; copy or export it again" : error.what());
  } catch (const Error& error) {
    fail("cannot read {}: {}", code(path.string()), error.what());
  }
  return model;
}

}  // namespace

std::unique_ptr<ir::Model> read(const fs::path& path) {
  if (lower_case(path.extension().string()) == ".onnxtxt") {
    auto model = read_text(std::string(MappedFile(path).bytes()), path);
    model->files.emplace_back(path);
    return model;
  }
  const MappedFile readable(path);  // Its own message says why not.
  return load_as(path, [&](ir::Model& into) { return into.files.emplace_back(path).bytes(); });
}

std::unique_ptr<ir::Model> read_bytes(std::string bytes, const fs::path& name) {
  return load_as(name, [&](ir::Model& into) { return into.keep(std::move(bytes)); });
}

std::unique_ptr<ir::Model> read_text(const std::string& text, const fs::path& name) {
  return load_as(name, [&](ir::Model& into) { return into.keep(parse_text(text)); });
}

}  // namespace trtmend::onnx
