#pragma once

// Findings in the forms that are for a browser or a CI service.

#include "api/request.h"

namespace trtmend::api {

/// What `check` or `fix` made of one model.
struct Report {
  ModelRequest request;
  std::vector<diag::Finding> findings;
  std::string verdict;  ///< The lines that end its text.
};

std::string to_html(const std::vector<Report>& reports);
std::string to_sarif(const std::vector<Report>& reports);

}  // namespace trtmend::api
