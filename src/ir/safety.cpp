#include "ir/safety.h"

#include <fmt/ranges.h>

#include "support/error.h"
#include "support/text.h"

namespace trtmend::ir {

Safety parse_safety(std::string_view names) {
  Safety safety;
  for (const std::string_view typed : split(names, ',')) {
    const std::string name = lower_case(trim(typed, " \t\r\n'\""));
    bool is_known = false;
    for (size_t i = 0; i < kLibertyNames.size(); ++i) {
      if (name != "all" && name != kLibertyNames[i]) continue;
      safety.add(static_cast<Liberty>(i));
      is_known = true;
    }
    if (!is_known) fail("--allow takes all, {}; not {}", fmt::join(kLibertyNames, ", "), code(typed));
  }
  return safety;
}

std::string to_string(Safety safety) {
  std::vector<std::string_view> names;
  for (size_t i = 0; i < kLibertyNames.size(); ++i) {
    if (safety.has(static_cast<Liberty>(i))) names.push_back(kLibertyNames[i]);
  }
  return names.empty() ? "exact" : fmt::format("{}", fmt::join(names, ","));
}

}  // namespace trtmend::ir
