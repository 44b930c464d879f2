#include "runner/tensorrt.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "runner/python.h"
#include "support/error.h"
#include "support/text.h"

namespace trtmend::runner {
namespace {

using Words = std::vector<std::string>;

constexpr const char* kWorkerSource =
#include "trt_worker.inc"
    ;

constexpr int kSshFailed = 255;

/// Prints the first builder that the machine has. Its argument is the Python to ask.
constexpr std::string_view kFindBuilder =
    "for p in trtexec /usr/src/tensorrt/bin/trtexec tensorrt_rtx; do command -v $p && exit; done; "
    "for p in tensorrt tensorrt_rtx; do "
    "\"$0\" -c \"import importlib.util as u, sys; sys.exit(not u.find_spec('$p'))\" && echo package:$p && "
    "exit; done; exit 1";

std::string as_shell_line(const Words& words) {
  Words quoted;
  std::ranges::transform(words, std::back_inserter(quoted), shell_word);
  return fmt::format("{}", fmt::join(quoted, " "));
}

bool mentions(const Words& words, std::string_view text) {
  return std::ranges::any_of(words,
                             [&](const std::string& word) { return word.find(text) != std::string::npos; });
}

/// Unique, since the parent of a build's folder is a temporary one.
fs::path remote_folder(const fs::path& folder) {
  return fmt::format("/tmp/{}-{}", folder.parent_path().filename().string(), folder.filename().string());
}

void substitute(std::string& word, std::string_view mark, std::string_view text) {
  for (size_t at = 0; (at = word.find(mark, at)) != std::string::npos; at += text.size())
    word.replace(at, mark.size(), text);
}

}  // namespace

TensorRt::TensorRt(BuilderChoice choice) : choice_(std::move(choice)) {
  Words& command = choice_.command;
  if (mentions(command, "{}")) return;
  if (command.empty() || command.front().starts_with('-')) {
    find_builder();
  } else {
    program_ = {command.front()};
    command.erase(command.begin());
  }
  if (kind_ != Kind::Package) {
    const std::string name = fs::path(program_.front()).stem().string();
    if (name != "trtexec" && name != "tensorrt_rtx")
      fail("the command must say where the model goes, with {{}}");
    kind_ = name == "trtexec" ? Kind::Trtexec : Kind::TensorRtRtx;
  }
  for (const std::string_view ours : {"--onnx", "--saveEngine", "Shapes="}) {
    if (mentions(command, ours))
      fail("give the model, its shapes and the engine to trtmend, before `--`, not to the builder");
  }
  if (kind_ == Kind::TensorRtRtx && !mentions(command, "--skipInference"))
    command.emplace_back("--skipInference");
}

void TensorRt::find_builder() {
  const std::string python = choice_.ssh.empty() ? choose_python(choice_.python) : "python3";
  const Words search{"sh", "-c", std::string(kFindBuilder), python};
  const TemporaryFolder scratch;
  Job job(choice_.ssh.empty() ? search : over_ssh(as_shell_line(search), {}), scratch.path() / "log",
          choice_.time_limit);
  const Ending found = finish(job);
  const std::vector<std::string_view> lines = split(found.log, '\n');
  if (!found.succeeded() || lines.empty()) {
    fail(
        "found no trtexec, tensorrt_rtx or TensorRT Python package; install one (`pip install tensorrt-rtx` "
        "needs no GPU), "
        "or give a command after `--`");
  }
  const std::string builder(trim(lines.back()));
  program_ = {builder};
  if (!builder.starts_with("package:")) return;
  kind_ = Kind::Package;
  program_ = {python, "-c", kWorkerSource, builder.substr(builder.find(':') + 1)};
}

void TensorRt::add_trtexec_flag(std::string flag) {
  if (flag == "--int8" && mentions(choice_.command, "--stronglyTyped")) return;  // They exclude each other.
  if (is_trtexec() && !mentions(choice_.command, flag)) choice_.command.push_back(std::move(flag));
}

bool TensorRt::writes_engine() const { return kind_ != Kind::Custom || mentions(choice_.command, "{engine}"); }

Words TensorRt::words_for(const fs::path& model, const Words& shapes, const fs::path& engine) const {
  Words words = program_;
  if (kind_ != Kind::Custom) {
    words.push_back("--onnx=" + model.string());
    words.insert(words.end(), shapes.begin(), shapes.end());
    if (!engine.empty()) words.push_back("--saveEngine=" + engine.string());
  }
  for (std::string word : choice_.command) {
    if (word == "{shapes}") {
      words.insert(words.end(), shapes.begin(), shapes.end());
      continue;
    }
    // Last, since it holds the model's own text. Inside a longer word it is taken to be for a shell.
    substitute(word, "{}", model.string());
    substitute(word, "{engine}", engine.empty() ? "/dev/null" : engine.string());
    substitute(word, "{shapes}", as_shell_line(shapes));
    words.push_back(std::move(word));
  }
  return words;
}

Words TensorRt::over_ssh(const std::string& remote_command,
                         const std::optional<fs::path>& folder_to_send) const {
  const std::string ssh = "ssh -o BatchMode=yes -o LogLevel=ERROR";
  const std::string host = as_shell_line(choice_.ssh);
  // With a terminal, the other machine hangs up on the command when we are interrupted.
  const auto run = [&](const std::string& line) {
    return fmt::format("exec {} -tt {} {}", ssh, host, shell_word("sh -c " + shell_word(line)));
  };
  if (!folder_to_send) return {"sh", "-c", run(remote_command)};
  const std::string there = shell_word(remote_folder(*folder_to_send).string());
  const std::string receive = fmt::format("mkdir -m 700 {0} && tar -x -C {0}", there);
  const std::string build = fmt::format("trap {} EXIT; trap exit HUP TERM; {}; s=$?; exit $((s == {} ? 1 : s))",
                                        shell_word("rm -rf " + there), remote_command, kSshFailed);
  return {"sh", "-c",
          fmt::format("tar -c -h -C {} . | {} {} {} || exit {}; {}", shell_word(folder_to_send->string()), ssh,
                      host, shell_word(receive), kSshFailed, run(build))};
}

std::unique_ptr<Job> TensorRt::start(const fs::path& model, const Words& shapes, const fs::path& engine) const {
  const fs::path folder = model.parent_path();
  const fs::path there = remote_folder(folder);
  const Words words =
      choice_.ssh.empty()
          ? words_for(model, shapes, engine)
          : over_ssh(as_shell_line(words_for(there / model.filename(), shapes, engine)), folder);
  return std::make_unique<Job>(words, folder.string() + ".log", choice_.time_limit);
}

Ending TensorRt::finish(Job& job) const {
  Ending ending = job.wait();
  if (!choice_.ssh.empty() && ending.kind == Ending::Kind::Exit && ending.code == kSshFailed) {
    fail("cannot reach {} over ssh: {}", code(choice_.ssh.back()), trim(ending.log));
  }
  return ending;
}

std::string TensorRt::command_line(const fs::path& model, const Words& shapes) const {
  Words words = words_for(model, shapes, {});
  // The Python builder takes the flags of the package's own program.
  if (kind_ == Kind::Package) words.erase(words.begin(), words.begin() + 3);
  if (kind_ == Kind::Package && words.front() == "tensorrt") words.front() = "trtexec";
  return as_shell_line(words);
}

}  // namespace trtmend::runner
