#include <CLI/CLI.hpp>

#include <csignal>
#include <deque>

#include "cli/command.h"
#include "support/error.h"
#include "support/text.h"

namespace trtmend::cli {

Command::Command(CLI::App& program, const std::string& name, const std::string& summary,
                 const std::string& example)
    : app_(*program.add_subcommand(name, summary)) {
  app_.footer("Example:\n  " + example);
  choice("--format", format_, {"text", "json"}, "How to print the result");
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

void Command::choice(const std::string& names, std::string& into, const std::vector<std::string>& choices,
                     const std::string& help) {
  app_.add_option(names, into, help)->transform(CLI::IsMember(choices, CLI::ignore_case));
}

bool Command::was_chosen() const { return app_.parsed(); }

namespace {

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
  add_targets(add);
  add_rules(add);
  add_explain(add);
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) fail("{}; see --help", error.what());
    program.exit(error);
    return kClear;
  }
  const auto chosen = std::ranges::find_if(commands, &Command::was_chosen);
  if (chosen != commands.end()) return chosen->run();
  fmt::print(stderr, "{}", program.help());
  return kTrouble;
}

}  // namespace
}  // namespace trtmend::cli

int main(int argc, char** argv) {
  try {
    return trtmend::cli::run(argc, argv);
  } catch (const trtmend::Interrupted& interruption) {
    std::raise(interruption.signal);
  } catch (const std::bad_alloc&) {
    std::fputs("trtmend: error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fputs(("trtmend: error: " + trtmend::printable(error.what()) + "\n").c_str(), stderr);
  }
  return trtmend::cli::kTrouble;
}
