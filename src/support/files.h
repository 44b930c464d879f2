#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace trtmend {

namespace fs = std::filesystem;

/// A whole file, read-only. Pages that are never looked at cost no memory.
class MappedFile {
 public:
  explicit MappedFile(fs::path path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  const fs::path& path() const { return path_; }
  std::string_view bytes() const { return bytes_; }
  bool holds(std::string_view view) const;

  /// Drops the pages read so far from this process. Views stay valid, and read them again when used.
  void release_pages() const;

 private:
  fs::path path_;
  std::string_view bytes_;
};

/// A new file. Every failure, a full disk included, throws.
class OutputFile {
 public:
  explicit OutputFile(fs::path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::string_view bytes);
  /// Appends a part of `source` without ever holding much of it in memory.
  void copy(const MappedFile& source, std::string_view part);
  uint64_t size() const { return size_; }
  void close();

 private:
  fs::path path_;
  int descriptor_;
  uint64_t size_ = 0;
};

/// Writes a small file whole or not at all.
void replace_file(const fs::path& path, std::string_view bytes);

/// A private folder that is removed with its contents, also when the process is interrupted.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const fs::path& parent = fs::temp_directory_path());
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

/// Makes Ctrl-C and SIGTERM unwind the stack, at the next write or wait, so that folders and children go too.
void unwind_on_interrupt();
struct Interrupted {
  int signal;
};
void throw_if_interrupted();

/// Whether both paths exist and name one file, through links too.
bool same_file(const fs::path& a, const fs::path& b);

fs::path own_executable();
bool stdout_is_terminal();

}  // namespace trtmend
