#pragma once

#include <map>
#include <optional>

#include "ir/tensor.h"
#include "runner/process.h"
#include "support/error.h"

namespace trtmend::runner {

struct Array {
  ir::Type type =
      ir::Type::Unknown;  ///< Unknown for what is not a tensor of numbers; `bytes` is then its text.
  std::vector<int64_t> dims;
  std::string bytes;

  ir::Tensor view() const { return {.type = type, .dims = dims, .payload = bytes}; }
};

using Arrays = std::map<std::string, Array, std::less<>>;

/// The model did not load or run.
class RunFailed : public Error {
 public:
  enum class Fault {
    Model,    ///< The runtime refused it, or these inputs.
    Machine,  ///< No Python, no onnxruntime, no memory.
  };
  RunFailed(const std::string& message, Fault whose) : Error(message), fault(whose) {}
  Fault fault;
};

/// ONNX Runtime, without graph optimisation, in a Python process of its own. Requests are answered in order, so
/// two workers run side by side if both are asked before either answer is read.
class OrtWorker {
 public:
  /// Without `python`: the interpreter beside this program, or else `python3`. It takes its `share` of the
  /// cores.
  explicit OrtWorker(const std::optional<fs::path>& python, int share = 1);

  enum class Engine {
    Best,  ///< ONNX Runtime, or where that cannot load the model ONNX's reference evaluator.
    Reference,
  };
  void ask_to_load(const fs::path& model, Engine engine = Engine::Best);
  void ask_to_run(const Arrays& inputs);
  void ask_to_read(const fs::path& npz);
  /// Throws RunFailed.
  Arrays answer();

  /// The name of what loaded the model.
  const std::string& engine() const { return engine_; }

 private:
  void send(const std::string& header, const Arrays& arrays = {});

  std::string python_;
  Process process_;
  std::string engine_;
};

}  // namespace trtmend::runner
