#include "diag/sarif.h"

#include <nlohmann/json.hpp>

#include <set>

#include "diag/json.h"
#include "diag/text.h"
#include "support/error.h"

namespace trtmend::diag {
namespace {

std::string as_uri(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path) {
    const bool is_plain = std::isalnum(static_cast<unsigned char>(c)) != 0 ||
                          std::string_view("/-._~").find(c) != std::string_view::npos;
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return uri;
}

/// In a SARIF message, brackets make links and braces placeholders.
Json message(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '[' || c == ']' || c == '\\') escaped += '\\';
    escaped.append(c == '{' || c == '}' ? 2 : 1, c);
  }
  return {{"text", escaped}};
}

Json result_of(const Finding& finding, const ModelFindings& model) {
  Json nodes = Json::array();
  for (const Place& place : finding.places) nodes.push_back({{"name", place.node}, {"kind", "element"}});
  const Json location{{"physicalLocation", {{"artifactLocation", {{"uri", as_uri(model.model)}}}}},
                      {"logicalLocations", nodes}};
  Json result{{"ruleId", finding.rule},
              {"level", finding.blocks()                     ? "error"
                        : finding.severity == Severity::Risk ? "warning"
                                                             : "note"},
              {"message", message(to_text(finding, model.fix_command, {}))},
              {"locations", Json::array({location})},
              {"properties", {{"severity", name(finding.severity)}}}};
  if (finding.origin.line > 0) {
    const Json source{{"artifactLocation", {{"uri", as_uri(finding.origin.file)}}},
                      {"region", {{"startLine", finding.origin.line}}}};
    result["relatedLocations"] =
        Json::array({{{"physicalLocation", source}, {"message", message("exported from here")}}});
  }
  return result;
}

}  // namespace

std::string to_sarif(const std::vector<ModelFindings>& models,
                     const std::map<std::string, std::string>& summaries) {
  Json results = Json::array();
  Json rules = Json::array();
  std::set<std::string> described;
  for (const ModelFindings& model : models) {
    for (const Finding& finding : model.findings) {
      results.push_back(result_of(finding, model));
      if (summaries.contains(finding.rule) && described.insert(finding.rule).second)
        rules.push_back({{"id", finding.rule}, {"shortDescription", message(summaries.at(finding.rule))}});
    }
  }
  const Json run{{"tool", {{"driver", {{"name", "trtmend"}, {"rules", rules}}}}}, {"results", results}};
  return dump({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
               {"version", "2.1.0"},
               {"runs", Json::array({run})}});
}

}  // namespace trtmend::diag
