#include "runner/job.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "support/error.h"
#include "support/text.h"

namespace trtmend::runner {

std::string Ending::describe() const {
  if (kind == Kind::Timeout) return "ran past the time limit";
  return kind == Kind::Signal ? fmt::format("was ended by signal {} ({})", code, ::strsignal(code))
                              : fmt::format("ended with status {}", code);
}

Job::Job(const std::vector<std::string>& command, fs::path log, std::chrono::seconds limit)
    : log_(std::move(log)), deadline_(std::chrono::steady_clock::now() + limit) {
  if (!find_program(command.front())) fail("cannot find the program {}", code(command.front()));
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  OutputFile(log_).close();
  id_ = ::fork();
  if (id_ < 0) fail("cannot start a process: {}", std::strerror(errno));
  if (id_ == 0) {
    ::setpgid(0, 0);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    const rlimit no_core_dumps{0, 0};
    ::setrlimit(RLIMIT_CORE, &no_core_dumps);
    ::dup2(::open("/dev/null", O_RDONLY), STDIN_FILENO);
    ::dup2(::open(log_.c_str(), O_WRONLY | O_APPEND), STDOUT_FILENO);
    ::dup2(STDOUT_FILENO, STDERR_FILENO);
    ::execvp(arguments[0], arguments.data());
    std::perror(arguments[0]);
    ::_exit(127);
  }
  ::setpgid(id_, id_);  // Here too, lest the child be killed before it has a group.
}

Job::~Job() {
  // The child is reaped only now, so that its id, which names the group, cannot pass to another process.
  ::kill(-id_, SIGKILL);
  ::waitpid(id_, nullptr, 0);
}

Ending Job::wait() {
  siginfo_t child{};
  while (::waitid(P_PID, id_, &child, WEXITED | WNOHANG | WNOWAIT) != 0 || child.si_pid == 0) {
    throw_if_interrupted();
    if (std::chrono::steady_clock::now() > deadline_) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  ::kill(-id_, SIGKILL);
  const auto kind = child.si_pid == 0             ? Ending::Kind::Timeout
                    : child.si_code == CLD_EXITED ? Ending::Kind::Exit
                                                  : Ending::Kind::Signal;
  return {kind, child.si_status, std::string(MappedFile(log_).bytes())};
}

std::optional<fs::path> find_program(const std::string& name) {
  const auto can_run = [](const fs::path& path) {
    return ::access(path.c_str(), X_OK) == 0 && !fs::is_directory(path);
  };
  if (name.find('/') != std::string::npos) return can_run(name) ? std::optional<fs::path>(name) : std::nullopt;
  const char* search_path = std::getenv("PATH");
  for (const std::string_view folder : split(search_path != nullptr ? search_path : "", ':')) {
    if (can_run(fs::path(folder) / name)) return fs::path(folder) / name;
  }
  return std::nullopt;
}

}  // namespace trtmend::runner
