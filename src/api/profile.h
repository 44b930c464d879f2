#pragma once

#include "api/request.h"
#include "diag/text.h"
#include "profile/constraints.h"
#include "profile/spelling.h"

namespace trtmend::api {

/// The model may be left empty if the line names it.
struct ProfileRequest : ModelRequest {
  /// trtexec's flags, a whole trtexec or Polygraphy line, or ONNX Runtime's provider options. They come on top
  /// of `shapes`.
  std::vector<std::string> line;
  std::string style;  ///< trtexec, polygraphy, python or onnxruntime; by default that of the line.
};

struct ProfileResult {
  struct Constraint {
    std::string text;
    std::vector<std::string> sizes;
    std::string node;
  };
  enum class Origin { Given, Mended, Proposed };

  ProfileRequest request;
  std::vector<diag::Finding> findings;  ///< Of what was given.
  std::vector<Constraint> constraints;
  profile::BuildCommand command;  ///< With whole profiles.
  Origin origin = Origin::Given;
  std::optional<profile::Gap> gap;
  std::vector<diag::Finding> unsolved;  ///< What is wrong even with `command`.
  profile::Tool tool = profile::Tool::Trtexec;

  bool blocks() const;
};

/// Whether shapes are complete and possible, and the nearest that are.
ProfileResult check_profile(const ProfileRequest& request);

inline constexpr std::array<std::string_view, 4> kStyleNames{"trtexec", "polygraphy", "python", "onnxruntime"};

std::string to_text(const ProfileResult& result, diag::Style style);
std::string to_json(const ProfileResult& result);

}  // namespace trtmend::api
