#pragma once

// Commands declare their arguments through this, so that only one file pays for compiling CLI11.

#include <functional>

#include "api/request.h"
#include "diag/text.h"

namespace CLI {
class App;
}

namespace trtmend::cli {

enum Status { kClear = 0, kBlocked = 1, kTrouble = 2 };

class Command {
 public:
  Command(CLI::App& program, const std::string& name, const std::string& summary, const std::string& example);

  /// A name without dashes is a positional argument.
  template <class T>
  void option(const std::string& names, T& into, const std::string& help, bool required = false);
  void flag(const std::string& names, bool& into, const std::string& help);
  void choice(const std::string& names, std::string& into, const std::vector<std::string>& choices,
              const std::string& help);

  void shape_options(profile::ShapeFlags& shapes);
  void plugin_option(std::vector<std::string>& plugins);
  void model_options(api::ModelRequest& request);
  void proof_options(std::vector<fs::path>& inputs, std::optional<fs::path>& python);

  /// Prints a result in the format that was asked for.
  template <class Result>
  void print(const Result& result, std::string (*text)(const Result&, diag::Style),
             std::string (*json)(const Result&)) const {
    write(format_ == "json" ? json(result) : text(result, style()));
  }

  bool was_chosen() const;
  std::function<Status()> run;

 private:
  static diag::Style style();
  static void write(const std::string& text);

  CLI::App& app_;
  std::string format_ = "text";
};

/// Makes a command that lasts as long as the program.
using AddCommand =
    std::function<Command&(const std::string& name, const std::string& summary, const std::string& example)>;

void add_check(const AddCommand& add);
void add_fix(const AddCommand& add);
void add_verify(const AddCommand& add);
void add_targets(const AddCommand& add);
void add_rules(const AddCommand& add);
void add_explain(const AddCommand& add);
void add_profile(const AddCommand& add);

}  // namespace trtmend::cli
