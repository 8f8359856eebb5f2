// Usage: signalbox-churn [MINUTES [ORDERS-PER-SECOND]]
//
// Sends orders through a durable engine at a steady rate. Every key, id and signal name is new, and
// all that they leave behind expires after a twentieth of the run. Memory and store size are level
// if their medians over the last quarter are at most 5% and 1 MiB above those over the second.

#include <signalbox/engine.hpp>
#include <signalbox/temporary_folder.hpp>

#include <fmt/core.h>

#include <malloc.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>
#include <semaphore>
#include <thread>

namespace signalbox::bench {
namespace {

using namespace std::chrono_literals;

constexpr double mebibyte = 1 << 20;
constexpr std::size_t window = 2048;

class Shop {
 public:
  Shop(const std::filesystem::path& store, Duration retention)
      : engine_{{.store = store,
                 .history = History::activities,
                 .history_time_to_live = retention,
                 .id_window = retention}} {
    const std::filesystem::path models = SIGNALBOX_MODELS;
    review_ =
        engine_.deploy({models / "orders.bpmn", models / "review.event"}).definitions.back().id;
    const auto fetch = [](Job job) {
      const auto unheeded = [](const Result<Done>&) {};
      if (job.failures() == 0 && job.instance().value % 17 == 0) {
        job.fail_async("out of stock", unheeded);
      } else {
        job.complete_async({}, unheeded);
      }
    };
    // A job takes two commits and a start one, so on a slow disk jobs need the wider window.
    engine_.handle("fetch", fetch, {.max_in_flight = 2 * window});
  }

  /// Orders end in turn by an early message, a repeated one, their timer and a signal.
  void take_order() {
    const std::string key = fmt::format("order {}", ++orders_);
    CorrelateMessage paid{
        .name = "paid", .time_to_live = 5s, .message_id = key, .ordering_key = key};
    paid.variables_equal["order"] = key;
    if (orders_ % 4 == 0) send(paid);
    send(StartInstance{.definition_key = "order",
                       .business_key = key,
                       .variables = {{"order", key}, {"remarks", std::string(orders_ % 200, '.')}},
                       .request_id = key});
    if (orders_ % 4 == 1) {
      send(paid);
      send(paid);
    }
    if (orders_ % 4 == 2) send(CorrelateMessage{.name = "about " + key, .time_to_live = 1s});
    if (orders_ % 4 == 3) send(SendSignal{.name = "recall_" + key, .ordering_key = key});
    if (orders_ % 50 == 0) review(key);
  }

  /// Throws if a command was refused, or an order is stuck.
  void check() {
    const auto unfinished = engine_.create_instance_query().count();
    const auto incidents = engine_.create_incident_query().count();
    const auto oldest = engine_.create_instance_query().list_page(0, 1);
    if (refusals_ > 0 || incidents > 0 ||
        (!oldest.empty() && oldest.front().started + 1min < engine_.now())) {
      throw std::runtime_error{fmt::format(
          "expected all orders to go through, found {} refusals, {} incidents and {} instances",
          refusals_.load(), incidents, unfinished)};
    }
  }

  [[nodiscard]] std::size_t orders() const { return orders_; }

 private:
  void review(const std::string& key) {
    Variables order;
    order["order"] = key;
    send(Subscribe{.definition_key = "review", .correlation = order});
    send(ReceiveEvent{.key = "review", .payload = order, .request_id = key});
    send(DeleteSubscriptions{review_, order});
  }

  template <class Command>
  void send(Command command) {
    window_.acquire();
    engine_.execute_async(std::move(command), [this](const auto& result) {
      if (!result) ++refusals_;
      window_.release();
    });
  }

  std::counting_semaphore<> window_{window};
  std::atomic<std::size_t> refusals_ = 0;
  std::size_t orders_ = 0;
  DefinitionId review_;
  Engine engine_;
};

/// In MiB.
struct Sizes {
  double heap;
  double resident;  ///< Less the store's mapped pages, which the system takes back at will.
  double store;
};

Sizes measure(const std::filesystem::path& store) {
  const auto heap = ::mallinfo2();
  double size = 0;
  double resident = 0;
  double mapped = 0;
  std::ifstream{"/proc/self/statm"} >> size >> resident >> mapped;
  struct stat file{};
  ::stat((store / "data.mdb").c_str(), &file);
  return {static_cast<double>(heap.uordblks + heap.hblkhd) / mebibyte,
          (resident - mapped) * ::getpagesize() / mebibyte,
          static_cast<double>(file.st_blocks) * 512 / mebibyte};
}

bool is_level(std::string_view what, const std::vector<Sizes>& samples, double Sizes::* size) {
  const auto median = [&](std::size_t quarter) {
    const std::size_t length = samples.size() / 4;
    std::vector<double> values(length);
    for (std::size_t at = 0; at < length; ++at) values[at] = samples[(quarter * length) + at].*size;
    std::ranges::sort(values);
    return values.at(length / 2);
  };
  const bool level = median(3) <= (median(1) * 1.05) + 1;
  fmt::print("{:<9} by quarter: {:.1f}, {:.1f}, {:.1f} and {:.1f} MiB: {}\n", what, median(0),
             median(1), median(2), median(3), level ? "level" : "GROWING");
  return level;
}

bool churn(std::chrono::minutes length, int orders_per_second) {
  constexpr int ticks_per_second = 10;
  const TemporaryFolder folder{std::filesystem::temp_directory_path()};
  const auto store = folder.path() / "store";
  Shop shop{store, Duration{length} / 20};
  std::vector<Sizes> samples;
  auto tick = std::chrono::steady_clock::now();
  for (auto elapsed = 1s; elapsed <= length; ++elapsed) {
    for (int part = 0; part < ticks_per_second; ++part) {
      for (int one = 0; one < orders_per_second / ticks_per_second; ++one) shop.take_order();
      std::this_thread::sleep_until(tick += 1000ms / ticks_per_second);
    }
    const Sizes now = samples.emplace_back(measure(store));
    if (elapsed % 1min != 0s) continue;
    shop.check();
    fmt::print("minute {:>2}: {} orders, heap {:.1f}, resident {:.1f}, store {:.1f} MiB\n",
               elapsed / 1min, shop.orders(), now.heap, now.resident, now.store);
    std::fflush(stdout);
  }
  const bool heap = is_level("heap", samples, &Sizes::heap);
  const bool resident = is_level("resident", samples, &Sizes::resident);
  return is_level("store", samples, &Sizes::store) && heap && resident;
}

}  // namespace
}  // namespace signalbox::bench

int main(int count, char** arguments) try {
  const std::chrono::minutes length{count > 1 ? std::stoi(arguments[1]) : 20};
  const int rate = count > 2 ? std::stoi(arguments[2]) : 1000;
  if (length.count() < 1 || rate < 10) throw std::invalid_argument{"too short or too slow a run"};
  return signalbox::bench::churn(length, rate) ? 0 : 1;
} catch (const std::logic_error&) {
  fmt::print(stderr,
             "usage: signalbox-churn [MINUTES (1 or more) [ORDERS-PER-SECOND (10 or more)]]\n");
  return 2;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
