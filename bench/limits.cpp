// The targets that need no other engine: population, memory, opening, latency, fan-out and rest.

#include "heap.hpp"
#include "rig.hpp"

#include <fmt/core.h>

#include <semaphore>
#include <thread>

namespace signalbox::bench {
namespace {

using enum Limit::Bound;
using Clock = std::chrono::steady_clock;
using Report = std::function<void(const Limit&)>;

constexpr std::size_t few = 10'000;
constexpr std::size_t many = 1'000'000;

Settings with_standing(Settings settings, std::size_t standing) {
  settings.standing = standing / settings.shrink;
  return settings;
}

/// One model at two populations, which several workloads use one after another.
struct Pair {
  Pair(const Settings& settings, Model chosen, std::initializer_list<std::string_view> files)
      : model{chosen},
        small{with_standing(settings, few), files},
        large{with_standing(settings, many), files},
        filling{time_of([this] { large.fill(model); })} {
    small.fill(model);
    small.settings.time = large.settings.time = settings.time / 3;
  }

  /// The sizes take turns, so that a busy spell of the machine costs both alike.
  Limit flatness(std::string_view workload, Ending end, bool random) {
    small.standing.aim(random);
    large.standing.aim(random);
    std::vector<double> quick;
    std::vector<double> slow;
    while (slow.size() < large.settings.repeats) {
      quick.push_back(rate_of_replacing(small, model, end));
      slow.push_back(rate_of_replacing(large, model, end));
    }
    return {fmt::format("{}, {}: rate, many to few", workload, random ? "random" : "oldest"),
            median(slow) / median(quick), at_least, random ? 0.5 : 0.8,
            fmt::format("{:.0f}/s among {}, {:.0f}/s among {}", median(slow),
                        large.settings.standing, median(quick), small.settings.standing)};
  }

  /// Until the first message is delivered. It closes the large engine for good.
  Limit opening() {
    large.engine.close();
    std::optional<Engine> reopened;
    const Seconds time = time_of([&] {
      reopened.emplace(large.options())
          .execute(payment_by_key(large, large.standing.pick()).command());
    });
    return {"time to open, to time to start", time / filling, at_most, 0.5,
            fmt::format("{:.2f} s to open {}, {:.2f} s to start them", time.count(),
                        large.settings.standing, filling.count())};
  }

  Model model;
  Rig small;
  Rig large;
  Seconds filling;
};

void among_orders(const Settings& settings, const Report& report) {
  Pair orders{settings, {"order"}, {"order.bpmn"}};
  // `variable` comes second, because the index that it builds would slow `order` down.
  for (const bool random : {false, true}) report(orders.flatness("order", pay_by_key, random));
  for (const bool random : {false, true}) {
    report(orders.flatness("variable", pay_by_variable, random));
  }
  report(orders.opening());
}

void among_catchers(const Settings& settings, const Report& report) {
  Pair catchers{settings, {"catcher"}, {"catcher.bpmn", "thrower.bpmn"}};
  for (const bool random : {false, true}) report(catchers.flatness("signal", throw_signal, random));
}

/// Starts instances that the population does not list.
void start_unlisted(Rig& rig, Model model, std::size_t count, const Variables& variables = {}) {
  rig.filler.repeat(count, [&] {
    rig.start_of(model, rig.standing.draw())
        .set_variables(variables)
        .start_async(rig.filler.resume<Instance>(rig.filler.finish()));
  });
  rig.engine.wait_idle();
}

/// On a population of its own, because counting would slow the starts that opening is held against.
void memory(const Settings& settings, const Report& report) {
  Rig rig{with_standing(settings, many), {"order.bpmn"}};
  const std::size_t count = rig.settings.standing;
  const auto limit = [count](std::string name, std::int64_t bytes) {
    return Limit{std::move(name), static_cast<double>(bytes) / static_cast<double>(count), at_most,
                 400, fmt::format("{} bytes for {}", bytes, count)};
  };
  const std::int64_t plain = heap_growth([&] { start_unlisted(rig, {"order"}, count); });
  const std::int64_t index = heap_growth([&] {
    const Member last{rig.standing.draw()};
    rig.start_of({"order"}, last.number).start();
    payment_by_variable(rig, last).correlate();
    rig.engine.wait_idle();
  });
  rig.verify_instances(count);
  report(limit("heap bytes for each instance", plain));
  report(limit("heap bytes, with a variable indexed", plain + index));
}

/// Gives the two calls of an `order` operation to `send`. The newcomer's key keeps its payment
/// behind its start, so neither call needs the answer of another.
template <class Send>
void order_calls(Rig& rig, Send send) {
  const Member newcomer{rig.standing.draw()};
  send(rig.start_of({"order"}, newcomer.number).command());
  send(payment_by_key(rig, rig.standing.replace(newcomer)).command());
}

/// The seconds of each call, made one at a time until it is enough.
std::vector<double> lone_latencies(Rig& rig, const std::function<bool()>& enough) {
  std::vector<double> latencies;
  do {
    order_calls(rig, [&](const auto& command) {
      latencies.push_back(time_of([&] { rig.engine.execute(command); }).count());
    });
  } while (!enough());
  return latencies;
}

/// The seconds from when each call was due to its answer, at so many operations a second. A call
/// that has to wait for room in the engine is late by that much.
std::vector<double> paced_latencies(Rig& rig, double rate) {
  const auto calls = static_cast<std::size_t>(2 * rate * rig.settings.time.count());
  std::vector<double> latencies;
  latencies.reserve(calls + 2);
  std::counting_semaphore<> room{static_cast<std::ptrdiff_t>(Options{}.max_in_flight / 2)};
  const auto began = Clock::now();
  std::size_t sent = 0;
  while (sent <= calls) {
    order_calls(rig, [&](const auto& command) {
      const auto due = began + Seconds{static_cast<double>(sent++) / (2 * rate)};
      std::this_thread::sleep_until(due);
      room.acquire();
      rig.engine.execute_async(command, [&, due](const auto& answer) {
        if (answer) latencies.push_back(Seconds{Clock::now() - due}.count());
        room.release();
      });
    });
  }
  rig.engine.wait_idle();
  verify("calls to succeed", sent, latencies.size());
  return latencies;
}

Limit latency(Rig& rig, double peak) {
  const auto end = Clock::now() + rig.settings.time / 3;
  const double lone = median(lone_latencies(rig, [end] { return Clock::now() >= end; }));
  const std::vector<double> loaded = paced_latencies(rig, peak / 2);
  const double p99 = quantile(loaded, 0.99);
  return {"p99 at half the peak, to a lone median", p99 / lone, at_most, 10,
          fmt::format("p99 {:.2f} ms and median {:.2f} ms at {:.0f}/s, {:.2f} ms alone", 1e3 * p99,
                      1e3 * median(loaded), peak / 2, 1e3 * lone)};
}

void broadcast(Rig& rig, double peak, const Report& report) {
  const std::size_t waits = 100'000 / rig.settings.shrink;
  start_unlisted(rig, {"catcher"}, waits, {{"orderId", "all"}});

  Seconds time{};
  std::atomic<bool> answered = false;
  rig.engine.create_signal_event("Signal_dynamic_all")
      .send_async([&, began = Clock::now()](const Result<Receipt>& /*receipt*/) {
        time = Clock::now() - began;
        answered = true;
      });
  const std::vector<double> others = lone_latencies(rig, [&] { return answered.load(); });
  rig.verify_instances(rig.settings.standing);

  const double each = time.count() / static_cast<double>(waits);
  report({"one signal: cost of each wait, to `order`", each * peak, at_most, 1,
          fmt::format("{:.2f} us for each of {}, {:.2f} us for `order`", 1e6 * each, waits,
                      1e6 / peak)});
  // If other keys had to wait for the signal, the slowest call would take about as long as it does.
  const double worst = std::ranges::max(others);
  report({"slowest other call meanwhile, to the signal", worst / time.count(), at_most, 0.5,
          fmt::format("{} calls in {:.0f} ms: median {:.2f} ms, slowest {:.2f} ms", others.size(),
                      1e3 * time.count(), 1e3 * median(others), 1e3 * worst)});
}

Limit rest(Rig& rig) {
  rig.engine.wait_idle();
  const Seconds time = rig.settings.time;
  const Seconds busy = cpu_time_of([time] { std::this_thread::sleep_for(time); });
  return {"per cent of a core when idle", 100 * busy / time, at_most, 1,
          fmt::format("{:.2f} ms of CPU in {:.2f} s", 1e3 * busy.count(), time.count())};
}

void around_the_peak(const Settings& settings, const Report& report) {
  Rig rig{with_standing(settings, few), {"order.bpmn", "catcher.bpmn"}};
  rig.fill({"order"});
  const double peak = rate_of_replacing(rig, {"order"}, pay_by_key);
  report(latency(rig, peak));
  broadcast(rig, peak, report);
  report(rest(rig));
}

}  // namespace

void measure_limits(const Settings& settings, const Report& report) {
  // Latency comes first, so that the disk is not still busy with the large stores.
  for (const auto measure : {around_the_peak, among_orders, among_catchers, memory}) {
    measured("limits", [&] { measure(settings, report); });
  }
}

}  // namespace signalbox::bench
