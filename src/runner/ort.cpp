#include "runner/ort.h"

#include <nlohmann/json.hpp>

#include <cstring>
#include <thread>

#include "runner/python.h"
#include "support/text.h"

namespace trtmend::runner {
namespace {

using Json = nlohmann::json;

constexpr const char* kWorkerSource =
#include "ort_worker.inc"
    ;

/// Paths and names need not be UTF-8, so they travel as lists of bytes.
Json as_bytes(std::string_view text) { return std::vector<uint8_t>(text.begin(), text.end()); }

}  // namespace

OrtWorker::OrtWorker(const std::optional<fs::path>& python, int share)
    : python_(choose_python(python)),
      process_({python_, "-c", kWorkerSource,
                std::to_string(std::max(std::thread::hardware_concurrency() / share, 1U))}) {}

void OrtWorker::ask_to_load(const fs::path& model, Engine engine) {
  send(Json{{"do", "load"}, {"path", as_bytes(model.string())}, {"reference", engine == Engine::Reference}}
           .dump());
}

void OrtWorker::ask_to_read(const fs::path& npz) {
  send(Json{{"do", "read"}, {"path", as_bytes(npz.string())}}.dump());
}

void OrtWorker::ask_to_run(const Arrays& inputs) {
  Json arrays = Json::array();
  for (const auto& [name, array] : inputs) {
    arrays.push_back(
        {{"name", as_bytes(name)}, {"type", array.type}, {"dims", array.dims}, {"size", array.bytes.size()}});
  }
  send(Json{{"do", "run"}, {"arrays", arrays}}.dump(), inputs);
}

void OrtWorker::send(const std::string& header, const Arrays& arrays) {
  const uint64_t size = header.size();
  // If the worker has gone, the answer says so.
  process_.send({reinterpret_cast<const char*>(&size), sizeof size});
  process_.send(header);
  for (const auto& [name, array] : arrays) process_.send(array.bytes);
}

Arrays OrtWorker::answer() {
  const auto receive = [&](size_t size) {
    std::string bytes;
    if (!process_.receive(bytes, size))
      throw RunFailed(fmt::format("{} {}", code(python_), process_.obituary()), RunFailed::Fault::Machine);
    return bytes;
  };
  uint64_t size = 0;
  std::memcpy(&size, receive(sizeof size).data(), sizeof size);
  if (size >> 32 != 0)
    throw RunFailed(fmt::format("{} does not answer like Python", code(python_)), RunFailed::Fault::Machine);
  const Json header = Json::parse(receive(size));
  if (header.contains("error")) {
    throw RunFailed(header["error"], header["machine"] ? RunFailed::Fault::Machine : RunFailed::Fault::Model);
  }
  engine_ = header.value("engine", engine_);
  Arrays arrays;
  for (const Json& each : header["arrays"])
    arrays[each["name"]] = {each["type"], each["dims"], receive(each["size"])};
  return arrays;
}

}  // namespace trtmend::runner
