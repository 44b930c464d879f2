#include "logs/lines.h"

#include <iconv.h>

#include <cstdio>
#include <cstring>
#include <memory>
#include <utility>

#include "support/error.h"
#include "support/text.h"

namespace trtmend::logs {
namespace {

constexpr size_t kChunk = 256 << 10;

/// PowerShell's `>` writes UTF-16.
Source decoded(Source source, const char* encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(opened) == -1) fail("this system cannot read UTF-16; save the log as UTF-8");
  const std::shared_ptr<void> converter(opened, iconv_close);
  return [source = std::move(source), converter, pending = std::string(), text = std::string()]() mutable {
    for (std::string_view bytes; !(bytes = source()).empty();) {
      pending += bytes;
      text.resize(2 * pending.size());
      char* in = pending.data();
      char* out = text.data();
      size_t in_left = pending.size();
      size_t out_left = text.size();
      while (iconv(converter.get(), &in, &in_left, &out, &out_left) == static_cast<size_t>(-1) &&
             errno == EILSEQ) {
        in += 2;
        in_left -= 2;
      }
      pending.erase(0, pending.size() - in_left);
      if (out != text.data()) return std::string_view(text.data(), out);
    }
    return std::string_view();
  };
}

Source as_utf8(const Source& source) {
  const std::string_view start = source();
  if (start.starts_with("\x1f\x8b") || start.starts_with("PK\x03\x04"))
    fail("the log is compressed; unpack it first");
  const char* encoding = start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff") ? "UTF-16"
                         : start.size() > 3 && start[1] == 0 && start[3] == 0           ? "UTF-16LE"
                                                                                        : nullptr;
  Source whole = [&source, first = start]() mutable {
    return first.empty() ? source() : std::exchange(first, {});
  };
  return encoding != nullptr ? decoded(std::move(whole), encoding) : whole;
}

/// A bare CR ends a line too: progress bars write them.
void visit_parts(std::string_view text, const std::function<void(std::string_view)>& visit) {
  do {
    const std::string_view line = text.substr(0, text.find('\r'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    visit(line);
  } while (!text.empty() && text != "\r");
}

}  // namespace

Source bytes_source(std::string_view bytes) {
  return [bytes]() mutable {
    const std::string_view chunk = bytes.substr(0, kChunk);
    bytes.remove_prefix(chunk.size());
    return chunk;
  };
}

Source file_source(const fs::path& path) {
  const auto refuse = [path] { fail("cannot read {}: {}", code(path.string()), std::strerror(errno)); };
  std::FILE* opened = path == "-" ? stdin : std::fopen(path.c_str(), "rb");
  if (opened == nullptr) refuse();
  const std::shared_ptr<std::FILE> file(
      opened, [](std::FILE* each) { return each != stdin && std::fclose(each) != 0; });
  return [file, refuse, buffer = std::string(kChunk, '\0')]() mutable {
    const size_t size = std::fread(buffer.data(), 1, buffer.size(), file.get());
    if (std::ferror(file.get()) != 0) refuse();
    return std::string_view(buffer.data(), size);
  };
}

void for_each_line(const Source& source, const std::function<void(std::string_view)>& visit) {
  const Source text = as_utf8(source);
  std::string unfinished;
  for (std::string_view chunk; !(chunk = text()).empty();) {
    for (size_t end = 0; (end = chunk.find('\n')) != std::string_view::npos; chunk.remove_prefix(end + 1)) {
      visit_parts(unfinished.empty() ? chunk.substr(0, end) : unfinished.append(chunk, 0, end), visit);
      unfinished.clear();
    }
    unfinished += chunk;
    if (unfinished.size() < 2 * kChunk) continue;
    // A message is far shorter than a chunk, so cutting at the last mark or CR loses little.
    const size_t cut = unfinished.find_last_of("\r[");
    const size_t size = cut != std::string::npos && cut > kChunk ? cut : unfinished.size();
    visit_parts(std::string_view(unfinished).substr(0, size), visit);
    unfinished.erase(0, size);
  }
  if (!unfinished.empty()) visit_parts(unfinished, visit);
}

}  // namespace trtmend::logs
