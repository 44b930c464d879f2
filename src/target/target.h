#pragma once

#include <span>
#include <string>
#include <vector>

#include "target/limit.h"

namespace trtmend::target {

/// A system that ships one TensorRT release.
struct Platform {
  std::string_view name;
  std::string_view release;
};
std::span<const Platform> platforms();

/// One release of TensorRT or TensorRT-RTX.
class Target {
 public:
  /// A release as people write it ("8.6", "v10.3.0", "RTX-1.4"), or a platform ("jetpack-5.1.2").
  static Target parse(std::string_view text);
  /// Of TensorRT proper.
  static Target newest();
  static std::vector<Target> all();

  const Release& release() const { return kReleases[index_]; }
  /// "TensorRT 8.6".
  std::string title() const;
  bool is_in(Releases releases) const { return releases.contains(index_); }
  bool has(const Limit& limit) const { return is_in(limit.releases); }

 private:
  explicit Target(size_t index) : index_(index) {}
  size_t index_;
};

/// "predicted from the parser's source (the Slice importer)".
std::string describe(const Evidence& evidence);

}  // namespace trtmend::target
