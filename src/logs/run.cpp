#include "logs/run.h"

#include <re2/re2.h>

#include <algorithm>

#include "logs/words.h"
#include "support/error.h"
#include "support/text.h"

namespace trtmend::logs {
namespace {

/// Of a verbose log's millions of lines, only those that start so are looked at further.
bool is_news(std::string_view text) {
  static constexpr std::string_view kStarts[] = {"TensorRT", "Loaded ",         "RUNNING",          "PASSED",
                                                 "Engine ",  "Finished engine", "Total Activation", "NvDs",
                                                 "nvinfer",  "successfully"};
  return !text.empty() && std::ranges::any_of(kStarts, [&](std::string_view start) {
    return text.front() == start.front() && text.starts_with(start);
  });
}

std::string_view without_prefix(std::string_view text) {
  while (!text.empty() && (text.front() == ' ' || text.front() == ':' || text.front() == '-'))
    text.remove_prefix(1);
  if (text.starts_with("[TRT]")) return without_prefix(text.substr(5));
  return text;
}

/// trtexec writes 8.6.1 as 8601, and 10.3.0 as 100300.
std::string dotted(const std::string& version) {
  const auto number = parse_integer(version);
  if (!number) return version;
  const int major = *number < 100000 ? 1000 : 10000;
  return fmt::format("{}.{}.{}", *number / major, *number % major / 100, *number % 100);
}

}  // namespace

Run::Verdict Run::read(const Message& message) {
  const std::string_view start = without_prefix(message.text);
  if (constexpr std::string_view kParsing = "Parsing node: "; start.starts_with(kParsing)) {
    last_parsed = start.substr(kParsing.size(), start.rfind(" [") - kParsing.size());
    return Verdict::None;
  }
  if ((message.level == Level::Chatter || message.level == Level::Warning) && !is_news(start))
    return Verdict::None;

  static const Words kAnyNews({"tensorrt", "trtexec", "engine", "passed", "failed", "running", "version",
                               "successfully", "total act", "nvinfer_builder"},
                              Words::Case::Any);
  if (!kAnyNews.occur_in(start)) return Verdict::None;
  static const RE2 kVersion(
      R"((?i)(?:\[TensorRT(?:-RTX)? v|TensorRT(?:[-_]RTX)?(?: \|)? version ?:? |expecting library version |builder_resource\w*\.so\.)(\d+\.\d+(?:\.\d+)?|\d{4,6}))",
      RE2::Latin1);
  static const RE2 kMention(R"((?i)TensorRT(?:[-_]RTX)?\**[-_ :=]+v?(\d{1,2}\.\d+(?:\.\d+)?))", RE2::Latin1);
  static const RE2 kRtx(R"((?i)tensorrt[-_]rtx)", RE2::Latin1);
  static const RE2 kCommand(
      R"((?:\] # |\| Command: )([^\r\n\x1b]+)|(?m)^(?:\S*[$#>] )?(\S*trtexec(?:\.exe)? +--[^\r\n\x1b]+))",
      RE2::Latin1);
  static const RE2 kEngine(
      R"(Engine (?:generation completed|built in|build completed|deserialized in)|Finished engine building|Total Activation Memory|export success|successfully loaded ')",
      RE2::Latin1);
  static const RE2 kPassed(R"(^PASSED (?:TensorRT|\| Runtime)|serialize cuda engine to file.* successfully)",
                           RE2::Latin1);
  static const RE2 kFailed(R"(^FAILED (?:TensorRT|\| Runtime))", RE2::Latin1);

  const std::string text = flatten(start);
  if ((version.empty() || version_is_hearsay) && RE2::PartialMatch(text, kVersion, &version)) {
    version = dotted(version);
    version_is_hearsay = false;
  }
  if (version.empty()) version_is_hearsay = RE2::PartialMatch(text, kMention, &version);
  is_rtx |= RE2::PartialMatch(text, kRtx);
  const bool tells_of_engine = RE2::PartialMatch(text, kEngine);
  made_an_engine |= tells_of_engine;
  const bool failed = RE2::PartialMatch(text, kFailed);
  // In a log of several runs, the one that failed is the one to explain.
  if (std::string logged, typed; (failed || command.empty()) &&
                                 RE2::PartialMatch({start.data(), start.size()}, kCommand, &logged, &typed)) {
    command = flatten(logged + typed);
  }
  return failed                             ? Verdict::Failed
         : RE2::PartialMatch(text, kPassed) ? Verdict::Passed
         : tells_of_engine                  ? Verdict::MadeAnEngine
                                            : Verdict::None;
}

std::optional<target::Target> Run::target() const {
  for (const target::Target& each : target::Target::all()) {
    if (fmt::format("{}{}.", is_rtx ? "rtx-" : "", version)
            .starts_with(fmt::format("{}.", each.release().name)))
      return each;
  }
  return std::nullopt;
}

}  // namespace trtmend::logs
