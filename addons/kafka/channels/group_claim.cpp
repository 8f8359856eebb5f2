#include "channels/group_claim.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <ctime>
#include <fstream>
#include <random>
#include <sstream>

namespace signalbox::kafka {
namespace {

constexpr std::time_t claim_seconds = 6;

/// Where a process id means the same process: containers on one machine each have their own.
std::string process_space() {
  struct stat space{};
  ::stat("/proc/self/ns/pid", &space);
  return fmt::format("{}/{}", boot_id(), space.st_ino);
}

}  // namespace

const std::string& boot_id() {
  static const std::string id = [] {
    std::string read;
    std::ifstream{"/proc/sys/kernel/random/boot_id"} >> read;
    return read.empty() ? std::to_string(std::random_device{}()) : read;
  }();
  return id;
}

std::string group_claim(std::uint64_t run) {
  return fmt::format("signalbox {} {} {} {}", run, std::time(nullptr), process_space(), ::getpid());
}

bool is_rival_claim(const std::string& note, std::uint64_t run) {
  std::string program;
  std::uint64_t claimant = 0;
  std::time_t time = 0;
  std::string space;
  pid_t process = 0;
  std::istringstream{note} >> program >> claimant >> time >> space >> process;
  if (program != "signalbox" || claimant == run) return false;
  const bool has_ended =
      space == process_space() && process > 0 && ::kill(process, 0) != 0 && errno == ESRCH;
  return !has_ended && time > std::time(nullptr) - claim_seconds;
}

}  // namespace signalbox::kafka
