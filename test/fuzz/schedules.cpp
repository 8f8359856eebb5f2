#include "model/time/cron.hpp"
#include "model/time/schedule.hpp"
#include "sources.hpp"
#include "targets.hpp"

#include <iomanip>
#include <sstream>

namespace signalbox::fuzz {
namespace {

using model::TimerKind;

/// An hour before the clocks of Zurich skip one.
TimePoint origin() {
  static const TimePoint time = parse_time("2030-03-31T00:00:00Z");
  return time;
}

/// Lord Howe moves its clocks by half an hour, and Apia once skipped a day.
const model::Zone& zone_for(std::string_view input) {
  static const std::vector<model::Zone> zones{{},
                                              model::zone_named("Europe/Zurich"),
                                              model::zone_named("Australia/Lord_Howe"),
                                              model::zone_named("Pacific/Apia")};
  return zones[input.size() % zones.size()];
}

/// Asks for the next tick at once, and as after a short and a very long stop.
template <class Next>
void follow(std::optional<TimePoint> tick, Next next) {
  using std::chrono::days;
  for (const days stop : {days{0}, days{0}, days{209}, days{400'000}}) {
    if (!tick) return;
    std::ignore = format_time(*tick);
    const TimePoint now = *tick + stop;
    tick = next(now);
    require(!tick || *tick > now, "the next tick is in the future");
  }
}

void feed_times(std::string_view input) {
  const model::Zone& zone = zone_for(input);
  accepted([&] { std::ignore = format_time(parse_time(input)); });
  accepted([&] { std::ignore = format_time(time_after(origin(), input)); });
  for (const TimerKind kind : {TimerKind::date, TimerKind::duration, TimerKind::cycle,
                               TimerKind::any, TimerKind::flowable_cycle}) {
    const model::Schedule schedule{kind, std::string{input}, origin()};
    std::optional<TimePoint> first;
    if (!accepted([&] { first = schedule.first(zone); })) continue;
    follow(first, [&](TimePoint now) { return schedule.next(now, zone); });
  }
}

void feed_cron(std::string_view input) {
  std::optional<model::Cron> parsed;
  if (!accepted([&] { parsed.emplace(input); })) return;
  follow(origin(), [&](TimePoint now) { return parsed->after(now, zone_for(input)); });
}

/// Each string in the tests of timers.
std::vector<std::string> timer_texts() {
  std::vector<std::string> texts;
  std::istringstream code{source("test/model/time/schedule_test.cpp")};
  for (std::string text; std::getline(code, text, '"') && code.unget() >> std::quoted(text);) {
    texts.push_back(text);
  }
  return texts;
}

}  // namespace

const Target times{feed_times, timer_texts};
const Target cron{feed_cron, timer_texts};

}  // namespace signalbox::fuzz
