#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace trtmend::runner {

/// A child that we talk to over its standard input and output. It is killed with this object, and with us.
class Process {
 public:
  explicit Process(const std::vector<std::string>& command);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// These return false if the child has gone.
  bool send(std::string_view bytes) const;
  bool receive(std::string& bytes, size_t size) const;

  /// Waits for a child that has gone, and says how: "was killed by signal 9".
  std::string obituary();

 private:
  int socket_ = -1;
  pid_t id_ = 0;
};

}  // namespace trtmend::runner
