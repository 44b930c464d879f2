#include <algorithm>
#include <cstdlib>

#include "cli/command.h"
#include "support/error.h"
#include "support/text.h"

namespace trtmend::cli {
namespace {

std::string format_of(const fs::path& report) {
  const std::string extension = lower_case(trim(report.extension().string(), "."));
  return extension == "txt" ? "text" : extension;
}

std::string render(const Rendering& rendering, std::string_view format, diag::Style style) {
  if (format == "text") return rendering.text(style);
  return format == "json" ? rendering.json() : format == "html" ? rendering.html() : rendering.sarif();
}

bool wants_colour() {
  const char* no_colour = std::getenv("NO_COLOR");
  return stdout_is_terminal() && (no_colour == nullptr || *no_colour == '\0');
}

}  // namespace

void complain(std::string_view message) {
  std::fputs(("trtmend: error: " + printable(message) + "\n").c_str(), stderr);
}

void Command::check_reports() const {
  for (const fs::path& report : reports_) {
    if (std::ranges::count(formats_, format_of(report)) == 0) {
      fail("the name of a report must end in {}",
           formats_.size() == 2 ? ".txt or .json" : ".txt, .json, .html or .sarif");
    }
    for (const std::string& input : positional_arguments()) {
      if (same_file(input, report)) fail("the report {} would overwrite an input", code(report.string()));
    }
    const TemporaryFolder can_be_written(fs::absolute(report).parent_path());
  }
}

void Command::print(const Rendering& rendering) const {
  for (const fs::path& report : reports_) replace_file(report, render(rendering, format_of(report), {}));
  fmt::print("{}", render(rendering, format_, {wants_colour()}));
  if (std::fflush(stdout) != 0) fail("cannot write to standard output");
}

}  // namespace trtmend::cli
