#pragma once

#include <boost/test/unit_test.hpp>

#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <functional>
#include <string>

namespace signalbox::test {

constexpr std::size_t mib = std::size_t{1} << 20U;
inline const std::string works = "works";

/// What a child process may take. It is killed past its time, which is generous: it tells seconds
/// from minutes.
struct Allowance {
  std::size_t memory = 512 * mib;
  rlim_t cpu_seconds = 10;
};

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool sanitized = true;
#elif defined(__has_feature)
constexpr bool sanitized = __has_feature(address_sanitizer) || __has_feature(thread_sanitizer);
#else
constexpr bool sanitized = false;
#endif

#ifdef NDEBUG
constexpr bool slow_build = sanitized;
#else
constexpr bool slow_build = true;
#endif

inline void confine(Allowance allowance) {
  if (sanitized) allowance.memory = RLIM_INFINITY;  // Sanitizers reserve terabytes.
  if (slow_build) allowance.cpu_seconds *= 30;
  const rlimit memory{allowance.memory, allowance.memory};
  const rlimit time{allowance.cpu_seconds, allowance.cpu_seconds};
  if (setrlimit(RLIMIT_AS, &memory) != 0 || setrlimit(RLIMIT_CPU, &time) != 0) _exit(1);
  // Boost.Test's handlers would carry on with the other tests.
  for (const int signal : {SIGSEGV, SIGABRT, SIGBUS}) std::signal(signal, SIG_DFL);
  alarm(static_cast<unsigned>(allowance.cpu_seconds * 60));
}

/// Runs `act` in a child process. Gives the start of what it returns or throws, or how it died.
inline std::string confined(const Allowance& allowance, const std::function<std::string()>& act) {
  std::array<int, 2> ends{};
  BOOST_REQUIRE(pipe(ends.data()) == 0);
  std::array<char, 512> text{};
  const pid_t child = fork();
  BOOST_REQUIRE(child != -1);
  if (child == 0) {
    confine(allowance);
    try {
      act().copy(text.data(), text.size() - 1);
    } catch (const std::exception& failure) {
      std::strncpy(text.data(), failure.what(), text.size() - 1);
    }
    _exit(write(ends[1], text.data(), text.size()) > 0 ? 0 : 1);
  }
  close(ends[1]);
  const bool answered = read(ends[0], text.data(), text.size()) > 0;
  close(ends[0]);
  int status = 0;
  rusage used{};
  wait4(child, &status, 0, &used);
  timeval cpu{};
  timeradd(&used.ru_utime, &used.ru_stime, &cpu);
  const auto milliseconds = (cpu.tv_sec * 1000) + (cpu.tv_usec / 1000);
  BOOST_TEST_MESSAGE(milliseconds << " ms, " << used.ru_maxrss / 1024 << " MiB: " << text.data());
  return answered ? text.data() : "died with the status " + std::to_string(status);
}

inline void expect(const std::string& part, const Allowance& allowance,
                   const std::function<std::string()>& act) {
  const std::string outcome = confined(allowance, act);
  BOOST_TEST(outcome.find(part) != std::string::npos,
             "expected \"" << part << "\", found \"" << outcome << "\"");
}

/// `attempt` works at the limit, and is refused with those words just past it and far past it.
inline void expect_limit(std::size_t limit, std::size_t far_past, const std::string& refusal,
                         const std::function<std::string(std::size_t)>& attempt,
                         const Allowance& allowance = {}) {
  for (const std::size_t amount : {limit, limit + 1, far_past}) {
    BOOST_TEST_CONTEXT("with " << amount) {
      expect(amount == limit ? works : refusal, allowance, [&] { return attempt(amount); });
    }
  }
}

inline std::string repeated(std::string_view part, std::size_t times) {
  std::string text{times == 0 ? "" : part};
  const std::size_t size = part.size() * times;
  text.reserve(size);
  while (text.size() < size) text.append(text, 0, size - text.size());
  return text;
}

}  // namespace signalbox::test
