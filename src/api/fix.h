#pragma once

#include "api/request.h"
#include "diag/text.h"
#include "profile/inputs.h"
#include "verify/proof.h"

namespace trtmend::api {

struct FixRequest : ModelRequest {
  fs::path output;  ///< Empty for MODEL.trt.onnx, beside the model.
  std::vector<std::string> allow;
  std::vector<std::string> mend;  ///< Rules whose risks are to be mended too.
  bool prove = true;
  std::vector<fs::path> inputs;
};

struct FixResult {
  FixRequest request;
  std::vector<diag::Finding> findings;
  bool changed = false;
  int opset_before = 0, opset_after = 0;
  std::optional<trtmend::verify::Proof> proof;  ///< None if it was not wanted, or nothing changed.
  std::optional<fs::path> written;              ///< None if the proof failed.
  std::optional<std::string>
      trtexec;  ///< The command that builds it. None if an input's name cannot be written.
  std::vector<std::string> trtexec_flags;  ///< What the model needs beside its shapes.
  profile::Ranges ranges;                  ///< The given shapes made whole, or a proposal.

  bool blocks() const;
};

repair::Options fix_options(const FixRequest& request, const ir::Model& model);
fs::path output_path(const FixRequest& request);

/// Writes a model with whatever could be mended. The output appears whole or not at all.
FixResult fix(const FixRequest& request);

/// The lines that end the text.
std::string verdict(const FixResult& result, diag::Style style);
std::string to_text(const FixResult& result, diag::Style style);
std::string to_json(const FixResult& result);

}  // namespace trtmend::api
