#include "reduce/failure.h"

#include <re2/re2.h>

#include <algorithm>

#include "logs/first_error.h"
#include "support/error.h"
#include "support/text.h"

namespace trtmend::reduce {
namespace {

/// The first line that matches.
std::optional<std::string_view> line_matching(const std::string& pattern, std::string_view log) {
  const RE2 expression("(?m)([^\n]*(?:" + pattern + ")[^\n]*)", RE2::Quiet);
  if (!expression.ok()) fail("--match is not a regular expression: {}", RE2(pattern, RE2::Quiet).error());
  re2::StringPiece line;
  if (!RE2::PartialMatch({log.data(), log.size()}, expression, &line)) return std::nullopt;
  return trim({line.data(), line.size()});
}

bool has_word(std::string_view text, std::string_view word) {
  const auto is_in_a_name = [&](size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    size_t end = at + word.size();
    // The parser may number a layer: `name_7`.
    if (text.substr(end).starts_with('_'))
      end = std::min(text.find_first_not_of("0123456789", end + 1), text.size());
    if (!is_in_a_name(at - 1) && !is_in_a_name(end)) return true;
  }
  return false;
}

}  // namespace

std::optional<Failure> Failure::of(const runner::Ending& ending, const std::string& match) {
  Failure failure;
  failure.match_ = match;
  if (!match.empty()) {
    const auto line = line_matching(match, ending.log);
    if (!line) return std::nullopt;
    failure.text_ = *line;
    failure.signature_ = match;
    return failure;
  }
  if (ending.succeeded()) return std::nullopt;
  // What a hung builder last printed depends on when it was stopped.
  const auto error =
      ending.kind == runner::Ending::Kind::Timeout ? std::nullopt : logs::first_error(ending.log);
  failure.text_ = error ? error->text : "the builder " + ending.describe();
  failure.signature_ = error ? error->signature : ending.describe();
  if (error) failure.node_ = error->node;
  return failure;
}

bool Failure::recurs_in(const runner::Ending& ending) const {
  const auto other = of(ending, match_);
  return other && other->signature_ == signature_;
}

std::vector<std::string> Failure::suspects(const Specimen& specimen,
                                           const std::vector<std::string>& flagged) const {
  enum Clue { kBlamed, kMentioned, kFlagged, kOpMentioned, kNone };
  const std::set<std::string_view> doubted(flagged.begin(), flagged.end());
  const auto is_mentioned = [&](const ir::Value* value) {
    return value != nullptr && value->name.size() > 3 && has_word(text_, value->name);
  };
  std::multimap<Clue, std::string> ranked;
  std::set<std::pair<Clue, std::string_view>> seen;
  for (const ir::Node* node : specimen.nodes()) {
    const std::string label = node->label();
    const Clue clue = label == node_                                                               ? kBlamed
                      : has_word(text_, label) || std::ranges::any_of(node->outputs, is_mentioned) ? kMentioned
                      : doubted.contains(label)                                                    ? kFlagged
                      : has_word(text_, node->op_type) ? kOpMentioned
                                                       : kNone;
    // One node of each op: if it is innocent, so are its twins, most likely.
    if (clue != kNone && node->op != ir::Op::Constant && seen.emplace(clue, node->op_type).second)
      ranked.emplace(clue, label);
  }
  std::vector<std::string> labels;
  for (auto& [clue, label] : ranked) labels.push_back(std::move(label));
  return labels;
}

}  // namespace trtmend::reduce
