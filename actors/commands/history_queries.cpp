#include "actors/commands/collector.hpp"
#include "actors/commands/perform.hpp"
#include "actors/commands/survey.hpp"
#include "actors/instances/history.hpp"
#include "actors/instances/instance_actor.hpp"
#include "actors/routing/context.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <iterator>

// Queries that also read what has ended: history, messages that reached no one, and events
// that have not left yet.

namespace signalbox::actors {
namespace {

using persistence::HistoryRecord;

/// Calls `visit(Key, Record)` from `from` upward until it returns false. A reader holds back the
/// store's growth, so this takes a new one now and then.
template <class Record, class Visit>
void scan(const Context& context, persistence::Key from, Visit visit) {
  constexpr std::size_t rows_per_reader = 16'384;
  for (std::size_t seen = rows_per_reader; seen == rows_per_reader;) {
    seen = 0;
    persistence::Reader{context.store}.scan(Record::table, from, [&](auto key, auto bytes) {
      from = {key.first, key.second + 1};
      return visit(key, persistence::read<Record>(bytes)) && ++seen < rows_per_reader;
    });
  }
}

void collect_ended(const Context& context, const InstanceFilter& filter,
                   Collector<Instance>& collector) {
  const TimePoint now = context.gate->clock.now();
  const auto consider = [&](InstanceId id, const HistoryRecord& record) {
    const InstanceFacts facts{record.definition,  record.kind,         record.definition_key,
                              record.version_tag, record.business_key, record.state,
                              record.variables};
    return !is_kept(record, now) || !passes(filter, facts) ||
           collector.add([&] { return instance_view(id, record); });
  };
  if (filter.newest_first && filter.after && filter.instance >= filter.after) return;
  if (!filter.newest_first || filter.instance) {
    const std::uint64_t first = filter.newest_first ? 0 : filter.after.value + 1;
    scan<HistoryRecord>(context, {std::max(filter.instance.value, first)},
                        [&](persistence::Key key, const HistoryRecord& record) {
                          const InstanceId id{key.first};
                          return (!filter.instance || filter.instance == id) &&
                                 consider(id, record);
                        });
    return;
  }
  for (InstanceId before = filter.after;;) {
    persistence::Reader reader{context.store};
    const auto ids = ids_below(reader, HistoryRecord::table, before);
    if (ids.empty()) return;
    for (const InstanceId id : ids) {
      if (!consider(id, persistence::find<HistoryRecord>(reader, {id.value}).value())) return;
    }
    before = ids.back();
  }
}

/// One that has ended between the two readings is in both, and counts as ended.
Page<Instance> merged(const std::vector<Instance>& ended, const std::vector<Instance>& unfinished,
                      const FindInstances& query) {
  const auto in_order = [&](const Instance& one, const Instance& other) {
    return query.in.newest_first ? one.id > other.id : one.id < other.id;
  };
  std::vector<Instance> all;
  std::ranges::set_union(ended, unfinished, std::back_inserter(all), in_order);
  Collector<Instance> collector{query.paging};
  for (Instance& instance : all) collector.add([&] { return std::move(instance); });
  return std::move(collector.page);
}

Undelivered undelivered_view(model::Envelope& envelope, TimePoint received,
                             std::optional<TimePoint> expires, std::string reason) {
  for (auto& local : envelope.local_filters) envelope.filters.emplace(local.key(), local.value());
  return {.kind = envelope.kind,
          .name = std::move(envelope.name),
          .business_key = std::move(envelope.business_key),
          .correlation_key = std::move(envelope.correlation_key),
          .instance = envelope.instance,
          .filters = std::move(envelope.filters),
          .variables = std::move(envelope.variables),
          .received = received,
          .expires = expires,
          .reason = std::move(reason)};
}

}  // namespace

Routine<Page<Instance>> perform(Context& context, Errand& errand, FindInstances& query) {
  using Among = FindInstances::Among;
  // Both sources give their first ones, and the page is cut from their merger.
  const bool merges = query.among == Among::all;
  const Paging paging = query.paging;
  const Paging each =
      merges ? Paging{.limit = std::max(paging.first + paging.limit, paging.limit)} : paging;
  Collector<Instance> unfinished{each};
  Collector<Instance> ended{each};
  if (query.among == Among::unfinished && counts_all(paging) && is_by_definition_alone(query.in)) {
    for (const DefinitionId id : versions_in(context.catalog(), query.in)) {
      unfinished.page.count += context.directory.count(id);
    }
  } else if (query.among != Among::ended) {
    std::vector<Search> leads;
    const std::function<bool(const Subject&)> look = [&](const Subject& subject) {
      return unfinished.add([&] { return instance_view(subject.state.header, subject.version); });
    };
    co_await survey(context, errand, query.in, leads, look);
  }
  const bool found_it = query.in.instance && unfinished.page.count > 0;
  if (query.among != Among::unfinished && !found_it) {
    co_await errand.read_store();
    collect_ended(context, query.in, ended);
  }
  if (merges) co_return merged(ended.page.items, unfinished.page.items, query);
  co_return std::move(query.among == Among::ended ? ended.page : unfinished.page);
}

Routine<Variables> perform(Context& context, Errand& errand, GetVariables& query) {
  std::optional<Variables> variables;
  auto read = [&](InstanceActor& instance) {
    if (!query.scope && !instance.exists()) return;
    const model::Scope& scope = instance.state().scope(query.scope);
    variables = query.local ? scope.variables : model::visible_variables(scope);
  };
  co_await errand.visit(query.instance, read);
  if (variables) co_return std::move(*variables);

  co_await errand.read_store();
  persistence::Reader reader{context.store};
  auto record = persistence::find<HistoryRecord>(reader, {query.instance.value});
  if (record && is_kept(*record, context.gate->clock.now())) co_return std::move(record->variables);
  throw refusal(ErrorCode::not_found, "expected instance {}, running or in history, found none",
                query.instance);
}

Routine<Page<Activity>> perform(Context& context, Errand& errand, FindActivities& query) {
  co_await errand.read_store();
  persistence::Reader reader{context.store};
  Collector<Activity> collector{query.paging};
  const auto ended = persistence::find<HistoryRecord>(reader, {query.instance.value});
  if (!ended || is_kept(*ended, context.gate->clock.now())) {
    for (Activity& activity : read_activities(reader, query.instance)) {
      if (!collector.add([&] { return std::move(activity); })) break;
    }
  }
  co_return std::move(collector.page);
}

Routine<Page<Undelivered>> perform(Context& context, Errand& errand, FindUndelivered& query) {
  co_await errand.read_store();
  const TimePoint now = context.gate->clock.now();
  Collector<Undelivered> collector{query.paging};
  const auto consider = [&](auto& record, std::optional<TimePoint> expires, std::string reason) {
    model::Envelope& envelope = record.envelope;
    const bool wanted = (query.name.empty() || query.name == envelope.name) &&
                        (query.business_key.empty() || query.business_key == envelope.business_key);
    return !wanted || collector.add([&] {
      return undelivered_view(envelope, record.received, expires, std::move(reason));
    });
  };
  if (query.buffered) {
    scan<persistence::BufferedRecord>(context, {}, [&](auto /*key*/, auto record) {
      return record.expires <= now || consider(record, record.expires, {});
    });
  } else {
    scan<persistence::UnmatchedRecord>(context, {}, [&](auto /*key*/, auto record) {
      return consider(record, record.expired, std::move(record.reason));
    });
  }
  co_return std::move(collector.page);
}

Routine<Page<OutboundEvent>> perform(Context& context, Errand& errand, FindOutboundEvents& query) {
  const std::string failure = context.outbound.failure(query.channel);
  co_await errand.read_store();
  Collector<OutboundEvent> collector{query.paging};
  const std::uint64_t prefix = Outbound::prefix(query.channel);
  scan<persistence::OutboundRecord>(context, {prefix}, [&](persistence::Key key, auto record) {
    model::Publish& event = record.event;
    return key.first == prefix && collector.add([&] {
      return OutboundEvent{key.second,
                           query.channel,
                           std::move(event.event),
                           std::move(event.payload),
                           std::move(event.wire.body),
                           std::move(event.wire.headers),
                           failure};
    });
  });
  co_return std::move(collector.page);
}

}  // namespace signalbox::actors
