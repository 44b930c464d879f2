#pragma once

#include "api/request.h"
#include "api/workshop.h"

namespace trtmend::api {

struct ReduceRequest : ModelRequest {
  BuilderRequest builder;
  fs::path output;  ///< Empty for MODEL.reduced.onnx, beside the model.
};

struct ReduceResult {
  fs::path model;
  size_t nodes_before = 0;
  int builds = 0;
  bool resumed = false;
  bool ran_out_of_builds = false;
  Reproducer reproducer;
};

/// Cuts the model down while the builder keeps failing in the same way. The best so far is always on disk, and
/// the same request goes on from there.
ReduceResult reduce(const ReduceRequest& request);

std::string to_text(const ReduceResult& result, diag::Style style);
std::string to_json(const ReduceResult& result);

}  // namespace trtmend::api
