#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace trtmend::logs {

struct FirstError {
  std::string text;  ///< On one line, without the logger's prefix.
  std::string node;  ///< The node or layer that the log names for it; may be empty.
  /// The text less names, sizes, paths and line numbers. One fault has one signature, whatever the model.
  std::string signature;
};

/// The error that made a run fail: not its echoes, a harmless warning or the probe for a GPU. Nothing if the
/// log shows a run that passed, or holds no error. The log may be in any form that `explain` takes.
std::optional<FirstError> first_error(std::string_view log);

}  // namespace trtmend::logs
