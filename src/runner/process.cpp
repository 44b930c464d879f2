#include "runner/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <utility>

#include "support/error.h"
#include "support/files.h"

namespace trtmend::runner {

constexpr int kCannotStart = 127;

Process::Process(const std::vector<std::string>& command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  // A socket, since writing to a dead child's pipe would raise SIGPIPE.
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0 || (id_ = ::fork()) < 0) {
    fail("cannot start a process: {}", std::strerror(errno));
  }
  if (id_ == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::dup2(ends[1], STDIN_FILENO);
    ::dup2(ends[1], STDOUT_FILENO);
    ::dup2(::open("/dev/null", O_WRONLY), STDERR_FILENO);
    ::execvp(arguments[0], arguments.data());
    ::_exit(kCannotStart);
  }
  ::close(ends[1]);
  socket_ = ends[0];
}

Process::~Process() {
  ::close(socket_);
  if (id_ == 0) return;
  ::kill(id_, SIGKILL);
  ::waitpid(id_, nullptr, 0);
}

bool Process::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    throw_if_interrupted();
    if (sent < 0 && errno != EINTR) return false;
    bytes.remove_prefix(std::max<ssize_t>(sent, 0));
  }
  return true;
}

bool Process::receive(std::string& bytes, size_t size) const {
  bytes.resize(size);
  for (size_t done = 0; done < size;) {
    throw_if_interrupted();
    const ssize_t got = ::recv(socket_, bytes.data() + done, size - done, 0);
    if (got == 0 || (got < 0 && errno != EINTR)) return false;
    done += std::max<ssize_t>(got, 0);
  }
  return true;
}

std::string Process::obituary() {
  throw_if_interrupted();
  int status = 0;
  if (id_ == 0 || ::waitpid(std::exchange(id_, 0), &status, 0) < 0) return "has ended";
  if (WIFSIGNALED(status)) {
    return WTERMSIG(status) == SIGKILL ? "was killed, probably for lack of memory"
                                       : fmt::format("crashed ({})", ::strsignal(WTERMSIG(status)));
  }
  return WEXITSTATUS(status) == kCannotStart ? "could not be started"
                                             : fmt::format("ended with status {}", WEXITSTATUS(status));
}

}  // namespace trtmend::runner
