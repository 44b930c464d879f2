#include "api/request.h"

#include <algorithm>
#include <charconv>

#include "analysis/plugin.h"
#include "rules/core/rule.h"

namespace trtmend::api {

std::string known_rule(std::string_view typed) {
  std::string id = lower_case(trim(typed, " \t\r\n'\""));
  std::ranges::replace(id, '_', '-');
  std::vector<std::string_view> ids;
  for (const rules::Rule* rule : rules::all_rules()) ids.push_back(rule->id);
  if (std::ranges::count(ids, id) != 0) return id;
  const auto guess = nearest(id, ids);
  fail("there is no rule {}; {}", code(typed),
       guess ? fmt::format("did you mean {}?", *guess) : "`trtmend rules` lists them");
}

namespace {

void add_bound(std::string_view typed, const ir::Model& model, analysis::Premises& premises) {
  constexpr int64_t kLargest = 1 << 30;
  const size_t sign = typed.rfind('=');
  const std::string node(sign != std::string_view::npos ? typed.substr(0, sign) : "");
  const std::string_view digits = trim(typed.substr(sign + 1), " ");
  int64_t size = 0;
  const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), size).ptr;
  if (end != digits.data() + digits.size() || size < 1 || size > kLargest)
    fail("--bound takes SIZE or NODE=SIZE, with a size from 1 to {}, not {}", kLargest, code(typed));
  bool exists = node.empty();
  ir::walk(model.graph, [&](const ir::Node& each) { exists |= each.label() == node; });
  if (!exists) fail("--bound names {}, but the model has no such node", code(node));
  premises.bounds[node] = size;
}

}  // namespace

target::Target target_of(const ModelRequest& request) {
  return request.target.empty() ? target::Target::newest() : target::Target::parse(request.target);
}

repair::Options repair_options(const ModelRequest& request, const ir::Model& model) {
  repair::Options options{
      .target = target_of(request),
      .premises = {profile::usable_part(profile::read_shapes(request.shapes, model, target_of(request)), model),
                   analysis::parse_plugins(request.plugins)},
      .python = request.python,
      .shapes = request.shapes};
  for (const std::string& list : request.ignored_rules) {
    for (const std::string_view id : split(list, ','))
      options.ignored_rules.push_back(std::ranges::count(profile::kFaultIds, id) != 0 ? std::string(id)
                                                                                      : known_rule(id));
  }
  for (const std::string& bound : request.bounds) add_bound(bound, model, options.premises);
  if (!request.bounds.empty()) options.allowed.add(ir::Liberty::Bound);
  return options;
}

std::string headline(const ModelRequest& request) {
  return fmt::format("{} for {}{}", printable(request.model.string()), target_of(request).title(),
                     request.target.empty() ? " (the newest; choose with --target)" : "");
}

std::string fix_command(const ModelRequest& request) {
  std::string command = fmt::format("trtmend fix {} --target {}", shell_word(request.model.string()),
                                    target_of(request).release().name);
  for (const std::string& plugin : request.plugins) command += " --plugin " + shell_word(plugin);
  return command;
}

}  // namespace trtmend::api
