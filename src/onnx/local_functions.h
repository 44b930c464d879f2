#pragma once

#include <array>
#include <map>
#include <optional>
#include <string_view>

namespace trtmend::onnx {

/// A model's own functions, as messages.
class LocalFunctions {
 public:
  void add(std::string_view function);
  /// The one that the node calls, if any.
  std::optional<std::string_view> called_by(std::string_view node) const;
  /// How many nodes it comes to with its calls inlined. A few lines can ask for billions.
  double inlined_size(std::string_view function);

 private:
  double inlined_size(std::string_view message, int node_field, int depth);

  std::map<std::array<std::string_view, 3>, std::string_view> functions_;  // By domain, name and overload.
  std::map<const char*, double> sizes_;
};

inline std::string_view plain_domain(std::string_view domain) { return domain == "ai.onnx" ? "" : domain; }

}  // namespace trtmend::onnx
