#include "actors/commands/prepare.hpp"

#include "actors/books/buffer.hpp"
#include "actors/books/receipts.hpp"
#include "actors/routing/partition.hpp"
#include "actors/runtime/gate.hpp"
#include "model/deployment/catalog.hpp"
#include "model/refusal.hpp"

namespace signalbox::actors {
namespace {

void check_name(std::string_view name, std::string_view what) {
  if (name.empty()) throw refusal(ErrorCode::invalid_argument, "expected {}, found none", what);
}

void check_filters(const Variables& filters) {
  for (const auto& [name, value] : filters) {
    if (is_comparable(value)) continue;
    if (value.is_string()) {
      throw refusal(ErrorCode::limit_exceeded,
                    "expected at most 64 KiB of text to compare '{}' with, found {} bytes",
                    std::string_view{name}, value.get_string().size());
    }
    throw refusal(ErrorCode::invalid_argument,
                  "expected text, a number, a boolean or null to compare '{}' with, found {}",
                  std::string_view{name}, value.is_array() ? "a list" : "an object");
  }
}

void check_selection(const Variables& correlation, bool all) {
  if (all || !correlation.empty()) return;
  throw Error{ErrorCode::invalid_argument,
              "expected correlation values that select a subscription, found none. To take every "
              "subscription of the version, say so instead."};
}

std::optional<Duration> checked_time_to_live(std::optional<Duration> time) {
  if (time < Duration::zero() && time) {
    throw refusal(ErrorCode::invalid_argument, "expected a time to live of 0 or more, found {} ms",
                  time->count());
  }
  return time == Duration::zero() ? std::nullopt : time;
}

/// Without a key of its own, a command keeps its order with those of the same name and filters.
Prepared<Correlation> admitted(Correlation&& correlation, std::uint64_t lane, std::string_view id) {
  const model::Envelope& envelope = correlation.envelope;
  const Search& search = correlation.search;
  if (!id.empty()) {
    correlation.request =
        stable_key({to_string(envelope.kind), envelope.name, envelope.business_key,
                    envelope.correlation_key, to_string(envelope.instance), id});
  }
  if (lane == 0) lane = Shapes::key(search.address.term, search.terms) | 1U;
  return {std::move(correlation), {lane, Admission::Load::other}};
}

}  // namespace

Correlation::Correlation(model::Envelope content)
    : envelope{std::move(content)},
      search{search_for(envelope)},
      all{envelope.kind != WaitKind::message},
      goes_everywhere{all} {
  // Allocators are slow to free on one thread what another has allocated.
  search.found.reserve(2);
}

void check_arguments(const AssignTask& command) {
  if (command.claim) check_name(command.assignee, "a user who claims the task");
}

void check_arguments(const MigrateSubscriptions& command) {
  check_selection(command.correlation, command.all);
}

void check_arguments(const DeleteSubscriptions& command) {
  check_selection(command.correlation, command.all);
}

Correlation event_correlation(const model::EventDefinition& event, const Variables& payload,
                              const Variables& headers) {
  Variables fields = event.typed(payload, headers);
  Variables values = event.correlation(fields);
  return Correlation{{.kind = WaitKind::event,
                      .name = event.key,
                      .filters = std::move(values),
                      .variables = std::move(fields)}};
}

Prepared<Correlation> prepare(Gate& /*gate*/, CorrelateMessage&& command) {
  check_name(command.name, "a message name");
  check_filters(command.variables_equal);
  check_filters(command.local_variables_equal);
  if (command.reach == CorrelateMessage::Reach::start_only &&
      (command.instance || command.time_to_live || !command.variables_equal.empty() ||
       !command.local_variables_equal.empty())) {
    throw Error{ErrorCode::invalid_argument,
                "expected no instance id, variable filter or time to live on a message that may "
                "only start an instance"};
  }
  const std::uint64_t lane = lane_for(command);
  Correlation correlation{{.name = std::move(command.name),
                           .business_key = std::move(command.business_key),
                           .correlation_key = std::move(command.correlation_key),
                           .version_tag = std::move(command.version_tag),
                           .instance = command.instance,
                           .filters = std::move(command.variables_equal),
                           .local_filters = std::move(command.local_variables_equal),
                           .variables = std::move(command.variables),
                           .local_variables = std::move(command.local_variables)}};
  correlation.reach = command.reach;
  correlation.all = command.all;
  const model::Envelope& envelope = correlation.envelope;
  correlation.goes_everywhere =
      command.all && envelope.business_key.empty() && envelope.correlation_key.empty();
  correlation.time_to_live = checked_time_to_live(command.time_to_live);
  return admitted(std::move(correlation), lane, command.message_id);
}

Prepared<Correlation> prepare(Gate& /*gate*/, SendSignal&& command) {
  check_name(command.name, "a signal name");
  return admitted(Correlation{{.kind = WaitKind::signal,
                               .name = std::move(command.name),
                               .variables = std::move(command.variables)}},
                  lane_for(command), command.request_id);
}

Prepared<Correlation> prepare(Gate& gate, ReceiveEvent&& command) {
  const auto catalog = gate.catalog();
  if (!command.channel.empty()) {
    const model::ChannelDefinition& channel = catalog->channel(command.channel);
    if (!channel.inbound) {
      throw refusal(ErrorCode::invalid_argument, "expected an inbound channel, found outbound '{}'",
                    channel.key);
    }
    model::DecodedEvent decoded = channel.decode(command.body);
    command.key = std::move(decoded.key);
    for (auto& field : decoded.payload)
      command.payload.emplace(field.key(), std::move(field.value()));
    if (!command.time_to_live) command.time_to_live = channel.time_to_live;
  }
  check_name(command.key, "an event key or a channel");
  Correlation correlation =
      event_correlation(catalog->event(command.key), command.payload, command.headers);
  correlation.goes_everywhere = !command.only_here;
  correlation.time_to_live = checked_time_to_live(command.time_to_live);
  return admitted(std::move(correlation), lane_for(command), command.request_id);
}

Prepared<SendRecordAndWait> prepare(Gate& gate, SendRecordAndWait&& command) {
  auto record = prepare(gate, std::move(command.record));
  return {{std::move(record.work), command.wait}, record.admission};
}

Prepared<Relayed> prepare(Gate& /*gate*/, RelayThrow&& command) {
  const RelayThrow relay = std::move(command);
  return {{read_forwarded(relay.body)}, {lane_of(relay.ordering_key), Admission::Load::other}};
}

Prepared<ReadDeploy> prepare(Gate& /*gate*/, Deploy&& command) {
  if (command.resources.empty()) {
    throw Error{ErrorCode::invalid_argument, "expected files to deploy, found none"};
  }
  model::Reading reading = model::read_bundle(command.resources);
  std::string problems;
  for (const Problem& problem : reading.report.problems) {
    problems.append(problems.empty() ? "" : "\n").append(to_string(problem));
  }
  if (!problems.empty()) throw Error{ErrorCode::invalid_model, problems};
  return {{std::move(command), std::move(reading)}, {.load = Admission::Load::other}};
}

}  // namespace signalbox::actors
