#include "actors/commands/correlation.hpp"

#include "actors/commands/consequences.hpp"
#include "actors/commands/delivery.hpp"
#include "actors/commands/perform.hpp"
#include "actors/commands/request.hpp"
#include "actors/routing/context.hpp"

#include <algorithm>

namespace signalbox::actors {
namespace {

using Reach = CorrelateMessage::Reach;

model::Begin beginning(const Correlation& correlation, Opening& opening) {
  const model::Envelope& envelope = correlation.envelope;
  model::Begin begin{.definition = opening.start.version->id,
                     .start = opening.start.start->element,
                     .business_key = envelope.business_key.empty() ? correlation.start_business_key
                                                                   : envelope.business_key,
                     .unique_key = std::move(opening.unique_key)};
  (envelope.kind == WaitKind::event ? begin.payload : begin.variables) = envelope.variables;
  for (const auto& local : envelope.local_variables) begin.variables[local.key()] = local.value();
  return begin;
}

/// Puts a delivery for each waiting instance, and then each start, at the front of the outbox.
Receipt fan_out(Context& context, Errand& errand, const Correlation& correlation,
                Openings& openings, std::uint32_t depth) {
  Receipt receipt{.delivered = correlation.search.found};
  for (const Opening& opening : openings) {
    receipt.started.push_back({context.journal.new_instance_id(), opening.start.version->id});
  }
  for (std::size_t at = openings.size(); at-- > 0;) {
    persistence::OutboxRecord start{
        model::Tell{receipt.started[at].instance, beginning(correlation, openings[at])}, depth};
    context.expect_birth(start);
    errand.outbox.push_front(std::move(start));
  }
  const auto& waits = receipt.delivered;
  if (waits.empty()) return receipt;
  const auto envelope = std::make_shared<const model::Envelope>(correlation.envelope);
  for (auto end = waits.end(); end != waits.begin();) {
    persistence::Delivery delivery{envelope, std::prev(end)->instance};
    while (end != waits.begin() && std::prev(end)->instance == delivery.instance) {
      delivery.waits.push_back((--end)->number);
    }
    std::ranges::reverse(delivery.waits);
    errand.outbox.push_front({std::move(delivery), depth});
  }
  return receipt;
}

/// Whether another message with the same keys starts an instance in this round. Its waits are not
/// known yet, and this one may be for them.
bool races_a_start(Context& context, const Correlation& correlation) {
  const model::Envelope& envelope = correlation.envelope;
  if (envelope.kind != WaitKind::message || correlation.reach == Reach::start_only ||
      (envelope.business_key.empty() && envelope.correlation_key.empty())) {
    return false;
  }
  const Search& search = correlation.search;
  return !context.starting.insert(Shapes::key(search.address.term, search.terms)).second;
}

/// Gives it to the one wait that was found, and leaves as found the waits that took it.
void deliver_to_one(InstanceActor& instance, Correlation& correlation) {
  std::vector<WaitId>& waits = correlation.search.found;
  const WaitNumber wait = waits.front().number;
  if (deliver(instance, correlation.envelope, wait)) return;
  waits.clear();
  if (correlation.all) broadcast(instance, correlation.envelope, {}, waits);
}

bool reached_nothing(const Receipt& receipt) {
  return receipt.delivered.empty() && receipt.started.empty() && !receipt.buffered_until;
}

/// A message that had to reach something, and did not.
Routine<Error> no_match(Context& context, Errand& errand, const Correlation& correlation) {
  const std::vector<NearMiss> near = co_await near_misses(context, errand, correlation);
  const std::string text = no_match_text(correlation.envelope, near);
  context.buffer.log(correlation.envelope, context.now, text);
  co_return Error{ErrorCode::no_match, text};
}

}  // namespace

Routine<Receipt> route(Context& context, Errand& errand, Correlation& correlation,
                       std::uint32_t depth) {
  const std::vector<WaitId>& waits = correlation.search.found;
  if (!correlation.all) correlation.search.limit = 2;
  Receipt receipt;
  while (true) {
    if (correlation.reach != Reach::start_only) co_await errand.search(correlation.search);
    if (!correlation.all && waits.size() > 1) throw ambiguity(correlation);
    Openings openings;
    if (correlation.all || waits.empty()) openings = openings_for(context, correlation);
    if (waits.size() == 1 && openings.empty()) {
      auto hand_over = [&](InstanceActor& instance) { deliver_to_one(instance, correlation); };
      co_await errand.visit(waits.front().instance, hand_over, depth);
      if (waits.empty()) continue;
      receipt.delivered = std::move(correlation.search.found);
      co_return receipt;
    }
    if (openings.empty() && waits.empty()) break;
    if (openings.empty() || !races_a_start(context, correlation)) {
      co_return fan_out(context, errand, correlation, openings, depth);
    }
    co_await errand.next_round();
  }
  if (correlation.time_to_live) {
    receipt.buffered_until = later(context.now, *correlation.time_to_live);
    context.buffer.keep({correlation.envelope, context.now, *receipt.buffered_until},
                        {&errand, depth});
    // A wait that opens in this very round takes it, and what follows from that is this errand's.
    co_await errand.next_round();
  } else {
    std::vector<NearMiss> near;
    openings_for(context, correlation, &near);
    receipt.unmatched = no_match_text(correlation.envelope, near);
  }
  co_return receipt;
}

void log_if_unmatched(Context& context, const Correlation& correlation, const Receipt& receipt) {
  if (!receipt.unmatched.empty() && correlation.envelope.kind != WaitKind::signal) {
    context.buffer.log(correlation.envelope, context.now, receipt.unmatched);
  }
}

Routine<Receipt> perform(Context& context, Errand& errand, Correlation& correlation) {
  Request request{context, correlation.request};
  while (!request.claim()) co_await errand.next_round();
  if (auto earlier = request.earlier()) co_return std::move(earlier->receipt);

  Receipt receipt;
  do {
    receipt = co_await route(context, errand, correlation, 0);
    errand.holds_group = false;
    if (!receipt.unmatched.empty() && must_reach(correlation)) {
      const Error error = co_await no_match(context, errand, correlation);
      throw Error{error};
    }
    request.remember(receipt);
    if (errand.outbox.empty()) break;

    // Some receivers of a broadcast may have moved on before it came to them. A lone one has it
    // already, and the outbox holds only what follows from that.
    const bool fanned_out = correlation.all && errand.outbox.begin()->depth == 0;
    std::vector<WaitId> taken;
    co_await follow_through(context, errand, &taken);
    if (!fanned_out || taken == receipt.delivered) break;
    receipt.delivered = std::move(taken);
    request.remember(receipt);
    errand.holds_group = reached_nothing(receipt);
  } while (reached_nothing(receipt) && !errand.refusal);

  log_if_unmatched(context, correlation, receipt);
  co_return receipt;
}

}  // namespace signalbox::actors
