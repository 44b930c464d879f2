#include "onnx/schemas.h"

#include <onnx/defs/schema.h>

#include <map>
#include <memory>

namespace onnx {
#define TRTMEND_SCHEMA(domain, version, op) class ONNX_OPERATOR_SET_SCHEMA_CLASS_NAME(domain, version, op);
#include "schemas.inc"
#undef TRTMEND_SCHEMA
}  // namespace onnx

namespace trtmend::onnx {
namespace {

using ::onnx::OpSchema;

struct Definition {
  std::string_view op;
  int since;
  OpSchema (*make)();
};

/// Oldest first within a domain.
constexpr Definition kDefinitions[] = {
#define TRTMEND_SCHEMA(domain, version, op) \
  {#op, version, ::onnx::GetOpSchema<::onnx::ONNX_OPERATOR_SET_SCHEMA_CLASS_NAME(domain, version, op)>},
#include "schemas.inc"
#undef TRTMEND_SCHEMA
};

struct Version {
  const Definition* definition;
  std::unique_ptr<OpSchema> schema;
};

}  // namespace

const OpSchema* find_schema(std::string_view op, std::string_view domain, int opset) {
  static std::map<std::string_view, std::vector<Version>> versions = [] {
    decltype(versions) all;
    for (const Definition& definition : kDefinitions) all[definition.op].push_back({&definition});
    return all;
  }();
  const auto found = versions.find(op);
  if (found == versions.end()) return nullptr;
  for (auto version = found->second.rbegin(); version != found->second.rend(); ++version) {
    if (version->definition->since > opset) continue;
    if (!version->schema) {
      version->schema = std::make_unique<OpSchema>(version->definition->make());
      version->schema->Finalize();
    }
    if (version->schema->domain() == domain) return version->schema.get();
  }
  return nullptr;
}

}  // namespace trtmend::onnx
