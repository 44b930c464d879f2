#pragma once

// Protobuf's wire format, without the copies that its library makes: fields are views, and large payloads pass
// from the input file to the output file without being looked at.

#include <functional>
#include <iterator>
#include <string>
#include <vector>

#include "support/error.h"
#include "support/varint.h"

namespace trtmend::onnx::wire {

/// The bytes are not a protobuf message.
class Malformed : public Error {
 public:
  enum class Kind { CutOff, Garbled };
  explicit Malformed(Kind what) : Error("it is damaged, or is not an ONNX model"), kind(what) {}
  Kind kind;
};

enum class Kind { Varint = 0, Fixed64 = 1, Bytes = 2, Fixed32 = 5 };

struct Field {
  int number = 0;
  Kind kind = Kind::Varint;
  int64_t integer = 0;
  std::string_view bytes;  ///< The payload; of a varint, its encoding.
  std::string_view whole;  ///< With its tag.

  /// Appends its elements, whether they are packed or not.
  void append_to(std::vector<int64_t>& values) const;
  void append_to(std::vector<float>& values) const;
};

/// The fields of a message, as a range.
class Fields {
 public:
  explicit Fields(std::string_view message) : rest_(message) { ++*this; }
  Fields begin() const { return *this; }
  static std::default_sentinel_t end() { return {}; }
  bool operator==(std::default_sentinel_t /*end*/) const { return field_.number == 0; }
  const Field& operator*() const { return field_; }
  Fields& operator++();

 private:
  std::string_view rest_;
  Field field_;
};

/// The payload of the last field with that number; empty if there is none.
std::string_view find(std::string_view message, int number);

/// A message being written. It refers to large pieces, which must outlive it, and copies only small ones.
class Message {
 public:
  Message& integer(int number, int64_t value);
  Message& real(int number, float value);
  Message& bytes(int number, std::string_view value);
  Message& message(int number, const Message& value);
  /// Copies the fields of `source` that are numbered from `first` to `last`.
  Message& fields(std::string_view source, int first, int last = kLastNumber);

  uint64_t size() const { return own_.size() + borrowed_size_; }
  void for_each_piece(const std::function<void(std::string_view)>& visit) const;
  std::string to_string() const;

  /// Pieces up to this size are copied.
  static constexpr size_t kLargestCopy = 4096;

 private:
  static constexpr int kLastNumber = 1 << 29;
  struct Borrowed {
    size_t offset;  ///< Where in `own_` it belongs.
    std::string_view piece;
  };
  void tag(int number, Kind kind) {
    append_varint(own_, static_cast<uint64_t>(number) << 3 | static_cast<int>(kind));
  }
  void append(std::string_view piece);

  std::string own_;
  std::vector<Borrowed> borrowed_;
  uint64_t borrowed_size_ = 0;
};

}  // namespace trtmend::onnx::wire
