#pragma once

#include "diag/finding.h"

namespace trtmend::diag {

/// A few nodes, each after those that it reads.
struct Sketch {
  struct Box {
    std::string op, name;
    std::string result;         ///< Its type and shape, and its value if that is known.
    std::vector<size_t> reads;  ///< Earlier boxes.
    bool is_marked = false;     ///< At fault, or new.
  };
  std::vector<Box> boxes;
  size_t left_out = 0;
};

struct Page {
  struct Entry {
    Finding finding;
    Sketch before, after;
  };
  struct ReleaseRow {
    std::string releases, verdict;
  };
  std::string headline, verdict, fix_command;
  bool is_blocked = false;
  std::vector<ReleaseRow> releases;
  std::vector<Entry> entries;
};

/// One self-contained page, without scripts.
std::string to_html(const std::vector<Page>& pages);

}  // namespace trtmend::diag
