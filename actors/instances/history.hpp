#pragma once

#include "model/deployment/catalog.hpp"
#include "model/instance/state.hpp"
#include "persistence/records.hpp"

#include <signalbox/views.hpp>

#include <optional>
#include <span>
#include <vector>

namespace signalbox::actors {

struct Context;

/// Records an instance that has ended, and returns when that record expires.
TimePoint write_history(Context& context, const model::State& state, const model::Version& version,
                        persistence::Batch& batch);
void write_passages(Context& context, InstanceId instance, const model::Definition& definition,
                    std::span<const model::Passage> passages, persistence::Batch& batch);

inline bool is_kept(const persistence::HistoryRecord& record, TimePoint now) {
  return !record.expires || *record.expires > now;
}

Instance instance_view(InstanceId id, const persistence::HistoryRecord& record);
std::vector<Activity> read_activities(persistence::Reader& reader, InstanceId instance);

}  // namespace signalbox::actors
