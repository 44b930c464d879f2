#pragma once

#include "api/request.h"
#include "diag/text.h"

namespace trtmend::api {

struct CheckResult {
  ModelRequest request;
  std::vector<diag::Finding> findings;
  /// The oldest release of the target's product that takes the model as it is. Not sought for a large model.
  std::optional<target::Target> oldest;

  bool blocks() const;
};

/// What will fail, or be computed wrongly, on the target.
CheckResult check(const ModelRequest& request);

/// The lines that end the text.
std::string verdict(const CheckResult& result, diag::Style style);
std::string to_text(const CheckResult& result, diag::Style style);
std::string to_json(const CheckResult& result);

}  // namespace trtmend::api
