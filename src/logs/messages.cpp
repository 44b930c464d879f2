#include "logs/messages.h"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <optional>

#include "logs/words.h"

namespace trtmend::logs {
namespace {

constexpr size_t npos = std::string_view::npos;
/// Lines are joined up to this, which bounds the work on any one message.
constexpr size_t kLongestMessage = 16 << 10;

struct Mark {
  Level level;
  size_t begin, end;
};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

std::optional<Level> level_of(std::string_view word) {
  if (word.size() == 1) {
    switch (word[0]) {
      case 'E':
      case 'F':
      case '!': return Level::Error;
      case 'W': return Level::Warning;
      case 'I':
      case 'V':
      case 'X': return Level::Chatter;
      default: return std::nullopt;
    }
  }
  static constexpr std::pair<std::string_view, Level> kWords[] = {
      {"ERROR", Level::Error},     {"error", Level::Error},     {"FATAL", Level::Error},
      {"critical", Level::Error},  {"WARNING", Level::Warning}, {"WARN", Level::Warning},
      {"warning", Level::Warning}, {"INFO", Level::Chatter},    {"info", Level::Chatter},
      {"DEBUG", Level::Chatter},   {"debug", Level::Chatter},   {"VERBOSE", Level::Chatter}};
  const auto* found = std::ranges::find(kWords, word, &std::pair<std::string_view, Level>::first);
  return found != std::end(kWords) ? std::optional(found->second) : std::nullopt;
}

/// `[E]`, `[error]`, ROS's `[WARN 17.5]`, ONNX Runtime's `[E:onnxruntime:...]` and `[2025-04-04 15:41:58
/// ERROR]`.
std::optional<Mark> bracketed_mark(std::string_view line, size_t from) {
  constexpr size_t kLongestMark = 120;
  for (size_t open = line.find('[', from); open != npos; open = line.find('[', open + 1)) {
    // `x[E]` is a shape. A colour code ends in `m`.
    if (open > 0 && std::isalnum(static_cast<unsigned char>(line[open - 1])) != 0 && line[open - 1] != 'm')
      continue;
    // Nearly every line of a large log has one of these.
    if (open + 2 < line.size() && line[open + 2] == ']') {
      if (const auto level = level_of(line.substr(open + 1, 1))) return Mark{*level, open, open + 3};
      continue;
    }
    std::string_view inside = line.substr(open + 1, kLongestMark);
    const size_t close = inside.find(']');
    if (close == npos || close == 0) continue;
    inside = inside.substr(0, close);
    std::string_view word = inside;
    if (is_digit(inside.front())) {
      if (!is_upper(inside.back())) continue;
      word = inside.substr(inside.rfind(' ') + 1);
    } else if (inside.size() > 1) {
      word = inside.substr(1).starts_with(":onnxruntime") ? inside.substr(0, 1)
                                                          : inside.substr(0, inside.find(' '));
      if (word.size() == 1 && inside[1] == ' ') continue;
    }
    if (word == "TRT") continue;
    if (const auto level = level_of(word)) return Mark{*level, open, open + close + 2};
  }
  return std::nullopt;
}

/// `WARNING:` or `- INFO -` near the start of a line, or Triton's `E0526 16:43:07`.
std::optional<Mark> bare_mark(std::string_view line) {
  constexpr size_t kLongestPrefix = 64;
  for (size_t begin = 0; begin < std::min(line.size(), kLongestPrefix); ++begin) {
    if (!is_upper(line[begin])) continue;
    size_t end = begin;
    while (end < line.size() && (is_upper(line[end]) || line[end] == '_')) ++end;
    const std::string_view rest = line.substr(end);
    const bool is_glog = end == begin + 1 && rest.size() > 7 && rest[4] == ' ' && rest[7] == ':' &&
                         std::ranges::all_of(rest.substr(0, 4), is_digit);
    if (is_glog || (end > begin + 1 && (rest.starts_with(':') || rest.starts_with(' ')))) {
      if (const auto level = level_of(line.substr(begin, end - begin)))
        return Mark{*level, begin, is_glog ? end + rest.find("] ") + 1 : end + 1};
    }
    begin = end;
  }
  return std::nullopt;
}

std::optional<Mark> next_mark(std::string_view line, size_t from) {
  const std::optional<Mark> mark = bracketed_mark(line, from);
  const size_t banner = line.substr(0, mark ? mark->begin : npos).find("&&&& ", from);
  if (banner != npos) return Mark{Level::Banner, banner, banner + 5};
  return mark || from > 0 ? mark : bare_mark(line);
}

/// Whether an unmarked line plainly tells of a failure.
bool opens_trouble(std::string_view line) {
  static const Words kTrouble(
      {"Error", "rror:", "In node ", "While parsing", "Assertion", "Traceback", "terminate called",
       "Segmentation", "Aborted", "Killed", "Failed to", "Could not"},
      Words::Case::Exact);
  return kTrouble.occur_in(line);
}

constexpr size_t kBlock = 16;

/// Flattens the block after `in[0]` as one vector operation. Returns false if that was not enough for it.
bool flatten_plain_block(const char* in, char* out) {
  std::array<signed char, kBlock> flat{};
  unsigned char is_odd = 0;
  for (size_t i = 0; i < kBlock; ++i) {
    const auto byte = static_cast<signed char>(in[i + 1]);
    const auto before = static_cast<signed char>(in[i]);
    is_odd |= static_cast<int>(byte < 0) | static_cast<int>(byte == '\x1b') |
              static_cast<int>(std::max(byte, before) <= ' ');
    flat[i] = std::max<signed char>(byte, ' ');
  }
  std::memcpy(out, flat.data(), kBlock);
  return is_odd == 0;
}

class Cutter {
 public:
  explicit Cutter(const std::function<void(const Message&)>& visit) : visit_(visit) {}

  void take(std::string_view line) {
    ++number_;
    std::optional<Mark> mark = next_mark(line, 0);
    // What stands before a line's first mark is a time or a program's name, unless it is too long for that.
    constexpr size_t kLongestPrefix = 80;
    constexpr size_t kLongestTime = 30;
    const std::string_view before = line.substr(0, mark ? mark->begin : npos);
    if (!mark || before.size() > kLongestPrefix ||
        (before.size() > kLongestTime && mark->level > Level::Warning && opens_trouble(before)))
      take_unmarked(before);
    while (mark) {
      const std::optional<Mark> next = next_mark(line, mark->end);
      open(mark->level, line.substr(mark->end, next ? next->begin - mark->end : npos));
      mark = next;
    }
  }

  void flush() {
    if (!text_.empty()) visit_({level_, text_, first_line_});
    text_.clear();
  }

 private:
  void open(Level level, std::string_view text) {
    flush();
    level_ = level;
    first_line_ = number_;
    is_troubled_ = false;
    // These have no second line, so they need no copy.
    if (level == Level::Chatter || level == Level::Banner) return visit_({level, text, number_});
    text_ = text.substr(0, kLongestMessage);
  }

  void take_unmarked(std::string_view line) {
    if (line.empty()) return;
    const bool is_full = text_.size() > kLongestMessage;
    // Trouble starts a message of its own, unless it is the next line of some.
    const bool may_end = is_full || (level_ != Level::Error && !is_troubled_);
    const bool is_trouble = may_end && opens_trouble(line);
    if (level_ == Level::Chatter || level_ == Level::Banner || is_trouble ||
        (is_full && level_ != Level::Error)) {
      open(Level::Plain, line);
      is_troubled_ = is_trouble;
    } else if (!is_full) {  // The rest of a long error is the dump of a node's body.
      text_.append("\n").append(line.substr(0, kLongestMessage));
    }
  }

  const std::function<void(const Message&)>& visit_;
  Level level_ = Level::Chatter;
  std::string text_;
  bool is_troubled_ = false;
  size_t first_line_ = 0, number_ = 0;
};

}  // namespace

void for_each_message(const Source& log, const std::function<void(const Message&)>& visit) {
  Cutter cutter(visit);
  for_each_line(log, [&](std::string_view line) { cutter.take(line); });
  cutter.flush();
}

std::string flatten(std::string_view text) {
  static constexpr std::pair<std::string_view, char> kTypography[] = {
      {"\u00a0", ' '}, {"\ufeff", ' '}, {"\u201c", '"'}, {"\u201d", '"'}, {"\u2018", '\''}, {"\u2019", '\''}};
  std::string flat(text.size(), ' ');
  char* out = flat.data();
  bool after_space = true;
  for (size_t i = 0, next_block = 1; i < text.size(); ++i) {
    if (i >= next_block && !after_space) {
      for (; i + kBlock < text.size() && flatten_plain_block(&text[i - 1], out); i += kBlock, out += kBlock) {
      }
      after_space = out[-1] == ' ';
      next_block = i + kBlock;
    }
    char c = text[i];
    if (c == '\x1b' && text.substr(i + 1).starts_with('[')) [[unlikely]] {
      i = std::min(text.find_first_not_of("0123456789;?", i + 2), text.size());
      continue;
    }
    if (static_cast<unsigned char>(c) >= 0x80) [[unlikely]] {
      for (const auto& [fancy, plain] : kTypography) {
        if (!text.substr(i).starts_with(fancy)) continue;
        c = plain;
        i += fancy.size() - 1;
        break;
      }
    }
    // Without a branch, since no processor can foresee the spaces.
    const bool is_space = static_cast<unsigned char>(c) <= ' ';
    *out = static_cast<char>(std::max<unsigned char>(c, ' '));
    out += 1 - (static_cast<int>(is_space) & static_cast<int>(after_space));
    after_space = is_space;
  }
  flat.resize(out - flat.data());
  if (flat.ends_with(' ')) flat.pop_back();
  return flat;
}

}  // namespace trtmend::logs
