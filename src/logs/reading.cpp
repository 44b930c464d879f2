#include "logs/reading.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <utility>

#include "logs/weigh.h"
#include "logs/words.h"
#include "support/text.h"

namespace trtmend::logs {
namespace {

/// Bounds on the work and memory that a log of repeated errors can cost.
constexpr int kMostOfOnePattern = 100;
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
      R"(|Your ONNX model has been generated with \w+ weights.*?down to \w+\.?|Make sure (?:in|out)put \S+ has Int64 binding)"
      R"(|Deserialize engine failed because file path: \S+ open error)"  // DeepStream, before it builds one.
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
  static const RE2 kStart(
      R"((While parsing node number|In node -?\d+ (?:with|\()|Traceback \(most|terminate called|Segmentation fault|(?:\S+ )?Error Code \d+:))",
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

/// A long message, from shortly before the words that gave it away.
std::string excerpt(std::string text, const Pattern* pattern) {
  constexpr size_t kLeadIn = 200;
  if (text.size() <= kLongestText) return text;
  const size_t at = pattern != nullptr ? position_of(*pattern, text) : 0;
  if (at > kLongestText - kLeadIn) text.replace(0, text.rfind(' ', at - kLeadIn) + 1, "... ");
  return text.size() > kLongestText ? text.replace(kLongestText, std::string::npos, "...") : text;
}

class Reader {
 public:
  void take(const Message& message) {
    is_blank_ = is_blank_ && flatten(message.text).empty();
    switch (run_.read(message)) {
      case Run::Verdict::Failed:
        failed_ = true;
        settled_ = seen_.size();
        return;
      case Run::Verdict::Passed: passed_ = true; return forget([](const Seen&) { return true; });
      case Run::Verdict::MadeAnEngine:
        // A script may go on to its next model, so only what a build gets over is forgotten.
        passed_ = true;
        forget([](const Seen& each) {
          return !each.is_error || each.cause.weight == Weight::Unknown ||
                 each.cause.kind == Kind::EngineMismatch ||
                 (each.cause.weight == Weight::Echo && each.cause.blamed.name.empty());
        });
        break;
      case Run::Verdict::None: break;
    }
    if (message.level != Level::Chatter && message.level != Level::Banner) take_complaint(message);
  }

  Reading finish() && {
    std::vector<Cause> causes;
    for (Seen& each : seen_) causes.push_back(std::move(each.cause));
    const bool only_hints = std::ranges::all_of(causes, is_hint);
    Reading reading{.run = std::move(run_), .is_blank = is_blank_};
    causes = weigh(std::move(causes), reading.run);
    reading.outcome = failed_ || !only_hints ? Outcome::Failed
                      : passed_              ? Outcome::Passed
                                             : Outcome::Unfinished;
    if (failed_ && causes.empty())
      causes.push_back(
          {.meaning = "the run failed, and the log holds no error", .advice = info(Kind::Other).advice});
    (reading.outcome == Outcome::Passed ? reading.warnings : reading.causes) = std::move(causes);
    return reading;
  }

 private:
  struct Seen {
    Cause cause;
    const Pattern* counted_as;
    bool is_error;
  };

  static bool is_hint(const Cause& cause) { return cause.is_warning || cause.weight == Weight::Hint; }

  /// The run got over these. Its warnings stay, and so does all that belongs to a run that failed.
  void forget(bool (*test)(const Seen&)) {
    const auto is_over = [&](const Seen& each) {
      return !is_hint(each.cause) && test(each) && counts_[each.counted_as]-- > 0;
    };
    seen_.erase(std::remove_if(seen_.begin() + static_cast<ptrdiff_t>(settled_), seen_.end(), is_over),
                seen_.end());
    report_ = {};
    reported_ = awaiting_report_ = seen_.size();
  }

  void take_complaint(const Message& message) {
    static const RE2 kError(R"(Error Code:? \d|Error\[\d|\w(?:Error|Exception): |(?i:\berror: )|Assertion)",
                            RE2::Latin1);
    static const Words kPartsOfIt({"error", "exception", "assertion"}, Words::Case::Any);
    const auto is_error = [&](const std::string& text) {
      return message.level == Level::Error ||
             (message.level == Level::Plain && kPartsOfIt.occur_in(text) && RE2::PartialMatch(text, kError));
    };
    std::string text = flatten(message.text);
    const Pattern* any = match(text);
    if ((any == nullptr && !is_error(text)) || counts_[any] >= kMostOfOnePattern) return;
    RE2::GlobalReplace(&text, noise(), "");
    for (const std::string& piece : separate_errors(text)) {
      // Some releases print a kernel that they skip as an error.
      const bool is_warning = (message.level == Level::Warning && !opens_parser_report(piece)) ||
                              piece.find("Skipping tactic") != std::string::npos;
      const bool is_part = !is_warning && add_to_report(piece);
      const bool sure = !is_warning && (is_part || is_error(piece));
      if (auto cause = cause_in(piece, message.line, is_warning, sure)) {
        seen_.push_back({std::move(*cause), any, sure});
        ++counts_[any];
      }
      if (!is_part) continue;
      for (size_t i = reported_; i < seen_.size(); ++i) {
        if (!seen_[i].cause.is_warning) seen_[i].cause.blamed = report_;
      }
      awaiting_report_ = seen_.size();
    }
  }

  /// The builder's complaint comes first, and then the parser says in several messages where it was.
  bool add_to_report(const std::string& piece) {
    const bool opens = opens_parser_report(piece);
    ParserReport report = opens ? ParserReport() : report_;
    if (!report.read(piece)) return false;
    if (opens) reported_ = awaiting_report_;
    report_ = std::move(report);
    return true;
  }

  std::optional<Cause> cause_in(const std::string& piece, size_t line, bool is_warning, bool is_error) const {
    Cause cause{.text = gist(piece), .line = line, .last_parsed = run_.last_parsed, .is_warning = is_warning};
    // Where a report has lost its text, the name of the parser's function may still tell.
    const Pattern* pattern = match(cause.text.empty() ? piece : cause.text);
    if (pattern == nullptr && (!is_error || std::ranges::count(cause.text, ' ') == 0)) return std::nullopt;
    if (pattern != nullptr) {
      if (is_warning && pattern->weight == Weight::Echo) return std::nullopt;
      cause.kind = pattern->kind;
      cause.weight = pattern->weight;
      cause.advice = pattern->advice;
      cause.rule = pattern->rule;
    }
    cause.meaning = pattern != nullptr ? pattern->meaning : "trtmend does not know this error";
    cause.layer = layer_in(cause.text);
    cause.text = excerpt(std::move(cause.text), pattern);
    return cause;
  }

  Run run_;
  std::vector<Seen> seen_;
  std::map<const Pattern*, int> counts_;
  ParserReport report_;
  // Places in `seen_`: where the causes of `report_` begin and end, and where those of failed runs end.
  size_t reported_ = 0, awaiting_report_ = 0, settled_ = 0;
  bool is_blank_ = true, failed_ = false, passed_ = false;
};

}  // namespace

Reading read(const Source& log) {
  Reader reader;
  for_each_message(log, [&](const Message& message) { reader.take(message); });
  return std::move(reader).finish();
}

}  // namespace trtmend::logs
