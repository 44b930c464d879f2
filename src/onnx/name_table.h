#pragma once

#include <tsl/robin_map.h>

#include <string_view>

namespace trtmend::onnx {

/// A table of all of a graph's names. It is flat and holds their hashes, so a lookup misses the cache once.
template <class T>
using NameTable = tsl::robin_map<std::string_view, T, std::hash<std::string_view>, std::equal_to<>,
                                 std::allocator<std::pair<std::string_view, T>>, /*StoreHash=*/true>;

}  // namespace trtmend::onnx
