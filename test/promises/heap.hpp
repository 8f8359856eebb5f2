#pragma once

#include <malloc.h>

#include <cstddef>

namespace signalbox::test {

/// Bytes, on all threads. A sanitizer has an allocator of its own, which this does not see.
inline std::size_t heap_in_use() {
  const auto heap = ::mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

}  // namespace signalbox::test
