#include "actors/books/runs.hpp"

#include "model/limits.hpp"
#include "model/refusal.hpp"

namespace signalbox::actors {

using persistence::QueuedRecord;
using persistence::RunRecord;

Runs::Runs(persistence::Reader& reader, Journal& journal, const Options& options)
    : journal_{journal}, options_{options} {
  std::map<std::uint64_t, Run*> by_id;
  persistence::for_each<RunRecord>(reader, [&](auto key, const auto& record) {
    by_id[key.first] = &(runs_[record.signal_id] = {key.first, record});
  });
  persistence::for_each<QueuedRecord>(reader, [&](auto key, auto record) {
    Run& run = *by_id.at(key.first);
    run.queued_bytes += model::size_of(std::get<model::Begin>(record.start.trigger).variables);
    run.queued.push_back(std::move(record.start));
  });
}

Runs::Run* Runs::live(std::string_view signal_id) {
  const auto found = runs_.find(signal_id);
  return found == runs_.end() || found->second.record.stopped ? nullptr : &found->second;
}

Runs::Run& Runs::live_or_new(const model::Catalog& catalog, std::string_view signal_id,
                             DefinitionId definition) {
  if (Run* run = live(signal_id)) return *run;
  const auto recent = runs_.find(signal_id);
  const model::Version* version = definition ? &catalog.version(definition) : nullptr;
  if (version == nullptr && recent != runs_.end()) {
    version = catalog.find(recent->second.record.definition);
  }
  if (version == nullptr) version = &catalog.with_signal_id(signal_id);
  version->check_may_start();
  if (version->definition->signal_id != signal_id) {
    throw refusal(ErrorCode::invalid_argument,
                  "expected a process with the signal ID '{}', found {}", signal_id,
                  to_string(*version));
  }
  if (recent != runs_.end()) journal_.erase<RunRecord>({recent->second.id});
  Run& run = runs_[std::string{signal_id}];
  run = {journal_.new_serial(), {std::string{signal_id}, version->id}};
  journal_.put({run.id}, run.record);
  return run;
}

std::optional<model::Tell> Runs::admit(Run& run, model::Tell start) {
  auto& begin = std::get<model::Begin>(start.trigger);
  begin.definition = run.record.definition;
  begin.run = run.id;
  if (!run.record.paused) return start;
  const std::size_t bytes = run.queued_bytes + model::size_of(begin.variables);
  if (run.queued.size() >= options_.max_buffered || bytes > options_.max_buffered_bytes) {
    throw refusal(ErrorCode::limit_exceeded,
                  "the paused run of '{}' has queued {} records (max_buffered) with {} bytes "
                  "(max_buffered_bytes): resume it",
                  run.record.signal_id, run.queued.size(), run.queued_bytes);
  }
  run.queued_bytes = bytes;
  QueuedRecord record{std::move(start)};
  journal_.put({run.id, journal_.new_serial()}, record);
  run.queued.push_back(std::move(record.start));
  return std::nullopt;
}

void Runs::pause(Run& run) {
  run.record.paused = true;
  journal_.put({run.id}, run.record);
}

std::vector<model::Tell> Runs::resume(Run& run) {
  run.record.paused = false;
  journal_.put({run.id}, run.record);
  journal_.batch.erase_all(QueuedRecord::table, run.id);
  run.queued_bytes = 0;
  return std::exchange(run.queued, {});
}

std::vector<model::Tell> Runs::stop(Run& run) {
  run.record.stopped = true;
  return resume(run);
}

}  // namespace signalbox::actors
