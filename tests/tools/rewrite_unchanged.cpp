// Reads and analyses a model, and writes it back: rewrite_unchanged MODEL OUT

#include "analysis/facts.h"
#include "onnx/read.h"
#include "onnx/write.h"
#include "support/error.h"

int main(int argc, char** argv) try {
  using namespace trtmend;
  if (argc != 3) fail("usage: rewrite_unchanged MODEL OUT");
  const auto model = onnx::read(argv[1]);
  const analysis::Facts facts(*model);
  onnx::write(*model, argv[2]);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
