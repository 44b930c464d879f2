#include "onnx/wire.h"

#include <cstring>

namespace trtmend::onnx::wire {
namespace {

uint64_t varint(std::string_view& bytes) {
  const auto value = take_varint(bytes);
  if (!value) throw Malformed(bytes.size() < 10 ? Malformed::Kind::CutOff : Malformed::Kind::Garbled);
  return *value;
}

std::string_view take(std::string_view& bytes, uint64_t size) {
  if (size > bytes.size()) throw Malformed(Malformed::Kind::CutOff);
  const std::string_view front = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return front;
}

}  // namespace

void Field::append_to(std::vector<int64_t>& values) const {
  for (std::string_view rest = bytes; !rest.empty();) values.push_back(static_cast<int64_t>(varint(rest)));
}

void Field::append_to(std::vector<float>& values) const {
  for (std::string_view rest = bytes; !rest.empty();) {
    std::memcpy(&values.emplace_back(), take(rest, sizeof(float)).data(), sizeof(float));
  }
}

Fields& Fields::operator++() {
  field_.number = 0;
  if (rest_.empty()) return *this;
  const char* start = rest_.data();
  const uint64_t tag = varint(rest_);
  if (tag < 8 || tag >> 32 != 0) throw Malformed(Malformed::Kind::Garbled);
  field_ = {.number = static_cast<int>(tag >> 3), .kind = static_cast<Kind>(tag & 7)};
  const char* payload = rest_.data();
  switch (field_.kind) {
    case Kind::Varint:
      field_.integer = static_cast<int64_t>(varint(rest_));
      field_.bytes = {payload, rest_.data()};
      break;
    case Kind::Bytes: field_.bytes = take(rest_, varint(rest_)); break;
    case Kind::Fixed32: field_.bytes = take(rest_, 4); break;
    case Kind::Fixed64: field_.bytes = take(rest_, 8); break;
    default: throw Malformed(Malformed::Kind::Garbled);
  }
  field_.whole = {start, rest_.data()};
  return *this;
}

std::string_view find(std::string_view message, int number) {
  std::string_view found;
  for (const Field& field : Fields(message)) {
    if (field.number == number) found = field.bytes;
  }
  return found;
}

Message& Message::integer(int number, int64_t value) {
  tag(number, Kind::Varint);
  append_varint(own_, value);
  return *this;
}

Message& Message::real(int number, float value) {
  tag(number, Kind::Fixed32);
  own_.append(reinterpret_cast<const char*>(&value), sizeof value);
  return *this;
}

Message& Message::bytes(int number, std::string_view value) {
  tag(number, Kind::Bytes);
  append_varint(own_, value.size());
  append(value);
  return *this;
}

Message& Message::message(int number, const Message& value) {
  tag(number, Kind::Bytes);
  append_varint(own_, value.size());
  for (const auto& [offset, piece] : value.borrowed_) borrowed_.push_back({own_.size() + offset, piece});
  borrowed_size_ += value.borrowed_size_;
  own_ += value.own_;
  return *this;
}

Message& Message::fields(std::string_view source, int first, int last) {
  for (const Field& field : Fields(source)) {
    if (first <= field.number && field.number <= last) append(field.whole);
  }
  return *this;
}

void Message::append(std::string_view piece) {
  if (piece.size() <= kLargestCopy) {
    own_ += piece;
  } else {
    borrowed_.push_back({own_.size(), piece});
    borrowed_size_ += piece.size();
  }
}

void Message::for_each_piece(const std::function<void(std::string_view)>& visit) const {
  size_t done = 0;
  for (const auto& [offset, piece] : borrowed_) {
    visit(std::string_view(own_).substr(done, offset - done));
    visit(piece);
    done = offset;
  }
  visit(std::string_view(own_).substr(done));
}

std::string Message::to_string() const {
  std::string all;
  for_each_piece([&](std::string_view piece) { all += piece; });
  return all;
}

}  // namespace trtmend::onnx::wire
