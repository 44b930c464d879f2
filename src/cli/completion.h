#pragma once

#include <deque>

#include "cli/command.h"

namespace trtmend::cli {

/// A script that completes commands, flags and targets in bash, zsh or fish.
std::string completion_script(std::string_view shell, const std::deque<Command>& commands);

}  // namespace trtmend::cli
