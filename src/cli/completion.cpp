#include "cli/completion.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace trtmend::cli {
namespace {

std::string target_names() {
  std::string names = "all";
  for (const target::Target& target : target::Target::all()) names += fmt::format(" {}", target.release().name);
  for (const target::Platform& platform : target::platforms()) names += fmt::format(" {}", platform.name);
  return names;
}

std::string for_bash(const std::deque<Command>& commands) {
  std::string names, cases;
  for (const Command& command : commands) {
    names += " " + command.name();
    cases += fmt::format("    {}:*:-*) words='{}' ;;\n", command.name(), fmt::join(command.flags(), " "));
  }
  return fmt::format(R"sh(_trtmend() {{
  local words=
  case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD - 1]}}:${{COMP_WORDS[COMP_CWORD]}} in
    *:--target:* | *:-t:*) words='{}' ;;
{}  esac
  ((COMP_CWORD == 1)) && words='{}'
  COMPREPLY=($(compgen -W "$words" -- "${{COMP_WORDS[COMP_CWORD]}}"))
}}
complete -o default -F _trtmend trtmend
)sh",
                     target_names(), cases, names);
}

std::string for_fish(const std::deque<Command>& commands) {
  std::string script = fmt::format("complete -c trtmend -l target -x -a '{}'\n", target_names());
  for (const Command& command : commands) {
    script += fmt::format("complete -c trtmend -n __fish_use_subcommand -f -a {}\n", command.name());
    for (const std::string& flag : command.flags()) {
      script += fmt::format("complete -c trtmend -n '__fish_seen_subcommand_from {}' -l {}\n", command.name(),
                            flag.substr(2));
    }
  }
  return script;
}

}  // namespace

std::string completion_script(std::string_view shell, const std::deque<Command>& commands) {
  if (shell == "fish") return for_fish(commands);
  return (shell == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : "") + for_bash(commands);
}

}  // namespace trtmend::cli
