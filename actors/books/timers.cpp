#include "actors/books/timers.hpp"

namespace signalbox::actors {
namespace {

using persistence::Key;
using persistence::StartTimerRecord;

Key key_of(model::DeclaredStart start) {
  return {start.version->id.value, start.start->element};
}

model::Schedule schedule_of(model::DeclaredStart start, TimePoint origin) {
  model::Schedule schedule = start.start->schedule;
  schedule.origin = origin;
  return schedule;
}

}  // namespace

StartTimers::StartTimers(persistence::Reader& reader, Journal& journal,
                         const model::Catalog& catalog)
    : journal_{journal} {
  for (const auto start : catalog.starts(model::Start::Kind::timer, "")) {
    const Key key = key_of(start);
    const auto record =
        persistence::find<StartTimerRecord>(reader, key).value_or(StartTimerRecord{});
    keep(key, {start, record});
  }
}

void StartTimers::follow(const model::Catalog& catalog, TimePoint now, const model::Zone& zone) {
  auto outdated = std::exchange(timers_, {});
  deadlines_ = {};
  for (const auto start : catalog.starts(model::Start::Kind::timer, "")) {
    const Key key = key_of(start);
    if (const auto kept = outdated.extract(key)) {
      keep(key, {start, kept.mapped().record});
    } else {
      set(key, {start, {now, schedule_of(start, now).first(zone)}});
    }
  }
  for (const auto& [key, timer] : outdated) journal_.erase<StartTimerRecord>(key);
}

std::optional<model::DeclaredStart> StartTimers::take_due(TimePoint now, const model::Zone& zone) {
  const auto key = deadlines_.take_due(now);
  if (!key) return std::nullopt;
  Timer timer = timers_.at(*key);
  timer.record.due = schedule_of(timer.start, timer.record.origin).next(now, zone);
  set(*key, timer);
  return timer.start;
}

void StartTimers::set(Key key, const Timer& timer) {
  journal_.put(key, timer.record);
  keep(key, timer);
}

void StartTimers::keep(Key key, const Timer& timer) {
  timers_[key] = timer;
  if (timer.record.due && !timer.start.version->suspended) deadlines_.add(*timer.record.due, key);
}

}  // namespace signalbox::actors
