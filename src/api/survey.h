#pragma once

#include "api/request.h"
#include "diag/text.h"

namespace trtmend::api {

/// How every release takes one model.
struct Survey {
  /// Worse is greater.
  enum class Verdict { AsItIs, AfterFix, AfterFixWithAllow, NotAtAll };

  struct Release {
    target::Target target;
    Verdict verdict = Verdict::AsItIs;
    ir::Safety allow;
  };
  /// A finding that several releases share, as the first of them has it.
  struct Shared {
    diag::Finding finding;
    std::vector<target::Target> targets;
  };

  ModelRequest request;
  std::vector<Release> releases;
  std::vector<Shared> findings;

  /// The releases that share a verdict, in words.
  struct Row {
    Verdict verdict;
    std::string words, releases;
  };
  std::vector<Row> rows() const;

  /// On any release.
  bool blocks() const;
};

bool asks_for_every_release(const ModelRequest& request);

/// `check` for every release, from one analysis. "After fix" means that each blocker has a repair; like
/// `check`, it does not follow repairs past their first step.
Survey survey(const ModelRequest& request);

std::string to_text(const Survey& survey, diag::Style style);
std::string to_json(const Survey& survey);

}  // namespace trtmend::api
