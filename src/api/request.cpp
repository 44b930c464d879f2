#include "api/request.h"

#include <algorithm>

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
