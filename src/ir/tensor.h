#pragma once

#include <span>
#include <string>
#include <vector>

#include "ir/type.h"
#include "support/files.h"

namespace trtmend::ir {

/// A constant. Its elements stay where they were stored, and are decoded only when asked for.
struct Tensor {
  enum class Encoding : uint8_t {
    Raw,      ///< Little-endian, with narrow types packed from the low bits up.
    Varints,  ///< Protobuf integers, one for each element or packed byte.
    Strings,  ///< Not decoded.
  };

  Type type = Type::Unknown;
  Encoding encoding = Encoding::Raw;
  std::vector<int64_t> dims;
  std::string_view payload;
  const MappedFile* external = nullptr;  ///< The data file that `payload` lies in.
  std::string_view source;               ///< Its message in the model file, if it came from there.

  int64_t size() const;
  /// The size of its raw encoding.
  int64_t byte_size() const { return (size() * bits(type) + 7) / 8; }

  /// The raw encoding. It is put in `buffer` if the payload is not raw already.
  std::string_view bytes(std::string& buffer) const;
  /// Integers and bools; floats are truncated.
  std::vector<int64_t> ints() const;
  /// Declines for strings, complex numbers and floats of under 16 bits.
  std::vector<double> doubles() const;
};

/// The raw encoding of `values` as `type`.
std::string encode(Type type, std::span<const int64_t> values);
std::string encode(Type type, std::span<const double> values);

}  // namespace trtmend::ir
