#include "api/check.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "diag/json.h"
#include "onnx/read.h"

namespace trtmend::api {

bool CheckResult::blocks() const { return std::ranges::any_of(findings, &diag::Finding::blocks); }

CheckResult check(const ModelRequest& request) {
  const auto model = onnx::read(request.model);
  const repair::Options options = repair_options(request, *model);
  analysis::Facts facts(*model, options.premises);
  return {request, repair::diagnose(*model, facts, options)};
}

std::string to_text(const CheckResult& result, diag::Style style) {
  using Tone = diag::Style::Tone;
  std::string text = fmt::format("Checked {}\n\n", headline(result.request));
  for (const diag::Finding& finding : result.findings)
    text += to_text(finding, fix_command(result.request), style) + "\n";
  const std::string counts = diag::tally(result.findings);
  if (result.blocks()) return text + style.paint(Tone::Bad, "Blocked") + fmt::format(": {}.\n", counts);
  return text + style.paint(Tone::Good, "Nothing blocks") +
         fmt::format(": it is predicted to build{}.\n", counts.empty() ? "" : ", with " + counts);
}

std::string to_json(const CheckResult& result) {
  return diag::dump({{"model", result.request.model.string()},
                     {"target", target_of(result.request).release().name},
                     {"blocked", result.blocks()},
                     {"findings", result.findings}});
}

}  // namespace trtmend::api
