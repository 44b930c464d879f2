#include <algorithm>
#include <unordered_set>

#include "rules/core/rule.h"
#include "target/profile_limits.h"
#include "target/shape_limits.h"

namespace trtmend::rules {
namespace {

constexpr int64_t kHighest = (int64_t{1} << 31) - 1;

void check(Report& report) {
  const bool limits_volume = report.target.has(target::kVolumeFitsInt32);
  const target::Limit& limit = limits_volume ? target::kVolumeFitsInt32 : target::kInputSizeFitsInt32;
  std::unordered_set<const ir::Value*> large;
  const auto check_value = [&](const ir::Value* value, ir::Node* node) {
    if (value == nullptr || !report.facts[*value].shape) return;
    double count = 1;
    for (const Expr size : *report.facts[*value].shape) {
      const auto least = static_cast<double>(size.constant().value_or(1));
      count = limits_volume ? count * least : std::max(count, least);
    }
    if (count <= kHighest) return;
    large.insert(value);
    if (node != nullptr &&
        std::ranges::any_of(node->inputs, [&](const ir::Value* input) { return large.contains(input); }))
      return;
    report
        .error(node, limit,
               limits_volume ? "a tensor has 2^31 elements or more" : "an input has a size of 2^31 or more")
        .cause(fmt::format("{} is {}, which comes to {:.0f}", code(value->name),
                           to_string(report.facts[*value]), count))
        .no_fix("the work would have to be split")
        .help("process the input in parts");
  };
  for (const ir::Value* input : report.model.inputs()) check_value(input, nullptr);
  if (!limits_volume) return;
  ir::walk(report.model.graph, [&](ir::Node& node) {
    for (const ir::Value* output : node.outputs) check_value(output, &node);
  });
}

}  // namespace

extern const Rule tensor_too_large{
    .id = "tensor-too-large",
    .doc =
        "Older releases count a tensor's elements in 32 bits. The rule names the first tensor on each path "
        "that is too large at any shape; `trtmend profile` finds those that are so at the largest shapes.",
    .check_model = check,
};

}  // namespace trtmend::rules
