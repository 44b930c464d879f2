// The quick ways through a log's bytes, held to plain ones on seeded random text.

#include <gtest/gtest.h>
#include <re2/re2.h>

#include <random>

#include "logs/messages.h"
#include "logs/words.h"

namespace trtmend::logs {
namespace {

std::string random_text(std::mt19937& random, const std::vector<std::string>& rare) {
  std::string text;
  for (size_t pieces = random() % 30; pieces > 0; --pieces)
    text += random() % 4 == 0 ? rare[random() % rare.size()] : std::string(random() % 12, 'x');
  return text;
}

TEST(Flatten, AgreesWithRegularExpressions) {
  std::mt19937 random(1);
  for (int i = 0; i < 3000; ++i) {
    const std::string text = random_text(random, {" ", " ", "\n", "\t ", "\x1b[31m", "\u00a0", "\u00e9"});
    std::string expected = text;
    RE2::GlobalReplace(&expected, R"(\x1b\[31m)", "");
    RE2::GlobalReplace(&expected, R"([\s\x{a0}]+)", " ");
    RE2::GlobalReplace(&expected, "^ | $", "");
    ASSERT_EQ(flatten(text), expected);
  }
}

TEST(Words, AgreeWithRegularExpressions) {
  const Words exact({"Error", "Errand", "rror:"}, Words::Case::Exact);
  const Words any({"Error", "Errand", "rror:"}, Words::Case::Any);
  std::mt19937 random(2);
  for (int i = 0; i < 3000; ++i) {
    const std::string text = random_text(random, {"Erro", "Error", "ERROR", "errand", "rror", ":", "r"});
    ASSERT_EQ(exact.occur_in(text), RE2::PartialMatch(text, "Error|Errand|rror:")) << text;
    ASSERT_EQ(any.occur_in(text), RE2::PartialMatch(text, "(?i)Error|Errand|rror:")) << text;
  }
}

}  // namespace
}  // namespace trtmend::logs
