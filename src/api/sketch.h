#pragma once

#include "diag/html.h"
#include "repair/repair.h"

namespace trtmend::api {

/// Each finding with a drawing of its nodes, before and after the first step of its repair.
std::vector<diag::Page::Entry> sketch(const std::vector<diag::Finding>& findings, ir::Model& model,
                                      const repair::Options& options);

}  // namespace trtmend::api
