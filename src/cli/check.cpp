#include "api/check.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "api/report.h"
#include "api/survey.h"
#include "cli/command.h"
#include "support/error.h"

namespace trtmend::cli {
namespace {

api::Report report_of(api::CheckResult result) {
  result.oldest.reset();  // The page has a table of releases.
  return {result.request, result.findings, verdict(result, {})};
}

/// Its page has the table of releases in any case, so the findings can be those of the newest.
api::Report report_of(const api::Survey& survey) { return report_of(api::check(survey.request)); }

/// One model that cannot be read does not keep the others from being checked.
template <class Result>
Status judge_each(const Command& command, const std::vector<fs::path>& models, api::ModelRequest request,
                  Result (*judge)(const api::ModelRequest&)) {
  std::vector<Result> results;
  Status status = kClear;
  for (const fs::path& model : models) {
    request.model = model;
    try {
      status = std::max(status, results.emplace_back(judge(request)).blocks() ? kBlocked : kClear);
    } catch (const Error& error) {
      if (models.size() == 1) throw;
      complain(error.what());
      status = kTrouble;
    }
  }
  const auto each = [&](const auto& render) {
    std::vector<decltype(render(results.front()))> parts;
    std::ranges::transform(results, std::back_inserter(parts), render);
    return parts;
  };
  const auto reports = [&] { return each([](const Result& result) { return report_of(result); }); };
  command.print({.text =
                     [&](diag::Style style) {
                       return fmt::to_string(
                           fmt::join(each([&](const Result& result) { return to_text(result, style); }), "\n"));
                     },
                 .json =
                     [&] {
                       const auto objects = each([](const Result& result) { return api::to_json(result); });
                       return models.size() == 1 ? objects.front()
                                                 : fmt::format("[{}]\n", fmt::join(objects, ","));
                     },
                 .html = [&] { return to_html(reports()); },
                 .sarif = [&] { return to_sarif(reports()); }});
  return status;
}

}  // namespace

void add_check(const AddCommand& add) {
  Command& command = add(
      "check", "List everything that a release will refuse or compute wrongly; --target all compares releases",
      "trtmend check model.onnx --target 8.6");
  const auto models = std::make_shared<std::vector<fs::path>>();
  const auto request = std::make_shared<api::ModelRequest>();
  command.option("models", *models, "ONNX models", true);
  command.target_options(*request);
  command.offer_html_and_sarif();
  command.run = [&command, models, request] {
    return api::asks_for_every_release(*request) ? judge_each(command, *models, *request, api::survey)
                                                 : judge_each(command, *models, *request, api::check);
  };
}

}  // namespace trtmend::cli
