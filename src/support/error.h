#pragma once

#include <fmt/format.h>

#include <stdexcept>

namespace trtmend {

/// trtmend cannot do its job. The message is the whole story for the user: the cause, then what to do.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

/// One step (a shape, a rewrite) cannot be worked out. Its caller carries on with "unknown" and the reason.
class Declined : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void decline(fmt::format_string<Args...> format, Args&&... args) {
  throw Declined(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace trtmend
