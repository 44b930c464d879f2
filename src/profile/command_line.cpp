#include "profile/command_line.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "support/text.h"
#include "target/profile_limits.h"

namespace trtmend::profile {
namespace {

/// Undoes what a web page, a word processor or a terminal does to a command.
std::string as_typed(std::string text) {
  static const std::pair<RE2, const char*> kChanges[] = {{R"(\x1b\[[\d;]*m|\x{feff})", ""},
                                                         {R"([\\^`][ \t]*\r?\n|\x{a0})", " "},
                                                         {R"([\x{201c}\x{201d}])", "\""},
                                                         {R"([\x{2018}\x{2019}])", "'"},
                                                         {R"((^|\s)[\x{2013}\x{2014}]-?)", "\\1--"}};
  for (const auto& [pattern, plain] : kChanges) RE2::GlobalReplace(&text, pattern, plain);
  return text;
}

/// As a shell would, except that a backslash is a Windows path's unless it escapes a quote or a space.
void split_words(std::string_view line, std::vector<std::string>& words) {
  std::string word;
  char quote = 0;
  for (size_t i = 0; i <= line.size(); ++i) {
    const char c = i < line.size() ? line[i] : ' ';
    if (i == line.size() || (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0)) {
      if (!word.empty()) words.push_back(std::exchange(word, {}));
    } else if (c == '\\' && quote != '\'' && i + 1 < line.size() &&
               std::string_view("'\" ").find(line[i + 1]) != std::string_view::npos) {
      word += line[++i];
    } else if (c == quote || (quote == 0 && (c == '"' || c == '\''))) {
      quote = quote == 0 ? c : '\0';
    } else {
      word += c;
    }
  }
}

analysis::Point point_named(std::string_view name) {
  return analysis::kPoints[std::ranges::find(kPointNames, lower_case(name)) - kPointNames.begin()];
}

/// From a Python dict, a command line, the environment or Triton's config. A name that repeats opens a new
/// profile.
bool read_provider_options(const std::string& text, CommandLine& line) {
  static const RE2 kOption(
      R"re((?i)_profile_(min|opt|max)_shapes["']?\]?[\s:=|,]*(?:value\s*:\s*)?(?:"([^"]*)"|'([^']*)'|([^\s"']+)))re");
  re2::StringPiece rest(text);
  for (std::string point, a, b, c; RE2::FindAndConsume(&rest, kOption, &point, &a, &b, &c);) {
    line.tool = Tool::OnnxRuntime;
    std::map<std::string_view, size_t> seen;
    const std::string items = a.append(b).append(c);
    for (const std::string_view item : split(items, ',')) {
      const size_t colon = item.rfind(':');
      const size_t index = colon == std::string_view::npos ? 0 : seen[item.substr(0, colon)]++;
      line.profiles.resize(std::max(line.profiles.size(), index + 1));
      std::string& flag = line.profiles[index][point_named(point)];
      flag.append(flag.empty() ? "" : ",").append(item);
    }
  }
  return line.tool == Tool::OnnxRuntime;
}

class FlagReader {
 public:
  FlagReader(std::vector<std::string> words, CommandLine& line) : words_(std::move(words)), line_(line) {}

  void read() {
    static const RE2 kProgram(R"((?i)(?:.*[/\\])?(?:trtexec|tensorrt_rtx|(polygraphy))(?:\.exe)?)");
    static const RE2 kEnd(R"(\|+|&&?|;|\d?>.*)");
    // What comes before the program is a prompt, a log's banner or `docker run`.
    for (size_t i = 0; i < words_.size(); ++i) {
      std::string polygraphy;
      if (!RE2::FullMatch(words_[i], kProgram, &polygraphy)) continue;
      line_.is_whole = true;
      if (!polygraphy.empty()) line_.tool = Tool::Polygraphy;
      next_ = i + 1;
    }
    while (next_ < words_.size() && !RE2::FullMatch(words_[next_], kEnd)) take(words_[next_++]);
  }

 private:
  void take(const std::string& word) {
    static const RE2 kShapes(R"((?i)--(trt-)?(min|opt|max|)-?shapes)");
    const std::string flag = word.substr(0, word.find('='));
    if (std::string polygraphy, point; RE2::FullMatch(flag, kShapes, &polygraphy, &point)) {
      if (!polygraphy.empty()) line_.tool = Tool::Polygraphy;
      return take_shapes(word, point);
    }
    if (flag == "--onnx") {
      line_.is_whole = true;
      if (std::string model = value_of(word); line_.model.empty()) line_.model = std::move(model);
    } else if (flag == "--profile") {
      const auto index = parse_integer(value_of(word));
      const bool is_number = index && *index >= 0 && *index <= std::ssize(words_);
      if (!is_number)
        line_.faults.add(true, kSyntax, target::kShapeGrammar,
                         fmt::format("{} is no profile's number", code(word)));
      if (is_number) current_ = *index;
      line_.profiles.resize(std::max(line_.profiles.size(), current_ + 1));
    } else if (word.starts_with("--")) {
      if (line_.tool == Tool::Trtexec) line_.other_flags.push_back(word);
    } else if (line_.model.empty() && lower_case(fs::path(word).extension().string()).starts_with(".onnx")) {
      line_.model = word;
    }
  }

  void take_shapes(const std::string& word, const std::string& point) {
    const std::string proper = point.empty() ? "--shapes=" : fmt::format("--{}Shapes=", lower_case(point));
    if (line_.is_whole && line_.tool == Tool::Trtexec && !word.starts_with(proper)) {
      line_.faults.add(true, kSyntax, target::kFlagsMustExist,
                       fmt::format("trtexec wants {}, in this case and with no space", code(proper)));
    }
    std::string value = value_of(word);
    const auto goes_on = [&] { return line_.tool == Tool::Polygraphy || value.ends_with(','); };
    while (has_argument() && words_[next_].find(':') != std::string::npos && goes_on())
      value += (line_.tool == Tool::Polygraphy ? "," : " ") + words_[next_++];
    if (point.empty()) {
      line_.inference_shapes = value;
      return;
    }
    // Polygraphy opens a new profile by repeating a flag.
    size_t index = current_;
    while (line_.tool == Tool::Polygraphy && index < line_.profiles.size() &&
           !line_.profiles[index][point_named(point)].empty())
      ++index;
    line_.profiles.resize(std::max(line_.profiles.size(), index + 1));
    line_.profiles[index][point_named(point)] = value;
  }

  bool has_argument() const { return next_ < words_.size() && !words_[next_].starts_with('-'); }

  std::string value_of(const std::string& word) {
    const size_t equals = word.find('=');
    if (equals != std::string::npos && equals + 1 < word.size()) return word.substr(equals + 1);
    return has_argument() ? words_[next_++] : "";
  }

  const std::vector<std::string> words_;
  CommandLine& line_;
  size_t next_ = 0, current_ = 0;
};

/// The flag as the release wants it; empty if it has nothing like it.
std::string fit_flag(const std::string& flag, const target::Target& target, Faults& faults) {
  const size_t equals = std::min(flag.find('='), flag.size());
  const std::string_view name = std::string_view(flag).substr(0, equals);
  const auto* known = std::ranges::find(target::kTrtexecFlags, name, &target::TrtexecFlag::name);
  if (known != target::kTrtexecFlags.end() && !target.is_in(known->releases)) {
    std::string instead = known->instead.empty()
                              ? ""
                              : std::string(known->instead) + flag.substr(std::min(equals + 1, flag.size()));
    faults
        .add(true, kSyntax, target::kFlagsMustExist,
             fmt::format("the trtexec of {} has no {}", target.title(), code(name)))
        .help = instead.empty() ? "leave it out" : "write " + code(instead);
    return instead;
  }
  static const RE2 kLongUnit(R"((\d[KMG])i?B\b)");
  std::string fitted = flag;
  if (name == "--memPoolSize" && target.has(target::kPoolSizeReadsLastLetter) &&
      RE2::GlobalReplace(&fitted, kLongUnit, "\\1") > 0) {
    faults
        .add(false, kSyntax, target::kPoolSizeReadsLastLetter,
             fmt::format("trtexec reads the size in {} as bytes", code(flag)),
             "it looks only at a unit's last letter")
        .help = "write " + code(fitted);
  }
  return fitted;
}

}  // namespace

CommandLine read_command_line(std::span<const std::string> words) {
  static const RE2 kSeveralWords(R"(\s--|^\S*trtexec\s)");
  CommandLine line;
  std::string text;
  std::vector<std::string> arguments;
  for (const std::string& word : words) {
    const std::string typed = as_typed(word);
    text += typed + " ";
    RE2::PartialMatch(typed, kSeveralWords) ? split_words(typed, arguments)
                                            : void(arguments.emplace_back(trim(typed)));
  }
  // The model's path may come before all of it.
  static const RE2 kNoPath(R"((?i)^[-{$#&]|\s--|_shapes\b|(?:trtexec|tensorrt_rtx|polygraphy)(?:\.exe)?$)");
  if (!words.empty() && !RE2::PartialMatch(as_typed(words.front()), kNoPath)) line.model = words.front();
  if (!read_provider_options(text, line)) FlagReader(std::move(arguments), line).read();
  // Without a profile of its own, trtexec builds for the shapes that it is to run.
  if (is_empty(line.profiles.front()) && line.profiles.size() == 1)
    line.profiles.front()[analysis::kOpt] = std::exchange(line.inference_shapes, {});
  return line;
}

void fit_to_release(CommandLine& line, const target::Target& target) {
  if (line.tool != Tool::Trtexec) return;
  if (line.profiles.size() > 1 && target.has(target::kOneProfileOnly))
    line.faults.add(true, kSyntax, target::kOneProfileOnly,
                    fmt::format("the trtexec of {} takes one profile only", target.title()));
  if (line.profiles.size() > 1 && std::ranges::any_of(line.profiles, is_empty))
    line.faults.add(true, kSyntax, target::kShapeGrammar, "profiles must be numbered from 0, without gaps");
  if (target.release().is_rtx()) return;
  for (std::string& flag : line.other_flags) flag = fit_flag(flag, target, line.faults);
  std::erase(line.other_flags, "");
}

}  // namespace trtmend::profile
