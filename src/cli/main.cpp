#include <CLI/CLI.hpp>
#include <malloc.h>

#include <csignal>
#include <deque>

#include "cli/completion.h"
#include "support/error.h"
#include "support/text.h"

namespace trtmend::cli {

Command::Command(CLI::App& program, const std::string& name, const std::string& summary,
                 const std::string& example)
    : app_(*program.add_subcommand(name, summary)) {
  app_.footer("Example:\n  " + example);
  app_.add_option("--format", format_, "How to print the result")
      ->transform(CLI::IsMember(&formats_, CLI::ignore_case));
  option("--report", reports_, "Also write the result to this file, in the format that its name ends in");
}

template <class T>
void Command::option(const std::string& names, T& into, const std::string& help, bool required) {
  CLI::Option* option = app_.add_option(names, into, help)->required(required);
  // Or a list would swallow the model's path.
  if (names.starts_with('-')) option->allow_extra_args(false);
}
template void Command::option(const std::string&, std::string&, const std::string&, bool);
template void Command::option(const std::string&, int&, const std::string&, bool);
template void Command::option(const std::string&, fs::path&, const std::string&, bool);
template void Command::option(const std::string&, std::optional<fs::path>&, const std::string&, bool);
template void Command::option(const std::string&, std::vector<std::string>&, const std::string&, bool);
template void Command::option(const std::string&, std::vector<fs::path>&, const std::string&, bool);

void Command::flag(const std::string& names, bool& into, const std::string& help) {
  app_.add_flag(names, into, help);
}

void Command::keep_other_words(const std::string& name, const std::string& help) {
  // A positional argument that takes nothing: it is there for the help, and so that `--` does not end the
  // command.
  app_.allow_extras()->validate_positionals();
  app_.add_option(name)->description(help)->check([](const std::string& word) { return "not " + word; });
}

std::vector<std::string> Command::other_words() const { return app_.remaining(); }

void Command::choice(const std::string& names, std::string& into, const std::vector<std::string>& choices,
                     const std::string& help) {
  app_.add_option(names, into, help)->transform(CLI::IsMember(choices, CLI::ignore_case));
}

bool Command::was_chosen() const { return app_.parsed(); }

std::string Command::name() const { return app_.get_name(); }

std::vector<std::string> Command::flags() const {
  std::vector<std::string> flags;
  for (const CLI::Option* option : app_.get_options()) {
    for (const std::string& name : option->get_lnames()) flags.push_back("--" + name);
  }
  return flags;
}

std::vector<std::string> Command::positional_arguments() const {
  std::vector<std::string> words;
  for (const CLI::Option* option : app_.get_options()) {
    if (option->get_positional()) words.insert(words.end(), option->results().begin(), option->results().end());
  }
  return words;
}

namespace {

/// What to say of a word that is no command, or no flag of the chosen one.
std::optional<std::string> describe_slip(const std::vector<std::string>& unknown,
                                         const std::deque<Command>& commands) {
  if (unknown.empty()) return std::nullopt;
  const auto chosen = std::ranges::find_if(commands, &Command::was_chosen);
  std::vector<std::string> names;
  if (chosen != commands.end())
    names = chosen->flags();
  else
    std::ranges::transform(commands, std::back_inserter(names), &Command::name);
  const std::string typed = unknown.front().substr(0, unknown.front().find('='));
  const std::vector<std::string_view> candidates(names.begin(), names.end());
  const auto guess = nearest(typed, candidates);
  if (!guess) return std::nullopt;
  return fmt::format("{} is unknown; did you mean {}?", code(typed), *guess);
}

Status run(int argc, char** argv) {
  CLI::App program(
      "Finds what stops an ONNX model from building on a TensorRT release, mends it, and proves the result.",
      "trtmend");
  program.set_version_flag("--version", "trtmend " TRTMEND_VERSION);
  program.option_defaults()->ignore_case();
  program.footer("Exit status: 0 nothing blocks, 1 something does, 2 trtmend could not do its job.");
  program.require_subcommand(0, 1);
  std::deque<Command> commands;
  const AddCommand add = [&](const std::string& name, const std::string& summary,
                             const std::string& example) -> Command& {
    return commands.emplace_back(program, name, summary, example);
  };
  add_check(add);
  add_fix(add);
  add_verify(add);
  add_explain(add);
  add_profile(add);
  add_reduce(add);
  add_build(add);
  add_targets(add);
  add_rules(add);
  std::string shell;
  program.add_subcommand("completion", "Print a shell's completion script")
      ->footer("Example:\n  source <(trtmend completion bash)")
      ->add_option("shell", shell)
      ->required()
      ->check(CLI::IsMember({"bash", "zsh", "fish"}));
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0)
      fail("{}", describe_slip(program.remaining(true), commands)
                     .value_or(fmt::format("{}; see --help", error.what())));
    program.exit(error);
    return kClear;
  }
  const auto chosen = std::ranges::find_if(commands, &Command::was_chosen);
  if (chosen != commands.end()) {
    chosen->check_reports();
    return chosen->run();
  }
  if (!shell.empty()) {
    fmt::print("{}", completion_script(shell, commands));
    return kClear;
  }
  fmt::print(stderr, "{}", program.help());
  return kTrouble;
}

}  // namespace
}  // namespace trtmend::cli

int main(int argc, char** argv) {
  // Small blocks are merged as they are freed. Put off, that would read a large graph's memory all over again.
  mallopt(M_MXFAST, 0);
  try {
    return trtmend::cli::run(argc, argv);
  } catch (const trtmend::Interrupted& interruption) {
    std::raise(interruption.signal);
  } catch (const std::bad_alloc&) {
    std::fputs("trtmend: error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    trtmend::cli::complain(error.what());
  }
  return trtmend::cli::kTrouble;
}
