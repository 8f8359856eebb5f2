// `order` through Camunda's API, against blocking calls from as many threads as it has connections.

#include <signalbox/engine.hpp>
#include <signalbox/server.hpp>
#include <signalbox/temporary_folder.hpp>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <future>

namespace signalbox::bench {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

struct Settings {
  std::vector<std::size_t> connections{1, 16, 64, 256};
  double seconds = 2;
  std::size_t standing = 10'000;
  std::size_t repeats = 3;
};

std::string key_of(std::int64_t order) {
  return "order-" + std::to_string(order);
}

StartInstance start_of(std::int64_t order) {
  return {.definition_key = "order",
          .business_key = key_of(order),
          .variables = {{"orderId", order}, {"customer", "Customer 123"}, {"amount", 99.95}}};
}

/// A synced store with standing orders. Each caller has its share of them, and in one operation
/// starts an order and pays its oldest.
struct Shop {
  Shop(const Settings& settings, std::size_t caller_count)
      : callers{static_cast<std::int64_t>(caller_count)},
        standing{static_cast<std::int64_t>(settings.standing) / callers * callers} {
    engine.deploy({SIGNALBOX_MODELS "/order.bpmn"});
    for (std::int64_t order = 0; order < standing; ++order) {
      engine.execute_async(start_of(order), [](const Result<Instance>& /*counted below*/) {});
      if (order % 1'024 == 0) engine.wait_idle();
    }
    engine.wait_idle();
  }

  /// The order that a caller pays in its nth operation. It starts the one `standing` later.
  [[nodiscard]] std::int64_t oldest(std::int64_t caller, std::int64_t operation) const {
    return caller + (operation * callers);
  }

  /// The rate, once it is sure that each of the operations started one order and ended another.
  double rate(std::int64_t operations, Clock::time_point began) {
    const double seconds = Seconds{Clock::now() - began}.count();
    const auto left = static_cast<std::int64_t>(engine.create_instance_query().count());
    const auto ended = static_cast<std::int64_t>(engine.metrics().population.ended);
    if (left != standing || ended != operations) {
      throw std::runtime_error{fmt::format("expected {} standing and {} ended, found {} and {}",
                                           standing, operations, left, ended)};
    }
    return static_cast<double>(operations) / seconds;
  }

  std::int64_t callers;
  std::int64_t standing;
  TemporaryFolder folder{"."};
  Engine engine{{.store = folder.path(), .history = History::none}};
};

double rate_in_process(const Settings& settings, std::size_t callers) {
  Shop shop{settings, callers};
  const auto began = Clock::now();
  const auto work = [&](std::int64_t caller) {
    std::int64_t done = 0;
    for (; Clock::now() - began < Seconds{settings.seconds}; ++done) {
      const std::int64_t oldest = shop.oldest(caller, done);
      shop.engine.execute(start_of(oldest + shop.standing));
      shop.engine.correlate_message("paid", key_of(oldest), {{"paid", true}});
    }
    return done;
  };
  std::vector<std::future<std::int64_t>> threads;
  threads.reserve(callers);
  for (std::int64_t caller = 0; caller < shop.callers; ++caller) {
    threads.push_back(std::async(std::launch::async, work, caller));
  }
  std::int64_t operations = 0;
  for (auto& thread : threads) operations += thread.get();
  return shop.rate(operations, began);
}

/// A connection with one request at a time.
class Caller {
 public:
  Caller(const Server& server, const Shop& shop, std::int64_t number)
      : server_{server}, shop_{shop}, number_{number} {
    const sockaddr_in address{AF_INET, htons(server.port()), {htonl(INADDR_LOOPBACK)}, {}};
    if (connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
      throw std::runtime_error{"expected to connect to the server, found a refusal"};
    }
  }
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller() { close(socket_); }

  [[nodiscard]] int descriptor() const { return socket_; }

  void start_order() const {
    const std::int64_t order = shop_.oldest(number_, done_) + shop_.standing;
    post("process-definition/key/order/start",
         fmt::format(
             R"({{"businessKey":"{}","variables":{{"orderId":{{"value":{},"type":"Integer"}},)"
             R"("customer":{{"value":"Customer 123","type":"String"}},)"
             R"("amount":{{"value":99.95,"type":"Double"}}}}}})",
             key_of(order), order));
  }

  /// Reads what has come, and says whether that ends an operation.
  bool receive() {
    const ssize_t size = recv(socket_, chunk_.data(), chunk_.size(), 0);
    if (size <= 0) throw std::runtime_error{"expected a response, found the connection closed"};
    response_.append(chunk_.data(), size);
    // A start is answered with a flat JSON object, and a message with no body.
    if (!response_.ends_with('}') && !response_.ends_with("\r\n\r\n")) return false;
    const bool paid = response_.starts_with("HTTP/1.1 204");
    if (!paid && !response_.ends_with('}')) return false;
    if (!paid && !response_.starts_with("HTTP/1.1 200")) throw std::runtime_error{response_};
    response_.clear();
    paid ? void(++done_) : pay_oldest();
    return paid;
  }

 private:
  void pay_oldest() const {
    post("message",
         fmt::format(R"({{"messageName":"paid","businessKey":"{}",)"
                     R"("processVariables":{{"paid":{{"value":true,"type":"Boolean"}}}}}})",
                     key_of(shop_.oldest(number_, done_))));
  }

  void post(std::string_view path, std::string_view body) const {
    const std::string request = fmt::format(
        "POST /engine-rest/{} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\n"
        "Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{}",
        path, server_.token(), body.size(), body);
    if (send(socket_, request.data(), request.size(), MSG_NOSIGNAL) != std::ssize(request)) {
      throw std::runtime_error{"expected to send a request, found the connection closed"};
    }
  }

  const Server& server_;
  const Shop& shop_;
  std::int64_t number_;
  int socket_ = socket(AF_INET, SOCK_STREAM, 0);
  std::int64_t done_ = 0;
  std::array<char, 1'024> chunk_{};
  std::string response_;
};

double rate_over_http(const Settings& settings, std::size_t connections) {
  Shop shop{settings, connections};
  const Server server{shop.engine,
                      {.port = 0, .token = "benchmark", .max_connections = connections}};
  std::deque<Caller> callers;
  std::vector<pollfd> watched;
  watched.reserve(connections);
  for (std::int64_t number = 0; number < shop.callers; ++number) {
    watched.push_back({callers.emplace_back(server, shop, number).descriptor(), POLLIN, 0});
  }
  const auto began = Clock::now();
  for (const Caller& caller : callers) caller.start_order();
  std::int64_t operations = 0;
  for (std::size_t active = connections; active > 0;) {
    poll(watched.data(), watched.size(), -1);
    const bool goes_on = Clock::now() - began < Seconds{settings.seconds};
    for (std::size_t i = 0; i < connections; ++i) {
      if (watched[i].revents == 0 || !callers[i].receive()) continue;
      ++operations;
      goes_on ? callers[i].start_order() : void(--active);
    }
  }
  return shop.rate(operations, began);
}

double median(std::vector<double> rates) {
  std::ranges::sort(rates);
  return rates[rates.size() / 2];
}

void compare(const Settings& settings) {
  fmt::print("| connections or threads | over HTTP | in process | ratio |\n");
  fmt::print("| ---: | ---: | ---: | ---: |\n");
  for (const std::size_t callers : settings.connections) {
    std::vector<double> http;
    std::vector<double> direct;
    for (std::size_t repeat = 0; repeat < settings.repeats; ++repeat) {
      http.push_back(rate_over_http(settings, callers));
      direct.push_back(rate_in_process(settings, callers));
    }
    fmt::print("| {} | {:.0f} | {:.0f} | {:.2f} |\n", callers, median(http), median(direct),
               median(http) / median(direct));
  }
}

}  // namespace
}  // namespace signalbox::bench

int main(int argc, char** argv) try {
  signalbox::bench::Settings settings;
  CLI::App program{
      "Operations a second of `order`, over HTTP and in process. Stores go in this folder."};
  program.option_defaults()->always_capture_default();
  program.add_option("--connections", settings.connections)->check(CLI::Range(1, 500));
  program.add_option("--seconds", settings.seconds, "Of each run")->check(CLI::PositiveNumber);
  program.add_option("--standing", settings.standing, "Orders that wait meanwhile");
  program.add_option("--repeats", settings.repeats, "The median counts")->check(CLI::Range(1, 99));
  CLI11_PARSE(program, argc, argv);
  signalbox::bench::compare(settings);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
