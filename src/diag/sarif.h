#pragma once

#include <functional>

#include "diag/finding.h"

namespace trtmend::diag {

struct ModelFindings {
  std::string model;  ///< Its path.
  std::string fix_command;
  std::vector<Finding> findings;
};

/// A SARIF 2.1.0 log, for code-scanning services. `doc_of` gives a rule's description.
std::string to_sarif(const std::vector<ModelFindings>& models,
                     const std::function<std::string(const std::string&)>& doc_of);

}  // namespace trtmend::diag
