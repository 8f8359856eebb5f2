// Usage: signalbox-console-demo [ORDERS]
// Serves the console on the samples with traffic flowing, in a store that is removed at the end.
// ORDERS more orders are started first.

#include "../sample.hpp"
#include "traffic.hpp"

#include <signalbox/server.hpp>
#include <signalbox/temporary_folder.hpp>

#include <charconv>
#include <csignal>
#include <string_view>
#include <thread>

namespace {

volatile std::sig_atomic_t interrupted = 0;

int read_count(std::string_view text) {
  int count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc{} || end != text.end()) {
    throw std::runtime_error{"expected a number of orders, found \"" + std::string{text} + '"'};
  }
  return count;
}

void serve(int orders) {
  const signalbox::TemporaryFolder folder{std::filesystem::temp_directory_path()};
  signalbox::Engine engine{{.store = folder.path() / "store",
                            .history = signalbox::History::activities,
                            .history_time_to_live = std::chrono::hours{1}}};
  Traffic traffic{engine};
  constexpr int head_start = 300;
  for (int step = 0; step < head_start; ++step) traffic.step();
  traffic.add_orders(orders);

  const signalbox::Server server{engine, {.port = 0, .token_file = folder.path() / "token"}};
  std::cout << "Open " << server.url() << "/#token=" << server.token() << "\nCtrl-C stops it.\n"
            << std::flush;
  while (interrupted == 0) {
    traffic.step();
    std::this_thread::sleep_for(std::chrono::seconds{1});
  }
}

}  // namespace

int main(int argc, char** argv) {
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, [](int) { interrupted = 1; });
  return run_sample([&] { serve(argc > 1 ? read_count(argv[1]) : 0); });
}
