#pragma once

#include <deque>
#include <memory_resource>

namespace trtmend {

/// A list that only grows, whose elements never move. They lie side by side, so that a pass over a large graph
/// reads memory in order; a plain deque scatters its blocks among all other allocations.
template <class T>
class Pool : private std::pmr::monotonic_buffer_resource, public std::pmr::deque<T> {
 public:
  Pool() : std::pmr::deque<T>(static_cast<memory_resource*>(this)) {}
};

}  // namespace trtmend
