#include "api/report.h"

#include <algorithm>

#include "api/listings.h"
#include "api/sketch.h"
#include "api/survey.h"
#include "diag/sarif.h"
#include "onnx/read.h"

namespace trtmend::api {

std::string to_html(const std::vector<Report>& reports) {
  std::vector<diag::Page> pages;
  for (const auto& [request, findings, verdict] : reports) {
    const auto model = onnx::read(request.model);
    diag::Page& page =
        pages.emplace_back(diag::Page{.headline = headline(request),
                                      .verdict = verdict,
                                      .fix_command = fix_command(request),
                                      .is_blocked = std::ranges::any_of(findings, &diag::Finding::blocks)});
    for (const Survey::Row& row : survey(request).rows()) page.releases.push_back({row.releases, row.words});
    page.entries = sketch(findings, *model, repair_options(request, *model));
  }
  return diag::to_html(pages);
}

std::string to_sarif(const std::vector<Report>& reports) {
  std::vector<diag::ModelFindings> models;
  models.reserve(reports.size());
  for (const Report& report : reports)
    models.push_back({report.request.model.string(), fix_command(report.request), report.findings});
  std::map<std::string, std::string> summaries;
  for (const RuleList::Entry& rule : list_rules({}).rules) summaries.emplace(rule.id, rule.summary);
  return diag::to_sarif(models, summaries);
}

}  // namespace trtmend::api
