#include "logs/first_error.h"

#include <re2/re2.h>

#include "logs/reading.h"
#include "support/text.h"

namespace trtmend::logs {
namespace {

std::string signature_of(const Cause& cause) {
  // In order: a tensor's or layer's name before a colon; lists and fused layers; whatever looks like a name, a
  // path or a number.
  static const RE2 kNamed(R"((\(|Layer |: )[^\s():]+: )", RE2::Latin1);
  static const RE2 kBracketed(R"(\{.*\}|\(Unnamed Layer\* \d+\)|\[[-\d, ]*\])", RE2::Latin1);
  static const RE2 kParticular(
      R"(\.\w+::?\d+|::\d+|[^\s(\[]*(?:/|_\d|node_of_)\S*|\b0x[[:xdigit:]]+|-?\b\d+\b)", RE2::Latin1);
  static const RE2 kGaps(R"([^\w!<>=]+)", RE2::Latin1);
  std::string text = cause.text;
  for (const std::string& name : {cause.layer, cause.blamed.name}) {
    if (!name.empty())
      RE2::GlobalReplace(
          &text, RE2(R"re((^|[\s("]))re" + RE2::QuoteMeta(name) + R"re(($|[\s:.,)"]))re", RE2::Latin1), "\\1 ");
  }
  RE2::GlobalReplace(&text, kNamed, "\\1");
  RE2::GlobalReplace(&text, kBracketed, " ");
  RE2::GlobalReplace(&text, kParticular, " ");
  // The parser's "false" is the same for every op, and only its function tells them apart.
  text = cause.blamed.function + " " + text;
  RE2::GlobalReplace(&text, kGaps, " ");
  return std::string(trim(text));
}

}  // namespace

std::optional<FirstError> first_error(std::string_view log) {
  const Reading reading = read(log);
  if (reading.outcome != Outcome::Failed || reading.causes.front().text.empty()) return std::nullopt;
  const Cause& cause = reading.causes.front();
  return FirstError{cause.text, cause.node(), signature_of(cause)};
}

}  // namespace trtmend::logs
