// mimalloc keeps no total of the blocks in use, so this program counts them in `new` and `delete`.

#include "heap.hpp"

#include <dlfcn.h>
#include <malloc.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <new>

namespace signalbox::bench {
namespace {

std::atomic<bool> counting = false;
std::atomic<std::int64_t> bytes = 0;

void count(void* block, std::int64_t sign) {
  if (!counting.load(std::memory_order_relaxed)) return;
  bytes += sign * static_cast<std::int64_t>(::malloc_usable_size(block));
}

void* take(std::size_t size) {
  void* block = std::malloc(size);
  count(block, 1);
  return block;
}

void give_back(void* block) {
  count(block, -1);
  std::free(block);
}

}  // namespace

std::string allocator_name() {
  Dl_info library{};
  if (::dladdr(::dlsym(RTLD_DEFAULT, "malloc"), &library) == 0) return "unknown";
  return std::filesystem::path{library.dli_fname}.filename();
}

std::int64_t heap_growth(const std::function<void()>& work) {
  bytes = 0;
  counting = true;
  work();
  counting = false;
  return bytes;
}

}  // namespace signalbox::bench

using signalbox::bench::give_back;
using signalbox::bench::take;

// Allocators and sanitizers define each form on its own, so none can be left to fall back on
// another.
void* operator new(std::size_t size) {
  if (void* block = take(size); block != nullptr) return block;
  throw std::bad_alloc{};
}
void* operator new[](std::size_t size) {
  return operator new(size);
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return take(size);
}
void* operator new[](std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return take(size);
}
void operator delete(void* block) noexcept {
  give_back(block);
}
void operator delete[](void* block) noexcept {
  give_back(block);
}
void operator delete(void* block, std::size_t /*size*/) noexcept {
  give_back(block);
}
void operator delete[](void* block, std::size_t /*size*/) noexcept {
  give_back(block);
}
