#include "support/files.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <utility>

#include "support/error.h"
#include "support/text.h"

namespace trtmend {
namespace {

volatile std::sig_atomic_t pending_signal = 0;

[[noreturn]] void fail_on(std::string_view action, const fs::path& path, int error = errno) {
  fail("cannot {} {}: {}", action, code(path.string()), std::strerror(error));
}

}  // namespace

MappedFile::MappedFile(fs::path path) : path_(std::move(path)) {
  // O_NONBLOCK, or opening a named pipe would wait for a writer.
  const int descriptor = ::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) fail_on("read", path_);
  struct stat status {};
  const bool regular = ::fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode);
  const auto size = static_cast<size_t>(status.st_size);
  void* start = regular && size > 0 ? ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0) : nullptr;
  const int error = errno;
  ::close(descriptor);
  if (!regular)
    fail("{} is {}, not a file", code(path_.string()), S_ISDIR(status.st_mode) ? "a folder" : "a stream");
  if (start == MAP_FAILED) fail_on("read", path_, error);
  bytes_ = {static_cast<const char*>(start), size};
}

MappedFile::~MappedFile() {
  if (!bytes_.empty()) ::munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

bool MappedFile::holds(std::string_view view) const {
  return std::less_equal{}(bytes_.data(), view.data()) &&
         std::less{}(view.data(), bytes_.data() + bytes_.size());
}

void MappedFile::release_pages() const {
  ::madvise(const_cast<char*>(bytes_.data()), bytes_.size(), MADV_DONTNEED);
}

OutputFile::OutputFile(fs::path path)
    : path_(std::move(path)),
      descriptor_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail_on("write", path_);
}

OutputFile::~OutputFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void OutputFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    throw_if_interrupted();
    if (written < 0) fail_on("write", path_.filename());
    bytes.remove_prefix(written);
    size_ += written;
  }
}

void OutputFile::copy(const MappedFile& source, std::string_view part) {
  constexpr size_t kChunk = 16 << 20;
  for (size_t start = 0; start < part.size(); start += kChunk) {
    const uint64_t chunks_before = size_ / kChunk;
    write(part.substr(start, kChunk));
    if (size_ / kChunk != chunks_before) source.release_pages();
  }
}

void OutputFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail_on("write", path_.filename());
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::string name = (parent / ".trtmend-XXXXXX").string();
  if (::mkdtemp(name.data()) == nullptr) fail_on("write in", parent);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void replace_file(const fs::path& path, std::string_view bytes) {
  const TemporaryFolder folder(fs::absolute(path).parent_path());
  OutputFile draft(folder.path() / path.filename());
  draft.write(bytes);
  draft.close();
  fs::rename(folder.path() / path.filename(), path);
}

void unwind_on_interrupt() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { pending_signal = signal; };
  action.sa_flags = static_cast<int>(SA_RESETHAND);  // A second Ctrl-C ends the process at once.
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) ::sigaction(signal, &action, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error from write().
}

void throw_if_interrupted() {
  if (pending_signal != 0) throw Interrupted{pending_signal};
}

bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

fs::path own_executable() {
  std::error_code unavailable;
  return fs::read_symlink("/proc/self/exe", unavailable);
}

bool stdout_is_terminal() { return ::isatty(STDOUT_FILENO) != 0; }

}  // namespace trtmend
