// libFuzzer's entry into the parsers of our own.

#include "fuzz.h"

#include "logs/first_error.h"
#include "onnx/read.h"
#include "profile/command_line.h"
#include "repair/repair.h"
#include "support/error.h"
#include "support/text.h"

namespace trtmend {
namespace {

void fuzz_model(std::string_view bytes) {
  static const std::vector<target::Target> targets = target::Target::all();
  const auto model = onnx::read_bytes(std::string(bytes), "fuzz.onnx");
  analysis::Facts facts(*model);
  repair::diagnose(*model, facts, {.target = targets[bytes.size() % targets.size()]});
}

/// A line for each flag.
void fuzz_shapes(std::string_view text) {
  static const auto model = onnx::read_text(R"(<ir_version: 8, opset_import: ["": 17]>
      g (float[n, 3, h] x, float[n] y, int64[2] size) => (float[?, ?] z) { z = Reshape(x, size) })");
  const std::vector<std::string_view> lines = split(text, '\n');
  profile::ShapeFlags flags;
  for (size_t i = 0; i < std::min(lines.size(), flags.size()); ++i) flags[i] = lines[i];
  profile::read_command_line(flags);
  const profile::Given given = profile::read_shapes(flags, *model, target::Target::newest());
  const repair::Options options{.premises = {profile::usable_part(given, *model)}, .shapes = flags};
  analysis::Facts facts(*model, options.premises);
  repair::diagnose(*model, facts, options);
}

}  // namespace
}  // namespace trtmend

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view parser = trtmend::fuzzed_parser();
  try {
    if (parser == "model") trtmend::fuzz_model({data, size});
    if (parser == "log") trtmend::logs::first_error({data, size});
    if (parser == "shapes") trtmend::fuzz_shapes({data, size});
  } catch (const trtmend::Error&) {  // A refusal is an answer.
  }
  return 0;
}
