#pragma once

#include <signalbox/ids.hpp>

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

// Hash tables with an entry for each of a million instances, where a look-up costs its misses in
// the processor's caches.

namespace signalbox::actors {

/// Asks for huge pages under a large table. The kernel is free to decline.
template <class T>
struct HugePageAllocator {
  using value_type = T;  // NOLINT(readability-identifier-naming)

  HugePageAllocator() = default;
  template <class Other>
  HugePageAllocator(const HugePageAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    constexpr std::size_t huge_page = std::size_t{2} << 20U;
    T* table = std::allocator<T>{}.allocate(count);
    auto* first = static_cast<void*>(table);
    std::size_t bytes = count * sizeof(T);  // NOLINT(bugprone-sizeof-expression)
    if (std::align(huge_page, huge_page, first, bytes) != nullptr) {
      madvise(first, bytes - (bytes % huge_page), MADV_HUGEPAGE);
    }
    return table;
  }
  void deallocate(T* table, std::size_t count) { std::allocator<T>{}.deallocate(table, count); }

  friend bool operator==(HugePageAllocator, HugePageAllocator) = default;
};

/// Keeps four neighbouring ids or addresses together, since instances that start together tend to
/// end together. Boost takes the place from the high bits, and tells entries apart by the low ones.
struct NeighbourHash {
  using is_avalanching = void;  // NOLINT(readability-identifier-naming)

  static std::size_t of(std::uint64_t number) {
    const std::uint64_t place = (number >> 2U) * 0x9E3779B97F4A7C15U;
    return (place & ~std::uint64_t{0xFF}) | (((place >> 32U) + number) & 0xFFU);
  }
  std::size_t operator()(InstanceId id) const { return of(id.value); }
  std::size_t operator()(const void* address) const {
    return of(reinterpret_cast<std::uintptr_t>(address) >> 7U);
  }
};

template <class Key, class T, class Hash = boost::hash<Key>>
using LargeMap = boost::unordered_flat_map<Key, T, Hash, std::equal_to<>,
                                           HugePageAllocator<std::pair<const Key, T>>>;

template <class Item>
using LargeSet =
    boost::unordered_flat_set<Item, NeighbourHash, std::equal_to<>, HugePageAllocator<Item>>;

}  // namespace signalbox::actors
