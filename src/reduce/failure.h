#pragma once

#include "reduce/bench.h"

namespace trtmend::reduce {

/// The way in which a build failed, so that reduction does not drift to another.
class Failure {
 public:
  /// Nothing if the build passed. With a `match`, to fail is to print something that it matches.
  static std::optional<Failure> of(const runner::Ending& ending, const std::string& match = {});

  bool recurs_in(const runner::Ending& ending) const;
  /// Labels of the nodes that the error points at, likeliest first. `flagged` are those that the analysis
  /// doubts.
  std::vector<std::string> suspects(const Specimen& specimen, const std::vector<std::string>& flagged) const;

  /// The first real error, or how the builder ended if it gave none.
  const std::string& text() const { return text_; }
  const std::string& signature() const { return signature_; }

 private:
  std::string text_, node_, signature_, match_;
};

}  // namespace trtmend::reduce
