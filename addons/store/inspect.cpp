#include "inspect.hpp"

#include "listing.hpp"

#include <signalbox/engine.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace signalbox::store {
namespace {

constexpr std::size_t rows_per_page = 16'384;

/// Ids are text, since JSON readers round large numbers.
template <class Id>
Value id_or_null(Id id) {
  return id == Id{} ? Value{} : Value(to_string(id));
}

Value time_or_null(std::optional<TimePoint> time) {
  return time ? to_value(*time) : Value{};
}

Variables row_of(const Definition& it) {
  return {{"id", to_string(it.id)},
          {"kind", to_string(it.kind)},
          {"key", it.key},
          {"version", it.version},
          {"versionTag", it.version_tag},
          {"suspended", it.suspended},
          {"name", it.name},
          {"signalId", it.signal_id},
          {"deployment", to_string(it.deployment)},
          {"file", it.file}};
}

Variables row_of(const Instance& it) {
  return {{"id", to_string(it.id)},
          {"kind", to_string(it.kind)},
          {"definition", to_string(it.definition)},
          {"key", it.definition_key},
          {"version", it.version},
          {"versionTag", it.version_tag},
          {"state", to_string(it.state)},
          {"businessKey", it.business_key},
          {"caller", id_or_null(it.caller)},
          {"started", format_time(it.started)},
          {"ended", time_or_null(it.ended)}};
}

Variables row_of(const Wait& it) {
  return {{"id", to_string(it.id)},
          {"instance", to_string(it.id.instance)},
          {"definition", to_string(it.definition)},
          {"businessKey", it.business_key},
          {"kind", to_string(it.kind)},
          {"element", it.element},
          {"name", it.name},
          {"correlationKey", it.correlation_key},
          {"correlation", it.correlation},
          {"callee", id_or_null(it.callee)},
          {"opened", format_time(it.opened)},
          {"due", time_or_null(it.due)},
          {"suspended", it.suspended}};
}

Variables row_of(const Incident& it) {
  Variables row = row_of(static_cast<const Wait&>(it));
  row["message"] = it.message;
  return row;
}

Variables row_of(const StartSubscription& it) {
  return {{"definition", to_string(it.definition)},
          {"kind", to_string(it.kind)},
          {"key", it.definition_key},
          {"event", it.event},
          {"followsLatest", it.follows_latest},
          {"correlation", it.correlation}};
}

// Each of these moves a query on past a full page. Where it can, it names the instance to go on
// after, so that the engine need not skip all the pages before.

template <class Query, class Item>
void turn_page(Query& query, const std::vector<Item>& page) {
  query.paging.first += page.size();
}

void turn_page(FindInstances& query, const std::vector<Instance>& page) {
  query.in.after = page.back().id;
  query.paging.first = 0;
}

/// The last instance of the page may have more waits.
template <class Query, std::derived_from<Wait> Item>
void turn_page(Query& query, const std::vector<Item>& page) {
  const auto earlier = std::find_if(page.rbegin(), page.rend(), [&](const Wait& wait) {
    return wait.id.instance != page.back().id.instance;
  });
  if (earlier != page.rend()) {
    query.in.after = earlier->id.instance;
    query.paging.first = 0;
  }
  query.paging.first += static_cast<std::size_t>(earlier - page.rbegin());
}

template <class Query>
void list(const Inspection& inspection, Query query, std::vector<std::string_view> columns) {
  const Engine engine{{.store = inspection.store, .read_only = true}};
  query.paging = inspection.paging;
  if (query.paging.count_only) return fmt::print("{}\n", engine.execute(query).count);

  Listing listing{std::move(columns), inspection.json};
  std::vector<Value> rows;
  for (std::size_t left = inspection.paging.limit; left > 0; left -= rows.size()) {
    query.paging.limit = std::min(left, rows_per_page);
    const auto page = engine.execute(query).items;
    rows.clear();
    for (const auto& item : page) rows.emplace_back(row_of(item));
    listing.add(rows);
    if (page.size() < query.paging.limit) break;
    turn_page(query, page);
  }
  listing.finish();
}

}  // namespace

void list_definitions(const Inspection& inspection) {
  const InstanceFilter& in = inspection.in;
  list(inspection,
       FindDefinitions{.definition = in.definition,
                       .key = in.definition_key,
                       .version_tag = in.version_tag,
                       .latest = inspection.latest},
       {"id", "kind", "key", "version", "versionTag", "suspended", "name"});
}

void list_instances(const Inspection& inspection) {
  list(inspection, FindInstances{inspection.in, inspection.among},
       {"id", "key", "version", "state", "started", "ended", "businessKey"});
}

void list_waits(const Inspection& inspection) {
  list(inspection, FindWaits{inspection.in, inspection.wait},
       {"id", "kind", "element", "name", "correlationKey", "due", "businessKey"});
}

void list_subscriptions(const Inspection& inspection) {
  list(inspection, FindStartSubscriptions{inspection.in.definition, inspection.in.definition_key},
       {"definition", "key", "event", "followsLatest", "correlation"});
}

void list_incidents(const Inspection& inspection) {
  list(inspection, FindIncidents{inspection.in, inspection.wait},
       {"id", "element", "opened", "businessKey", "message"});
}

}  // namespace signalbox::store
