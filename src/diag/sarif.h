#pragma once

#include <map>

#include "diag/finding.h"

namespace trtmend::diag {

struct ModelFindings {
  std::string model;  ///< Its path.
  std::string fix_command;
  std::vector<Finding> findings;
};

/// A SARIF 2.1.0 log, for code-scanning services. `summaries` are by rule.
std::string to_sarif(const std::vector<ModelFindings>& models,
                     const std::map<std::string, std::string>& summaries);

}  // namespace trtmend::diag
