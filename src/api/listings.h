#pragma once

// What trtmend knows without a model: its targets and its rules.

#include "diag/text.h"
#include "target/target.h"

namespace trtmend::api {

struct TargetList {
  std::vector<target::Target> targets = target::Target::all();
};

struct RuleList {
  struct Entry {
    std::string_view id, summary, doc;
  };
  std::vector<Entry> rules;
  bool in_full = false;
};

/// Every rule, or with an id that one in full.
RuleList list_rules(std::string_view id);

std::string to_text(const TargetList& list, diag::Style style);
std::string to_json(const TargetList& list);
std::string to_text(const RuleList& list, diag::Style style);
std::string to_json(const RuleList& list);

}  // namespace trtmend::api
