#include "actors/commands/collector.hpp"
#include "actors/commands/perform.hpp"
#include "actors/routing/context.hpp"
#include "model/events/correlation_key.hpp"
#include "model/refusal.hpp"

#include <algorithm>

// Manual start subscriptions, for processes and cases alike.

namespace signalbox::actors {
namespace {

const model::Start& only_manual_start(const model::Version& version) {
  const auto& starts = version.definition->starts;
  const auto count = std::ranges::count(starts, model::Start::Rule::manual, &model::Start::rule);
  if (count != 1) {
    throw refusal(ErrorCode::invalid_argument,
                  "expected one start with manualSubscription in {}, found {}", to_string(version),
                  count);
  }
  return *std::ranges::find(starts, model::Start::Rule::manual, &model::Start::rule);
}

/// The key of those values, each converted to its parameter's type as an event's would be.
std::string key_for(const model::EventDefinition& event, const Variables& values) {
  for (const auto& value : values) {
    const model::EventField* field = event.field(value.key());
    if (field != nullptr && field->correlates) continue;
    std::string known;
    for (const model::EventField& one : event.fields) {
      if (one.correlates) known.append(known.empty() ? "" : ", ").append(one.name);
    }
    throw refusal(ErrorCode::invalid_argument,
                  "expected a correlation parameter of event '{}' ({}), found '{}'", event.key,
                  known, std::string_view{value.key()});
  }
  return model::correlation_key(event.correlation(event.typed(values, {})));
}

/// The key that selects subscriptions of a version. Those that are there count as they are, even
/// if their event has lost a parameter since.
std::string selection_key(const Context& context, const model::Version& version,
                          const Variables& values) {
  std::string as_given = model::correlation_key(values);
  if (values.empty() || !context.start_subscriptions.select(version.id, as_given).empty()) {
    return as_given;
  }
  return key_for(context.catalog().event(only_manual_start(version).name), values);
}

}  // namespace

std::size_t perform(Context& context, Errand& /*errand*/, Subscribe& command) {
  if (command.definition_key.empty()) {
    throw Error{ErrorCode::invalid_argument,
                "expected a definition key to subscribe for, found none"};
  }
  const model::Version& version = context.catalog().version({command.kind, command.definition_key});
  if (command.correlation.empty()) {
    throw Error{ErrorCode::invalid_argument,
                "expected at least one correlation parameter value, found none"};
  }
  const model::EventDefinition& event = context.catalog().event(only_manual_start(version).name);
  const bool fresh = context.start_subscriptions.add(
      version.id, event.key, key_for(event, command.correlation), command.follow_latest);
  return fresh ? 1 : 0;
}

std::size_t perform(Context& context, Errand& /*errand*/, MigrateSubscriptions& command) {
  const model::Catalog& catalog = context.catalog();
  const model::Version& source = catalog.version(command.definition);
  const model::Definition& definition = *source.definition;
  const model::Version& target = command.target
                                     ? catalog.version(command.target)
                                     : catalog.version({definition.kind, definition.key});
  if (target.definition->kind != definition.kind || target.definition->key != definition.key) {
    throw refusal(ErrorCode::invalid_argument, "expected another version of '{}', found {}",
                  definition.key, to_string(target));
  }
  for (const auto& [cohort, size] : context.start_subscriptions.cohorts(source.id)) {
    if (manual_start(target, cohort->event) != nullptr) continue;
    throw refusal(ErrorCode::invalid_argument,
                  "expected a start with manualSubscription for event '{}' in {}, found none",
                  cohort->event, to_string(target));
  }
  return context.start_subscriptions.move(
      source.id, selection_key(context, source, command.correlation), target.id);
}

std::size_t perform(Context& context, Errand& /*errand*/, DeleteSubscriptions& command) {
  const model::Version& version = context.catalog().version(command.definition);
  return context.start_subscriptions.remove(version.id,
                                            selection_key(context, version, command.correlation));
}

Page<StartSubscription> perform(Context& context, Errand& /*errand*/,
                                FindStartSubscriptions& query) {
  const auto definition_of =
      [&](const StartSubscriptions::Cohort& cohort) -> const model::Definition& {
    return *context.catalog().version(cohort.definition).definition;
  };
  const auto is_wanted = [&](const StartSubscriptions::Cohort& cohort) {
    return query.definition_key.empty() || definition_of(cohort).key == query.definition_key;
  };
  Collector<StartSubscription> collector{query.paging};
  if (counts_all(query.paging) && query.correlation.empty()) {
    for (const auto& [cohort, size] : context.start_subscriptions.cohorts(query.definition)) {
      if (is_wanted(*cohort)) collector.page.count += size;
    }
    return std::move(collector.page);
  }
  for (const auto& one : context.start_subscriptions.select(
           query.definition, model::correlation_key(query.correlation))) {
    const auto view = [&] {
      const model::Definition& definition = definition_of(*one.cohort);
      return StartSubscription{
          one.cohort->definition,     definition.kind,           definition.key, one.cohort->event,
          model::parameters(one.key), one.cohort->follows_latest};
    };
    if (is_wanted(*one.cohort) && !collector.add(view)) break;
  }
  return std::move(collector.page);
}

}  // namespace signalbox::actors
