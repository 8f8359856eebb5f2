#include "actors/commands/collector.hpp"
#include "actors/commands/perform.hpp"
#include "actors/commands/survey.hpp"
#include "actors/commands/type_notes.hpp"
#include "actors/instances/history.hpp"
#include "actors/instances/instance_actor.hpp"
#include "actors/routing/context.hpp"
#include "model/refusal.hpp"

#include <algorithm>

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

/// Calls `take(InstanceId, HistoryRecord)` in the filter's order, until it returns false.
template <class Take>
void for_each_ended(const Context& context, const InstanceFilter& filter, Take take) {
  const TimePoint now = context.gate->clock.now();
  const auto consider = [&](InstanceId id, const HistoryRecord& record) {
    const InstanceFacts facts{record.definition,  record.kind,         record.definition_key,
                              record.version_tag, record.business_key, record.state,
                              record.variables};
    return !is_kept(record, now) || !passes(filter, facts) || take(id, record);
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

/// Cuts a page from the unfinished instances and the ended ones, which pass by one at a time since
/// history may be far larger than memory.
class Merger {
 public:
  Merger(const FindInstances& query, std::vector<Instance> unfinished)
      : newest_first_{query.in.newest_first},
        unfinished_{std::move(unfinished)},
        collector_{query.paging} {}

  /// Says whether there is room for more. One that has ended since it was seen counts as ended.
  bool add_ended(InstanceId id, const HistoryRecord& record) {
    for (; next_ < unfinished_.size(); ++next_) {
      const InstanceId other = unfinished_[next_].id;
      if (newest_first_ ? other < id : other > id) break;
      if (other != id) add_unfinished();
    }
    return collector_.add([&] { return instance_view(id, record); });
  }

  Page<Instance> finish() {
    for (; next_ < unfinished_.size(); ++next_) add_unfinished();
    return std::move(collector_.page);
  }

 private:
  void add_unfinished() {
    collector_.add([this] { return std::move(unfinished_[next_]); });
  }

  bool newest_first_;
  std::vector<Instance> unfinished_;
  std::size_t next_ = 0;
  Collector<Instance> collector_;
};

Variables last_variables(const Context& context, InstanceId ended) {
  persistence::Reader reader{context.store};
  auto record = persistence::find<HistoryRecord>(reader, {ended.value});
  if (record && is_kept(*record, context.gate->clock.now())) return std::move(record->variables);
  throw refusal(ErrorCode::not_found, "expected instance {}, running or in history, found none",
                ended);
}

Undelivered undelivered_view(model::Envelope& envelope, TimePoint received,
                             std::optional<TimePoint> expires, std::string reason) {
  for (auto& local : envelope.local_filters) envelope.filters.emplace(local.key(), local.value());
  drop_type_notes(envelope.variables);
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
  const Paging paging = query.paging;
  // Before a merger, any of those up to the end of the page may turn out to be on it.
  const Paging to_its_end{.limit = std::max(paging.first + paging.limit, paging.limit)};
  Collector<Instance> unfinished{query.among == Among::all ? to_its_end : paging};
  if (query.among == Among::unfinished && counts_all(paging) && is_by_definition_alone(query.in)) {
    for (const DefinitionId id : versions_in(context.catalog(), query.in)) {
      unfinished.page.count += context.directory.count(id);
    }
  } else if (query.among != Among::ended) {
    Leads leads;
    const Look look = [&](const Subject& subject) {
      return unfinished.add([&] { return instance_view(subject.state.header, subject.version); });
    };
    co_await survey(context, errand, query.in, leads, look);
  }
  if (query.among == Among::unfinished) co_return std::move(unfinished.page);

  const bool found_it = query.in.instance && unfinished.page.count > 0;
  Merger merger{query, std::move(unfinished.page.items)};
  if (!found_it) {
    co_await errand.read_store();
    for_each_ended(context, query.in, [&merger](InstanceId id, const HistoryRecord& record) {
      return merger.add_ended(id, record);
    });
  }
  co_return merger.finish();
}

Routine<Variables> perform(Context& context, Errand& errand, GetVariables& query) {
  std::optional<Variables> variables;
  auto read = [&](InstanceActor& instance) {
    if (!query.scope && !instance.exists()) return;
    const model::Scope& scope = instance.state().scope(query.scope);
    variables = query.local ? scope.variables : model::visible_variables(scope);
  };
  co_await errand.visit(query.instance, read);
  if (!variables) {
    co_await errand.read_store();
    variables = last_variables(context, query.instance);
  }
  if (!query.with_type_notes) drop_type_notes(*variables);
  co_return std::move(*variables);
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
