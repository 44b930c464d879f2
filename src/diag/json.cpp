#include "diag/json.h"

#include <nlohmann/json.hpp>

namespace trtmend::diag {

Json json_of(const ir::Origin& origin) {
  return {{"file", origin.file},
          {"line", origin.line},
          {"function", origin.function},
          {"code", origin.code},
          {"module", origin.module}};
}

void to_json(Json& json, const Place& place) {
  json = {{"node", place.node}, {"op", place.op}, {"inside", place.inside}};
}

void to_json(Json& json, const Finding& finding) {
  constexpr const char* kStatuses[] = {"unavailable", "available", "needs-allow", "applied"};
  std::vector<std::string> nodes;
  for (const Place& place : finding.places) nodes.push_back(place.node);
  const Remedy& remedy = finding.remedy;
  json = {
      {"rule", finding.rule},
      {"severity", name(finding.severity)},
      {"title", finding.title},
      {"nodes", nodes},
      {"places", finding.places},
      {"origin", json_of(finding.origin)},
      {"cause", finding.cause},
      {"path", finding.path},
      {"message", finding.message},
      {"notes", finding.notes},
      {"basis", finding.basis},
      {"help", finding.help},
      {"fix",
       {{"status", kStatuses[static_cast<int>(remedy.status)]},
        {"summary", remedy.summary},
        {"safety", to_string(remedy.safety)},
        {"notes", remedy.notes}}},
  };
}

std::string dump(const Json& json) { return json.dump(2, ' ', true, Json::error_handler_t::replace) + "\n"; }

}  // namespace trtmend::diag
