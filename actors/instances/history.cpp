#include "actors/instances/history.hpp"

#include "actors/instances/views.hpp"
#include "actors/routing/context.hpp"

#include <map>

namespace signalbox::actors {

TimePoint write_history(Context& context, const model::State& state, const model::Version& version,
                        persistence::Batch& batch) {
  const model::Header& header = state.header;
  const model::Definition& definition = *version.definition;
  const auto kept_for = definition.history_time_to_live ? definition.history_time_to_live
                                                        : context.options.history_time_to_live;
  const persistence::Key key{header.id.value};
  std::optional<TimePoint> expires;
  if (kept_for) {
    expires = later(context.now, *kept_for);
    Retention::schedule(batch, persistence::Table::history_expiry, *expires,
                        context.journal.new_serial(), key);
  }
  persistence::put(batch, key,
                   persistence::HistoryRecord{.definition = version.id,
                                              .kind = definition.kind,
                                              .definition_key = definition.key,
                                              .version = version.number,
                                              .version_tag = definition.version_tag,
                                              .business_key = header.business_key,
                                              .state = header.state,
                                              .caller = calling_instance(header),
                                              .started = header.started,
                                              .ended = context.now,
                                              .expires = expires,
                                              .variables = state.root().variables});
  return expires.value_or(never);
}

void write_passages(Context& context, InstanceId instance, const model::Definition& definition,
                    std::span<const model::Passage> passages, persistence::Batch& batch) {
  persistence::PassagesRecord record{context.now};
  for (const model::Passage& passage : passages) {
    const model::ElementLabel& label = definition.elements[passage.element];
    record.passages.push_back({passage.kind, label.id, label.type, passage.scope});
  }
  persistence::put(batch, {instance.value, context.journal.new_serial()}, record);
}

Instance instance_view(InstanceId id, const persistence::HistoryRecord& record) {
  return {.id = id,
          .definition = record.definition,
          .kind = record.kind,
          .definition_key = record.definition_key,
          .version = record.version,
          .version_tag = record.version_tag,
          .business_key = record.business_key,
          .state = record.state,
          .caller = record.caller,
          .started = record.started,
          .ended = record.ended};
}

std::vector<Activity> read_activities(persistence::Reader& reader, InstanceId instance) {
  using Kind = model::Passage::Kind;
  std::vector<Activity> activities;
  std::map<ScopeNumber, std::size_t> open;
  const auto add = [&](const persistence::PassageRecord& passage, TimePoint time) {
    const bool exit = passage.kind != Kind::entered;
    const auto entry = exit ? open.find(passage.scope) : open.end();
    const std::size_t at = entry != open.end() ? entry->second : activities.size();
    if (entry == open.end()) activities.push_back({passage.element, passage.type, time});
    if (exit || !passage.scope) {
      activities[at].left = time;
      activities[at].cancelled = passage.kind == Kind::cancelled;
      open.erase(passage.scope);
    } else {
      open[passage.scope] = at;
    }
  };
  reader.scan(persistence::Table::passages, {instance.value}, [&](auto key, auto bytes) {
    if (key.first != instance.value) return false;
    const auto record = persistence::read<persistence::PassagesRecord>(bytes);
    for (const auto& passage : record.passages) add(passage, record.time);
    return true;
  });
  return activities;
}

}  // namespace signalbox::actors
