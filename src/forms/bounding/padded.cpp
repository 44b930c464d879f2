#include "forms/bounding/padded.h"

#include <algorithm>

#include "forms/core/compaction.h"
#include "forms/core/formulas.h"
#include "forms/core/indices.h"

namespace trtmend::forms {
namespace {

Val read_axis(Sizes& sizes, Val x, int axis, const Places& places) {
  Builder& b = sizes.b;
  if (!places.index && places.step > 0 && !sizes.varies(places.first)) {
    const Expr end = places.first + (places.count - 1) * places.step + 1;
    if (sym::lower_bound(places.first) >= 0 && sym::proves_at_most(end, x.dim(axis))) {
      const Val part = b.slice(x, axis, places.first, end, places.step);
      if (part.dim(axis) == places.count) return part;
    }
  }
  return b.gather(x, brought_inside(places.list(b), x.dim(axis), Border::Edge), axis);
}

Shape without_ones(Shape shape) {
  std::erase(shape, Expr(1));
  return shape;
}

}  // namespace

Val Places::list(Builder& b) const { return index ? index : stepped(indices_to(b, count), step, first); }

Places Places::moved(Expr offset, int64_t factor) const {
  if (index) return {.count = count, .index = stepped(index, factor, offset)};
  return {count, offset + first * factor, step * factor};
}

Padded::Padded(Sizes& sizes, Val whole)
    : sizes_(&sizes),
      type_(whole.fact().type),
      size_(whole.fact().shape),
      data_(std::make_shared<Val>(whole)) {}

Padded::Padded(Sizes& sizes, Val data, Shape size) : sizes_(&sizes), type_(data.type()) {
  for (int at = 0; at < std::ssize(size); ++at) {
    size[at] = sizes.plain(size[at]);
    if (!sizes.varies(size[at]) && size[at] != data.dim(at)) data = read_axis(sizes, data, at, {size[at]});
  }
  size_ = std::move(size);
  data_ = std::make_shared<Val>(data);
}

Padded::Padded(Sizes& sizes, Type type, Shape size, Reader reader)
    : sizes_(&sizes), type_(type), data_(std::make_shared<Val>()), reader_(std::move(reader)) {
  for (Expr& each : size) each = sizes.plain(each);
  size_ = std::move(size);
  if (std::ranges::all_of(*size_, [&](Expr each) { return sizes.upper(each).has_value(); })) data();
}

const Shape& Padded::size() const {
  if (!size_) decline("a rank is unknown");
  return *size_;
}

int Padded::axis(int64_t axis) const {
  if (axis < -rank() || axis >= rank()) decline("axis {} is out of range for rank {}", axis, rank());
  return static_cast<int>(axis < 0 ? axis + rank() : axis);
}

Val Padded::data() const {
  if (!data_) return {};
  if (!*data_) {
    std::vector<Places> window;
    for (const Expr each : size()) window.push_back({sizes_->capacity(each)});
    *data_ = reader_(window);
  }
  return *data_;
}

Val Padded::read(const std::vector<Places>& window) const {
  if (std::ssize(window) != rank()) decline("a rank changes, and an engine's ranks are fixed");
  if (!is_held()) return reader_(window);
  Val x = data();
  for (int at = 0; at < rank(); ++at) x = read_axis(*sizes_, x, at, window[at]);
  return x;
}

Val Padded::real(const Ints& axes) const {
  Val all;
  for (const int64_t at : axes) {
    if (!varies(at)) continue;
    const Val own = coordinate(sizes_->b, data().shape(), axis(at)) < as_index(sizes_->b, size(at));
    all = all ? all & own : own;
  }
  return all;
}

Val Padded::real() const { return real(axes_between(0, rank())); }

Val Padded::cut() const {
  Val x = data();
  for (int at = 0; is_padded() && at < rank(); ++at) {
    if (varies(at)) x = first(x, sizes_->b.emit(Shape{size(at)}), at);
  }
  return x;
}

Padded Padded::masked(const Ints& axes, Val fill) const {
  const Val mask = real(axes);
  return mask ? with_data(where(mask, data(), fill)) : *this;
}

Padded Padded::masked(const Ints& axes, double fill) const {
  return masked(axes, sizes_->b.scalar(type_, fill));
}

Padded Padded::fitted(int axis, Expr capacity) const {
  return data().dim(axis) == capacity ? *this : with_data(read_axis(*sizes_, data(), axis, {capacity}));
}

void unite(std::vector<Lane> lanes, bool broadcasts) {
  if (broadcasts) std::erase_if(lanes, [](Lane lane) { return lane.tensor->size(lane.axis) == 1; });
  if (std::ranges::none_of(lanes, [](Lane lane) { return lane.tensor->varies(lane.axis); })) return;
  Sizes& sizes = lanes[0].tensor->sizes();
  // A dynamic size that may be 1 does not say what the others are.
  const auto is_decisive = [&](Expr size) {
    return !sizes.varies(size) && (!broadcasts || size.is_constant() || sym::lower_bound(size) > 1);
  };
  Expr size = lanes[0].tensor->size(lanes[0].axis);
  Expr capacity = lanes[0].tensor->data().dim(lanes[0].axis);
  for (const auto [tensor, axis] : lanes) {
    const Expr own = tensor->size(axis);
    const Expr room = tensor->data().dim(axis);
    if (is_decisive(size)) break;
    if (is_decisive(own)) {
      size = capacity = own;
    } else if (own == size || !broadcasts) {
      capacity = sym::min(capacity, room);
    } else {
      capacity = sym::max(capacity, room);
      size = sizes.plain(sym::max(size, own) * sym::min(sym::min(size, own), 1), capacity);
    }
  }
  for (const auto [tensor, axis] : lanes) {
    Places places{capacity};
    // Its size may turn out to be 1.
    if (broadcasts && tensor->varies(axis) && tensor->size(axis) != size)
      places.index = min(places.list(sizes.b), as_index(sizes.b, tensor->size(axis) - 1));
    Shape united = tensor->size();
    united[axis] = size;
    *tensor = Padded(sizes, read_axis(sizes, tensor->data(), axis, places), std::move(united));
  }
}

void unite_from_back(const std::vector<Padded*>& tensors, int skipped) {
  for (int back = skipped + 1;; ++back) {
    std::vector<Lane> lanes;
    for (Padded* tensor : tensors) {
      if (*tensor && tensor->rank() >= back) lanes.push_back({tensor, tensor->rank() - back});
    }
    if (lanes.empty()) return;
    unite(std::move(lanes), true);
  }
}

Padded reshaped(const Padded& x, const Shape& size) {
  Sizes& sizes = x.sizes();
  Builder& b = sizes.b;
  // Axes that stay as they are at either end keep their padding. Only those between are regrouped.
  Shape from, held;
  for (int at = 0; at < x.rank(); ++at) {
    if (x.size(at) == 1) continue;
    from.push_back(x.size(at));
    held.push_back(x.data().dim(at));
  }
  const Shape to = without_ones(size);
  const auto front = std::ranges::mismatch(from, to).in1 - from.begin();
  const auto back =
      std::mismatch(from.rbegin(), from.rend() - front, to.rbegin(), to.rend() - front).first - from.rbegin();
  const auto middle = [&](const Shape& shape) { return Shape(shape.begin() + front, shape.end() - back); };
  const Shape before = middle(from), after = middle(to);
  Shape room;
  for (const Expr each : after) room.push_back(sizes.capacity(each));

  Val y = x.data();
  const auto has_gaps = [&](const Shape& shape) {
    return !shape.empty() && sizes.varies(Shape(shape.begin() + 1, shape.end()));
  };
  if (has_gaps(before) || has_gaps(after) || sym::product(room) != sym::product(middle(held))) {
    Places places{sym::product(room)};
    if (has_gaps(after)) places.index = flat_index(unravel(places.list(b), room), after);
    if (has_gaps(before)) places.index = flat_index(unravel(places.list(b), before), middle(held));
    Shape grouped(held.begin(), held.begin() + front);
    grouped.push_back(sym::product(middle(held)));
    grouped.insert(grouped.end(), held.end() - back, held.end());
    y = read_axis(sizes, b.reshape(y, grouped), static_cast<int>(front), places);
  }
  held.insert(held.erase(held.begin() + front, held.end() - back), room.begin(), room.end());
  for (size_t at = 0; at < size.size(); ++at) {
    if (size[at] == 1) held.insert(held.begin() + static_cast<ptrdiff_t>(at), 1);
  }
  return {sizes, b.reshape(y, held), size};
}

Padded concatenated(std::vector<Padded> parts, int64_t stated_axis) {
  Padded any = parts.at(0);
  std::erase_if(parts, [](const Padded& part) { return std::ranges::count(part.size(), Expr(0)) != 0; });
  if (parts.size() <= 1) return parts.empty() ? any : parts[0];
  Sizes& sizes = any.sizes();
  Builder& b = sizes.b;
  const int axis = parts[0].axis(stated_axis);
  Shape size = parts[0].size();
  size[axis] = 0;
  bool is_gapless = true;
  for (const Padded& part : parts) {
    if (part.rank() != std::ssize(size)) decline("the parts of a Concat differ in rank");
    is_gapless &= part.is_held() && !sizes.varies(size[axis]);
    for (int at = 0; at < part.rank(); ++at) {
      if (at == axis || (!sizes.upper(size[at]) || !part.varies(at)))
        size[at] = at == axis ? size[at] + part.size(at) : part.size(at);
    }
  }
  if (is_gapless) {
    for (int at = 0; at < std::ssize(size); ++at) {
      std::vector<Lane> lanes;
      for (Padded& part : parts) lanes.push_back({&part, at});
      if (at != axis) unite(std::move(lanes));
    }
    Vals held;
    for (const Padded& part : parts) held.push_back(part.data());
    return {sizes, b.concat(held, axis), size};
  }
  return {sizes, any.type(), size, [=, &b](const std::vector<Places>& window) {
            const Val places = laid_along(window[axis].list(b), axis, static_cast<int>(window.size()));
            Val joined;
            Expr start = 0;
            for (const Padded& part : parts) {
              std::vector<Places> own = window;
              own[axis] = window[axis].moved(-start);
              joined = joined ? where(places < as_index(b, start), joined, part.read(own)) : part.read(own);
              start = start + part.size(axis);
            }
            return joined;
          }};
}

}  // namespace trtmend::forms
