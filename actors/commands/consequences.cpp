#include "actors/commands/consequences.hpp"

#include "actors/commands/correlation.hpp"
#include "actors/commands/delivery.hpp"
#include "actors/instances/instance_actor.hpp"
#include "actors/instances/views.hpp"
#include "actors/routing/context.hpp"

#include <boost/container/small_vector.hpp>

namespace signalbox::actors {
namespace {

/// How many instances one errand visits in a round, so that other keys are still served.
constexpr std::size_t slice = 256;

template <class Kind>
Kind* effect_in(Consequence& consequence) {
  return std::get_if<Kind>(std::get_if<model::Effect>(&consequence.what));
}

void tell(Errand& errand, InstanceId instance, model::Trigger trigger, std::uint32_t depth) {
  errand.outbox.push_back({model::Tell{instance, std::move(trigger)}, depth});
}

/// A callee could not start: whoever waits for it must not hang.
void report_stillborn(Context& context, Errand& errand, const model::Caller& caller,
                      const Error& why, std::uint32_t depth) {
  if (caller.wait.instance) {
    tell(errand, caller.wait.instance, model::Fail{caller.wait.number, std::string{why.message()}},
         depth);
  } else {
    context.buffer.log({.kind = WaitKind::call}, context.now, std::string{why.message()});
  }
}

/// A consequence that goes straight to one instance.
struct Letter {
  Outbox::Entry entry;
  std::optional<model::Caller> begins_for{};
  std::string unique_key{};
  std::vector<WaitId> taken{};

  void operator()(InstanceActor& instance) {
    if (auto* told = effect_in<model::Tell>(*entry)) {
      if (auto* begin = std::get_if<model::Begin>(&told->trigger)) {
        begins_for = begin->caller;
        unique_key = begin->unique_key;
      }
      if (begins_for || instance.exists()) instance.apply(std::move(told->trigger));
    } else {
      const auto& delivery = std::get<persistence::Delivery>(entry->what);
      broadcast(instance, *delivery.envelope, delivery.waits, taken);
    }
  }
};

/// The instance that the consequence goes straight to, if it can go now.
InstanceId addressee(const Context& context, Consequence& consequence) {
  if (const auto* delivery = std::get_if<persistence::Delivery>(&consequence.what)) {
    return delivery->instance;
  }
  const auto* told = effect_in<model::Tell>(consequence);
  if (told == nullptr || told->instance == the_host) return {};
  const bool too_early = std::holds_alternative<model::Cancel>(told->trigger) &&
                         context.unborn.contains(told->instance);
  return too_early ? InstanceId{} : told->instance;
}

/// Hands over, in one round, the letters at the front of the outbox. None of them asks a set
/// anything, so this is the same as one after another.
Routine<> post_letters(Context& context, Errand& errand, std::vector<WaitId>* delivered) {
  boost::container::small_vector<Letter, 1> letters;
  boost::container::small_vector<Visit, 1> visits;
  for (auto entry = errand.outbox.begin();
       entry != errand.outbox.end() && letters.size() < slice && addressee(context, *entry);
       ++entry) {
    letters.push_back({entry});
  }
  for (Letter& letter : letters) {
    visits.emplace_back(addressee(context, *letter.entry), letter, letter.entry->depth);
  }
  const std::span<Visit> all{visits.data(), visits.size()};
  co_await errand.visit(all);

  for (std::size_t at = 0; at < letters.size(); ++at) {
    const Letter& letter = letters[at];
    const Visit& visit = visits[at];
    if (letter.begins_for && letter.begins_for->wait.instance) context.unborn.erase(visit.instance);
    if (visit.refusal && letter.begins_for) {
      context.directory.release(letter.unique_key);
      report_stillborn(context, errand, *letter.begins_for, *visit.refusal, visit.depth);
    } else if (visit.refusal &&
               (visit.refusal->code() == ErrorCode::storage ||
                std::holds_alternative<persistence::Delivery>(letter.entry->what))) {
      errand.refusal = visit.refusal;
    }
    if (delivered != nullptr && visit.depth == 0) {
      delivered->insert(delivered->end(), letter.taken.begin(), letter.taken.end());
    }
    errand.outbox.erase(letter.entry, context.journal);
  }
  co_return Done{};
}

// A throw stays whole in the outbox until it is done, since a group may be sealed meanwhile.
Correlation correlation_of(const Context& context, Consequence& consequence) {
  if (const auto* event = effect_in<model::ThrowEvent>(consequence)) {
    return event_correlation(context.catalog().event(event->key), event->payload, {});
  }
  if (const auto* signal = effect_in<model::ThrowSignal>(consequence)) {
    return Correlation{{.kind = WaitKind::signal,
                        .name = signal->name,
                        .business_key = signal->business_key,
                        .variables = signal->variables}};
  }
  const auto& message = *effect_in<model::ThrowMessage>(consequence);
  const bool by_key = !message.correlation_key.empty();
  Correlation correlation{{.name = message.name,
                           .business_key = by_key ? "" : message.business_key,
                           .correlation_key = message.correlation_key,
                           .variables = message.variables}};
  correlation.start_business_key = message.business_key;
  if (!by_key && message.business_key.empty())
    correlation.reach = CorrelateMessage::Reach::start_only;
  return correlation;
}

/// What the log says of a throw that failed.
model::Envelope label_of(Consequence& thrown) {
  if (const auto* message = effect_in<model::ThrowMessage>(thrown)) {
    return {.name = message->name,
            .business_key = message->business_key,
            .correlation_key = message->correlation_key};
  }
  if (const auto* event = effect_in<model::ThrowEvent>(thrown)) {
    return {.kind = WaitKind::event, .name = event->key};
  }
  return {.kind = WaitKind::signal, .name = effect_in<model::ThrowSignal>(thrown)->name};
}

Routine<> carry_throw(Context& context, Errand& errand, Consequence& consequence) {
  std::string failure;
  try {
    Correlation correlation = correlation_of(context, consequence);
    const Receipt receipt = co_await route(context, errand, correlation, consequence.depth);
    log_if_unmatched(context, correlation, receipt);
  } catch (...) {
    failure = current_refusal().message();
  }
  const auto* message = effect_in<model::ThrowMessage>(consequence);
  if (message != nullptr && message->sending.instance) {
    const WaitId sending = message->sending;
    tell(errand, sending.instance,
         failure.empty() ? model::Trigger{model::Occur{sending.number}}
                         : model::Fail{sending.number, failure},
         consequence.depth);
  } else if (!failure.empty()) {
    context.buffer.log(label_of(consequence), context.now, failure);
  }
  co_return Done{};
}

void call_signal_id(Context& context, Errand& errand, model::CallSignalId& call,
                    std::uint32_t depth) {
  try {
    auto start = send_to_run(
        context, call.signal_id,
        {call.callee, model::Begin{.variables = std::move(call.variables), .caller = call.caller}});
    if (start) errand.outbox.push_front({std::move(*start), depth});
  } catch (const Error& error) {
    report_stillborn(context, errand, call.caller, error, depth);
  }
}

/// A record has exported or failed. After a restart no one waits for that any more.
void tell_host(Context& context, model::Trigger outcome) {
  const auto* exported = std::get_if<model::Occur>(&outcome);
  const WaitNumber record =
      exported != nullptr ? exported->wait : std::get<model::Fail>(outcome).wait;
  context.lobby.announce(InstanceId{record.value}, std::move(outcome));
}

/// Does what needs no other actor, or says that this is not such a consequence.
bool carry_out_at_once(Context& context, Errand& errand, Consequence& consequence) {
  if (auto* event = effect_in<model::Publish>(consequence)) {
    context.outbound.add(std::move(*event));
  } else if (auto* told = effect_in<model::Tell>(consequence)) {
    tell_host(context, std::move(told->trigger));
  } else if (auto* call = effect_in<model::CallSignalId>(consequence)) {
    call_signal_id(context, errand, *call, consequence.depth);
  } else if (auto* signal = effect_in<model::ThrowSignal>(consequence);
             signal != nullptr && signal->confined_to) {
    auto envelope = std::make_shared<const model::Envelope>(
        model::Envelope{.kind = WaitKind::signal,
                        .name = std::move(signal->name),
                        .instance = signal->confined_to,
                        .variables = std::move(signal->variables)});
    errand.outbox.push_front(
        {persistence::Delivery{std::move(envelope), signal->confined_to}, consequence.depth});
  } else {
    return false;
  }
  return true;
}

}  // namespace

std::optional<model::Tell> send_to_run(Context& context, std::string_view signal_id,
                                       model::Tell start) {
  Runs::Run& run = context.runs.live_or_new(context.catalog(), signal_id);
  context.catalog().version(run.record.definition).check_may_start();
  return context.runs.admit(run, std::move(start));
}

Routine<> follow_through(Context& context, Errand& errand, std::vector<WaitId>* delivered) {
  while (!errand.outbox.empty()) {
    const auto front = errand.outbox.begin();
    if (addressee(context, *front)) {
      co_await post_letters(context, errand, delivered);
    } else if (const auto* told = effect_in<model::Tell>(*front);
               told != nullptr && told->instance != the_host) {
      co_await errand.next_round();
    } else {
      if (!carry_out_at_once(context, errand, *front))
        co_await carry_throw(context, errand, *front);
      errand.outbox.erase(front, context.journal);
    }
  }
  co_return Done{};
}

}  // namespace signalbox::actors
