#include "actors/runtime/routine.hpp"

#include <array>
#include <memory>
#include <new>
#include <vector>

namespace signalbox::actors {
namespace {

constexpr std::size_t granule = 256;
constexpr std::size_t size_count = 8;
constexpr std::size_t most_spares = 512;

struct FreeFrame {
  void operator()(void* frame) const { ::operator delete(frame); }
};

using Spares = std::vector<std::unique_ptr<void, FreeFrame>>;

/// A static engine is closed after its thread's other variables are destroyed, but not this one.
thread_local bool spares_gone = false;

struct AllSpares {
  ~AllSpares() { spares_gone = true; }

  std::array<Spares, size_count> by_size;
};

Spares* spares_for(std::size_t size) {
  if (spares_gone || size / granule >= size_count) return nullptr;
  thread_local AllSpares spares;
  return &spares.by_size.at(size / granule);
}

}  // namespace

void* allocate_frame(std::size_t size) {
  Spares* spares = spares_for(size);
  if (spares == nullptr || spares->empty()) {
    if (spares != nullptr) spares->reserve(most_spares);  // Freeing must not allocate.
    return ::operator new(((size / granule) + 1) * granule);
  }
  void* frame = spares->back().release();
  spares->pop_back();
  return frame;
}

void free_frame(void* frame, std::size_t size) {
  std::unique_ptr<void, FreeFrame> owned{frame};
  Spares* spares = spares_for(size);
  if (spares != nullptr && spares->size() < spares->capacity()) spares->push_back(std::move(owned));
}

}  // namespace signalbox::actors
