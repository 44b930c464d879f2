#include "logs/reading.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "logs/weigh.h"
#include "support/text.h"

namespace trtmend::logs {
namespace {

/// Bounds on the work and memory that a log of repeated errors can cost.
constexpr int kMostOfOnePattern = 200;
constexpr size_t kLongestText = 600;

/// What is printed as an error and is none, or repeats that there was one. It is cut out, not matched, because
/// a paste may have joined it to the error itself.
const RE2& noise() {
  static const RE2 kNoise(
      R"((?:\d: )?(?:\S+ )?Error Code 2: Internal Error \(Assertion engine(?:Ptr)? != nullptr failed\. ?\)?)"
      R"(|Could not register plugin creator -? ?\S+ version \d+)"
      R"(|(?:\S+ )?Error Code 1: Cuda Runtime \(In catchCudaError at [^)]*\))"  // TensorRT-RTX's probe for a
                                                                                // GPU.
      R"(|Unable to determine GPU memory usage.*)"
      R"(|=+ CAPTURED STD\w+ =+)",
      RE2::Latin1);
  return kNoise;
}

/// The message as a person would quote it: no times, source lines or dump of the node.
std::string gist(std::string text) {
  static const RE2 kDump(
      R"re(\b(?:input|output|name|op_type|domain|doc_string|s|raw_data): "(?:\\.|[^"\\])*" ?|attribute \{.*\} ?)re",
      RE2::Latin1);
  static const RE2 kPrefix(
      R"(^(?:[:|\- ]|\[TRT\]|Error\[\d+\]:|\d+: |parser:|ERROR:|\S+:\d+(?::| In function \w+:)|\[\d\d[-/\d :.]+\]|In node -?\d+ (?:with name:.*? and operator: ?\w* )?\(\w+\):)+)",
      RE2::Latin1);
  static const RE2 kNextPrefix(R"((?: /)?(?: ?\[\d\d[-/\d :.]+\]| ?\[TRT\])+$)", RE2::Latin1);
  RE2::GlobalReplace(&text, kDump, "");
  RE2::Replace(&text, kPrefix, "");
  RE2::Replace(&text, kNextPrefix, "");
  return std::string(trim(text));
}

/// Programs print several errors under one mark, or under none.
std::vector<std::string> separate_errors(const std::string& text) {
  static const RE2 kStart(R"((While parsing node number|In node -?\d+ (?:with|\()|(?:\S+ )?Error Code \d+:))",
                          RE2::Latin1);
  std::vector<std::string> pieces;
  const char* begin = text.data();
  bool has_code = false;
  re2::StringPiece rest(text);
  for (re2::StringPiece start; RE2::FindAndConsume(&rest, kStart, &start);) {
    const bool is_code = start.ends_with(":");
    if ((!is_code || has_code) && start.data() > begin)
      pieces.emplace_back(std::exchange(begin, start.data()), start.data());
    has_code = is_code;
  }
  pieces.emplace_back(begin, text.data() + text.size());
  return pieces;
}

class Reader {
 public:
  void take(const Message& message) {
    const Run::Verdict verdict = run_.read(message);
    if (verdict == Run::Verdict::Failed) {
      failed_ = true;
      settled_ = seen_.size();
    } else if (verdict == Run::Verdict::Passed) {
      // The run got over whatever it complained of.
      passed_ = true;
      seen_.erase(std::remove_if(seen_.begin() + static_cast<ptrdiff_t>(settled_), seen_.end(),
                                 [](const Seen& each) { return each.cause.weight != Weight::Hint; }),
                  seen_.end());
      counts_.clear();
    } else if (message.level != Level::Chatter && message.level != Level::Banner) {
      take_complaint(message);
    }
  }

  Reading finish() && {
    std::vector<Cause> causes;
    for (Seen& each : seen_) {
      if (each.report < reports_.size()) each.cause.blamed = reports_[each.report];
      causes.push_back(std::move(each.cause));
    }
    const bool only_hints =
        std::ranges::all_of(causes, [](const Cause& each) { return each.weight == Weight::Hint; });
    causes = weigh(std::move(causes), run_);
    if (failed_ || !only_hints) {
      if (causes.empty())
        causes.push_back(
            {.meaning = "the run failed, and the log holds no error", .advice = info(Kind::Other).advice});
      return {std::move(run_), Outcome::Failed, std::move(causes)};
    }
    if (passed_ || run_.made_an_engine) return {std::move(run_), Outcome::Passed, {}, std::move(causes)};
    return {std::move(run_), Outcome::Unfinished, std::move(causes)};
  }

 private:
  struct Seen {
    Cause cause;
    size_t report;
  };

  void take_complaint(const Message& message) {
    static const RE2 kError(R"(Error Code:? \d|Error\[\d|\w(?:Error|Exception): |(?i:\berror: )|Assertion)",
                            RE2::Latin1);
    const auto is_error = [&](const std::string& text) {
      return message.level == Level::Error ||
             (message.level == Level::Plain && RE2::PartialMatch(text, kError));
    };
    std::string text = flatten(message.text);
    const Pattern* any = match(text);
    if ((any == nullptr && !is_error(text)) || ++counts_[any] > kMostOfOnePattern) return;
    RE2::GlobalReplace(&text, noise(), "");
    for (const std::string& piece : separate_errors(text)) {
      if (message.level == Level::Warning && !opens_parser_report(piece)) {
        note(piece, message, false, std::string::npos);
        continue;
      }
      ParserReport report = opens_parser_report(piece) || reports_.empty() ? ParserReport() : reports_.back();
      const bool is_part = report.read(piece);
      if (is_part && (opens_parser_report(piece) || reports_.empty())) reports_.emplace_back();
      if (is_part) reports_.back() = report;
      // The builder's complaint comes first, and then the parser says where it was.
      note(piece, message, is_error(piece) || is_part, reports_.size() - (is_part ? 1 : 0));
    }
  }

  void note(const std::string& piece, const Message& message, bool is_error, size_t report) {
    Cause cause{.text = gist(piece), .line = message.line, .last_parsed = run_.last_parsed};
    const Pattern* pattern = match(cause.text);
    // Where a report has lost its text, the name of the parser's function may still tell.
    if (cause.text.empty()) pattern = match(piece);
    if (pattern == nullptr && (!is_error || std::ranges::count(cause.text, ' ') == 0)) return;
    if (pattern != nullptr) {
      cause.kind = pattern->kind;
      cause.weight = message.level == Level::Warning ? Weight::Hint : pattern->weight;
      cause.advice = pattern->advice;
      cause.rule = pattern->rule;
    }
    if (message.level == Level::Warning && pattern->weight == Weight::Echo) return;
    cause.meaning = pattern != nullptr ? pattern->meaning : "trtmend does not know this error";
    cause.layer = layer_in(cause.text);
    if (cause.text.size() > kLongestText) cause.text.replace(kLongestText, std::string::npos, "...");
    seen_.push_back({std::move(cause), report});
  }

  Run run_;
  std::vector<Seen> seen_;
  std::vector<ParserReport> reports_;
  std::map<const Pattern*, int> counts_;
  size_t settled_ = 0;  // Those of `seen_` that belong to runs that failed.
  bool failed_ = false, passed_ = false;
};

}  // namespace

Reading read(std::string_view log) {
  if (is_utf16(log)) return read(from_utf16(log));
  Reader reader;
  for_each_message(log, [&](const Message& message) { reader.take(message); });
  return std::move(reader).finish();
}

}  // namespace trtmend::logs
