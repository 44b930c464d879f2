#pragma once

#include "api/request.h"
#include "diag/text.h"

namespace trtmend::api {

struct CheckResult {
  ModelRequest request;
  std::vector<diag::Finding> findings;

  bool blocks() const;
};

/// What will fail, or be computed wrongly, on the target.
CheckResult check(const ModelRequest& request);

std::string to_text(const CheckResult& result, diag::Style style);
std::string to_json(const CheckResult& result);

}  // namespace trtmend::api
