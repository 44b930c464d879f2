#include "onnx/origin.h"

#include <algorithm>

#include "onnx/fields.h"
#include "onnx/wire.h"
#include "support/text.h"

namespace trtmend::onnx {
namespace {

std::string_view between(std::string_view text, std::string_view open, std::string_view close) {
  const size_t start = text.find(open);
  if (start == std::string_view::npos) return {};
  text.remove_prefix(start + open.size());
  return text.substr(0, text.find(close));
}

bool is_framework(std::string_view file) {
  return file.find("/torch/") != std::string_view::npos || file.find("\\torch\\") != std::string_view::npos;
}

int line_number(std::string_view text) {
  return static_cast<int>(parse_integer(text).value_or(0) % 100'000'000);
}

/// Python's form, innermost frame last: `File "a.py", line 3, in f`, then the code.
void read_traceback(std::string_view trace, ir::Origin& origin) {
  const std::vector<std::string_view> lines = split(trace, '\n');
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view file = between(lines[i], "File \"", "\"");
    if (file.empty() || (is_framework(file) && !origin.file.empty())) continue;
    origin.file = file;
    origin.line = line_number(between(lines[i], ", line ", ","));
    origin.function = trim(between(lines[i], ", in ", "\n"));
    origin.code = i + 1 < lines.size() && !trim(lines[i + 1]).starts_with("File \"") ? trim(lines[i + 1]) : "";
  }
}

/// TorchScript's form, innermost frame first: `a.py(3): f`.
void read_torchscript_trace(std::string_view trace, ir::Origin& origin) {
  for (const std::string_view line : split(trace, '\n')) {
    const size_t end = line.find(".py(");
    if (end == std::string_view::npos || is_framework(line)) continue;
    origin.file = line.substr(0, end + 3);
    origin.line = line_number(between(line, ".py(", ")"));
    origin.function = trim(between(line, "): ", "\n"));
    return;
  }
}

/// From a Python list of ever longer module paths that ends with the op's own name.
std::string_view innermost_scope(std::string_view scopes) {
  const std::vector<std::string_view> items = split(trim(scopes, "[]"), ',');
  return items.size() >= 2 ? trim(items[items.size() - 2], " '\"") : "";
}

}  // namespace

ir::Origin origin_of(const ir::Node& node) {
  const ir::Node& original = node.original();
  ir::Origin origin;
  for (const wire::Field& f : wire::Fields(original.source)) {
    if (f.number == field::node::Doc) read_torchscript_trace(f.bytes, origin);
    if (f.number != field::node::Metadata) continue;
    const std::string_view key = wire::find(f.bytes, field::entry::Key);
    const std::string_view value = wire::find(f.bytes, field::entry::Value);
    if (key == "pkg.torch.onnx.stack_trace") read_traceback(value, origin);
    if (key == "pkg.torch.onnx.name_scopes") origin.module = innermost_scope(value);
  }
  // TorchScript names a node by the path of its module: /encoder/layer.0/Add.
  if (origin.module.empty() && original.name.starts_with('/')) {
    origin.module = trim(original.name.substr(0, original.name.rfind('/')), "/");
    std::ranges::replace(origin.module, '/', '.');
  }
  return origin;
}

}  // namespace trtmend::onnx
