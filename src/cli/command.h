#pragma once

// Commands declare their arguments through this, so that only one file pays for compiling CLI11.

#include <functional>

#include "api/request.h"
#include "diag/text.h"

namespace CLI {
class App;
}

namespace trtmend::api {
struct FixRequest;
}

namespace trtmend::cli {

enum Status { kClear = 0, kBlocked = 1, kTrouble = 2 };

/// A result in each format, made only if it is asked for.
struct Rendering {
  std::function<std::string(diag::Style)> text;
  std::function<std::string()> json, html, sarif;
};

/// To standard error.
void complain(std::string_view message);

class Command {
 public:
  Command(CLI::App& program, const std::string& name, const std::string& summary, const std::string& example);

  /// A name without dashes is a positional argument.
  template <class T>
  void option(const std::string& names, T& into, const std::string& help, bool required = false);
  void flag(const std::string& names, bool& into, const std::string& help);
  void choice(const std::string& names, std::string& into, const std::vector<std::string>& choices,
              const std::string& help);

  /// Admits any words, in place of positional arguments. `other_words` has them in the order in which they
  /// came.
  void keep_other_words(const std::string& name, const std::string& help);
  std::vector<std::string> other_words() const;

  void shape_options(profile::ShapeFlags& shapes);
  void plugin_option(std::vector<std::string>& plugins);
  void target_options(api::ModelRequest& request);
  void model_options(api::ModelRequest& request);
  void fix_options(api::FixRequest& request);
  void proof_options(std::vector<fs::path>& inputs, std::optional<fs::path>& python);

  void offer_html_and_sarif() { formats_.insert(formats_.end(), {"html", "sarif"}); }

  /// Prints a result in the format that was asked for, and writes the reports.
  void print(const Rendering& rendering) const;
  template <class Result>
  void print(const Result& result, std::string (*text)(const Result&, diag::Style),
             std::string (*json)(const Result&)) const {
    print({[&](diag::Style style) { return text(result, style); }, [&] { return json(result); }});
  }

  std::string name() const;
  /// The long ones.
  std::vector<std::string> flags() const;
  bool was_chosen() const;
  /// Fails now, not after the work, if a report could not be written.
  void check_reports() const;
  std::function<Status()> run;

 private:
  std::vector<std::string> positional_arguments() const;

  CLI::App& app_;
  std::vector<std::string> formats_{"text", "json"};
  std::string format_ = "text";
  std::vector<fs::path> reports_;
};

/// Makes a command that lasts as long as the program.
using AddCommand =
    std::function<Command&(const std::string& name, const std::string& summary, const std::string& example)>;

void add_check(const AddCommand& add);
void add_fix(const AddCommand& add);
void add_verify(const AddCommand& add);
void add_reduce(const AddCommand& add);
void add_build(const AddCommand& add);
void add_targets(const AddCommand& add);
void add_rules(const AddCommand& add);
void add_explain(const AddCommand& add);
void add_profile(const AddCommand& add);

}  // namespace trtmend::cli
