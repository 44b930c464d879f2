#pragma once

#include <memory>

#include "forms/bounding/sizes.h"

namespace trtmend::forms {

/// `count` places along an axis: those of `index`, an int32 vector, or else `first`, `first + step`, ...
struct Places {
  Expr count;
  Expr first = 0;
  int64_t step = 1;
  Val index;

  Val list(Builder& b) const;
  /// The places `offset + factor * these`.
  Places moved(Expr offset, int64_t factor = 1) const;
};

/// A tensor whose size data decides, held in one whose size it does not. Along each axis the real part comes
/// first. The rest is padding and may hold anything, NaN included.
///
/// A tensor with no bound cannot be held at all, so it stays a function from places to elements. That is enough
/// where only a bounded part of it is ever read, as when a mask is resized to its box and pasted into an image.
class Padded {
 public:
  /// Gives the elements at all combinations of places. It must not fail where they are out of range.
  using Reader = std::function<Val(const std::vector<Places>&)>;

  /// An omitted input.
  Padded() = default;
  /// One without padding.
  Padded(Sizes& sizes, Val whole);
  Padded(Sizes& sizes, Val data, Shape size);
  Padded(Sizes& sizes, Type type, Shape size, Reader reader);

  explicit operator bool() const { return sizes_ != nullptr; }
  Sizes& sizes() const { return *sizes_; }
  Type type() const { return type_; }
  const Shape& size() const;
  int rank() const { return static_cast<int>(size().size()); }
  /// A possibly negative axis, counted from the front.
  int axis(int64_t axis) const;
  Expr size(int64_t at) const { return size()[axis(at)]; }
  bool varies(int64_t at) const { return sizes_->varies(size(at)); }
  bool is_padded() const { return size_ && sizes_->varies(*size_); }
  bool is_held() const { return data_ && *data_; }

  /// With its padding. It assumes a bound where there is none.
  Val data() const;
  Val read(const std::vector<Places>& window) const;
  /// Bools that broadcast against `data()`, and are false in the padding of these axes. Empty if there is none.
  Val real(const Ints& axes) const;
  Val real() const;
  /// Without its padding, and so with a size that depends on data.
  Val cut() const;

  Padded with_data(Val data) const { return {*sizes_, data, size()}; }
  Padded masked(const Ints& axes, Val fill) const;
  Padded masked(const Ints& axes, double fill) const;
  /// Held at another capacity, which must have room for it.
  Padded fitted(int axis, Expr capacity) const;

 private:
  Sizes* sizes_ = nullptr;
  Type type_ = Type::Unknown;
  std::optional<Shape> size_;
  std::shared_ptr<Val> data_;
  Reader reader_;
};

/// One axis of a tensor.
struct Lane {
  Padded* tensor;
  int axis;
};
/// Gives one size and capacity to axes that the op needs to be equal or, if it `broadcasts`, to be 1.
void unite(std::vector<Lane> lanes, bool broadcasts = false);
/// The same for tensors that broadcast, leaving out their last `skipped` axes.
void unite_from_back(const std::vector<Padded*>& tensors, int skipped = 0);

Padded reshaped(const Padded& x, const Shape& size);
Padded concatenated(std::vector<Padded> parts, int64_t axis);

}  // namespace trtmend::forms
