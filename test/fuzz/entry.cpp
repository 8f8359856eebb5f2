#include "targets.hpp"

#include <sys/time.h>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>

// What libFuzzer calls. The build names the FUZZ_TARGET and its CORPUS folder.

namespace {

const signalbox::fuzz::Target& target = signalbox::fuzz::FUZZ_TARGET;

/// libFuzzer's own time-out goes by the wall clock.
void allow_cpu_seconds(long seconds) {
  const itimerval timer{{}, {seconds, 0}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t room);

int LLVMFuzzerInitialize(int* /*count*/, char*** /*arguments*/) {
  std::signal(SIGVTALRM, [](int) { std::abort(); });
  // This is how libFuzzer is asked to finish, which it should when `ulimit -t` says so.
  std::signal(SIGXCPU, [](int) { std::raise(SIGUSR1); });
  const std::filesystem::path corpus{CORPUS};
  create_directories(corpus);
  int number = 0;
  for (const std::string& seed : target.seeds()) {
    std::ofstream{corpus / ("seed-" + std::to_string(++number)), std::ios::binary} << seed;
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  allow_cpu_seconds(3);
  target.feed({reinterpret_cast<const char*>(bytes), size});
  allow_cpu_seconds(0);
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size, std::size_t room,
                                    unsigned seed) {
  if (target.mutate == nullptr || seed % 4 == 0) return LLVMFuzzerMutate(bytes, size, room);
  std::string text{bytes, bytes + size};
  target.mutate(text, seed);
  if (text.size() > room) return LLVMFuzzerMutate(bytes, size, room);
  std::ranges::copy(text, bytes);
  return text.size();
}
}
// NOLINTEND(readability-identifier-naming)
