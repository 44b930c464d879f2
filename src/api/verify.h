#pragma once

#include "diag/json.h"
#include "diag/text.h"
#include "profile/shape_flags.h"
#include "verify/proof.h"

namespace trtmend::api {

struct VerifyRequest {
  fs::path original, candidate;
  profile::ShapeFlags shapes;
  std::vector<fs::path> inputs;
  std::optional<fs::path> python;
  std::vector<std::string> plugins;
};

/// Whether two models compute the same.
trtmend::verify::Proof verify(const VerifyRequest& request);

std::string to_text(const trtmend::verify::Proof& proof, diag::Style style);
std::string to_json(const trtmend::verify::Proof& proof);
diag::Json json_of(const trtmend::verify::Proof& proof);

}  // namespace trtmend::api
