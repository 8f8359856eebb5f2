#pragma once

#include <cstdint>
#include <functional>
#include <string>

namespace signalbox::bench {

/// The file name of the library that serves `malloc`.
std::string allocator_name();

/// The bytes that `new` hands out on any thread while the work runs, less those given back. A block
/// counts at the size that the allocator rounded it to. Counting slows the work down.
std::int64_t heap_growth(const std::function<void()>& work);

}  // namespace signalbox::bench
