#pragma once

#include "target/release.h"

namespace trtmend::target {

/// Why we believe something of TensorRT.
struct Evidence {
  enum class Kind { Observed, Source, Docs, Report };
  Kind kind;
  std::string_view where;
};

/// Seen on a real builder: say which.
constexpr Evidence observed(std::string_view release) { return {Evidence::Kind::Observed, release}; }
/// Read in onnx-tensorrt or trtexec: say in which function.
constexpr Evidence source(std::string_view place) { return {Evidence::Kind::Source, place}; }
constexpr Evidence docs(std::string_view page) { return {Evidence::Kind::Docs, page}; }
/// Seen in users' public logs.
constexpr Evidence report(std::string_view what) { return {Evidence::Kind::Report, what}; }

inline constexpr Evidence kSeenOnRtx14 = observed("TensorRT-RTX 1.4");
inline constexpr Evidence kSeenOnRtx14And17 = observed("TensorRT-RTX 1.4 and 1.7");
inline constexpr Evidence kSeenOnRtx14To17 = observed("TensorRT-RTX 1.4 to 1.7");

/// Something that some releases refuse or get wrong.
struct Limit {
  Releases releases;
  Evidence evidence;
  std::string_view message;  ///< A part of what TensorRT prints; empty if it prints nothing.
};

}  // namespace trtmend::target
