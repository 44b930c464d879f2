#include "api/profile.h"

#include <cstdio>

#include "cli/command.h"
#include "support/error.h"
#include "support/text.h"

namespace trtmend::cli {
namespace {

/// Unknown flags are taken for trtexec's, so a slip in one of ours must be caught here.
void refuse_slips(const std::string& word) {
  static constexpr std::string_view kOwn[] = {"target",    "format",    "style",    "shapes",
                                              "minShapes", "optShapes", "maxShapes"};
  constexpr size_t kLongestSlip = 12;
  const std::string flag = lower_case(word.substr(0, word.find('=')));
  if (!flag.starts_with("--") || flag.size() > kLongestSlip) return;
  const auto guess = nearest(flag.substr(2), kOwn);
  if (guess && lower_case(*guess) != flag.substr(2) && guess->front() == flag[2])
    fail("{} is unknown; did you mean --{}?", code(word.substr(0, flag.size())), *guess);
}

std::string standard_input() {
  std::string text;
  for (int c = 0; (c = std::getchar()) != EOF;) text += static_cast<char>(c);
  return text;
}

}  // namespace

void add_profile(const AddCommand& add) {
  Command& command =
      add("profile", "Check min/opt/max shapes against a model, and complete or propose them",
          "trtmend profile model.onnx\n"
          "  trtmend profile model.onnx --minShapes=x:1x3x64x64 --optShapes=... --maxShapes=...\n"
          "  trtmend profile trtexec --onnx=model.onnx --shapes=x:4x3x64x64 --fp16");
  const auto request = std::make_shared<api::ProfileRequest>();
  command.keep_other_words("model",
                           "An ONNX model, then trtexec's shape flags, a whole trtexec or Polygraphy line, or "
                           "ONNX Runtime's provider options; - reads them from standard input");
  command.option("-t,--target", request->target, "A release or a platform; the newest by default");
  command.plugin_option(request->plugins);
  command.choice("--style", request->style, {api::kStyleNames.begin(), api::kStyleNames.end()},
                 "The program to write the profile for");
  command.run = [&command, request] {
    for (const std::string& word : command.other_words()) {
      refuse_slips(word);
      if (word != "--") request->line.push_back(word == "-" ? standard_input() : word);
    }
    const api::ProfileResult result = api::check_profile(*request);
    command.print(result, api::to_text, api::to_json);
    return result.blocks() ? kBlocked : kClear;
  };
}

}  // namespace trtmend::cli
