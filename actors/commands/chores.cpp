#include "actors/commands/chores.hpp"

#include "actors/commands/job_ticket.hpp"
#include "actors/instances/instance_actor.hpp"
#include "actors/routing/context.hpp"
#include "actors/routing/errand_of.hpp"
#include "actors/routing/lanes.hpp"
#include "model/refusal.hpp"

namespace signalbox::actors {
namespace {

constexpr std::size_t slice = 256;

Routine<> fire(Context& context, Errand& errand, WaitId timer) {
  auto act = [&](InstanceActor& instance) {
    const model::OpenWait* wait =
        instance.running() ? instance.state().find(timer.number) : nullptr;
    if (wait != nullptr && wait->kind == WaitKind::timer && wait->due <= context.now) {
      instance.apply(model::Occur{timer.number});
    }
  };
  co_await errand.visit(timer.instance, act);
  co_return Done{};
}

/// It has no lane, so its outbox is sealed together with the timer's next tick.
std::unique_ptr<Errand> start_by_timer(model::DeclaredStart start) {
  model::Begin begin{.definition = start.version->id, .start = start.start->element};
  return make_errand({}, [begin](Context& context, Errand& errand) {
    errand.outbox.push_back({model::Tell{context.journal.new_instance_id(), begin}});
    return Done{};
  });
}

Routine<JobContent> fetch(Errand& errand, WaitId job) {
  JobContent content;
  auto act = [&](InstanceActor& instance) { content = JobContent::of(instance, job.number); };
  co_await errand.visit(job.instance, act);
  co_return content;
}

/// Like any answer, the job's content waits until the step that made the job is durable.
std::unique_ptr<Errand> hand_to_handler(Context& context, const std::shared_ptr<Attempt>& attempt) {
  auto errand = make_errand<JobContent>(
      {}, [job = attempt->job](Context&, Errand& self) { return fetch(self, job); },
      Callback<JobContent>{[&context, attempt](Result<JobContent> content) {
        if (!content) return;
        context.handlers.post(
            [ticket = std::make_shared<JobTicket>(
                 context.gate, attempt, std::move(content).value())] { JobTicket::run(ticket); });
      }});
  errand->direct = true;
  return errand;
}

Routine<std::vector<OutboundEvent>> read_outbound(Context& context, Errand& errand,
                                                  const std::string& channel) {
  co_await errand.read_store();
  std::vector<OutboundEvent> events;
  const persistence::Key first{Outbound::prefix(channel)};
  persistence::Reader{context.store}.scan(
      persistence::OutboundRecord::table, first, [&](persistence::Key key, std::string_view bytes) {
        if (key.first != first.first) return false;
        auto event = persistence::read<persistence::OutboundRecord>(bytes).event;
        events.push_back({key.second, channel, std::move(event.event), std::move(event.payload),
                          std::move(event.wire.body), std::move(event.wire.headers)});
        return events.size() < Outbound::batch_size;
      });
  co_return events;
}

/// On a handler's thread.
void ship(Gate& gate, const Outbound::Shipment& shipment,
          const Result<std::vector<OutboundEvent>>& events) {
  std::optional<std::vector<std::uint64_t>> sent;
  try {
    if (!events->empty()) (*shipment.transport)(events.value());
    sent.emplace();
    for (const OutboundEvent& event : events.value()) sent->push_back(event.id);
  } catch (...) {
    sent.reset();
  }
  gate.submit(make_errand({}, [channel = shipment.channel, sent](Context& context, Errand&) {
    if (sent) {
      context.outbound.shipped(channel, *sent);
    } else {
      context.outbound.failed(channel, context.now);
    }
    return Done{};
  }));
}

std::unique_ptr<Errand> hand_to_transport(Context& context, const Outbound::Shipment& shipment) {
  using Events = std::vector<OutboundEvent>;
  auto errand = make_errand<Events>(
      {},
      [channel = shipment.channel](Context& engine, Errand& self) {
        return read_outbound(engine, self, channel);
      },
      Callback<Events>{[&context, shipment](Result<Events> events) {
        context.handlers.post([gate = context.gate, shipment, events = std::move(events)] {
          ship(*gate, shipment, events);
        });
      }});
  errand->direct = true;
  return errand;
}

void sweep(Context& context, std::uint64_t committed_group) {
  context.receipts.forget_up_to(committed_group);
  try {
    context.retention.sweep(context.store, context.now, committed_group);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a damaged row only stays on the disk.
  }
}

}  // namespace

Errands due_chores(Context& context, std::uint64_t committed_group) {
  const TimePoint now = context.now;
  Errands chores;
  sweep(context, committed_group);
  if (context.next_deadline() > now) return chores;

  context.buffer.expire(now, slice);
  while (chores.size() < slice && context.timers.next() <= now) {
    const WaitId timer = context.timers.take_due(now).value();
    chores.push_back(make_errand({lane_of(timer.instance)}, [timer](Context& engine, Errand& self) {
      return fire(engine, self, timer);
    }));
  }
  while (const auto start = context.start_timers.take_due(now, context.zone)) {
    if (!start->version->suspended) chores.push_back(start_by_timer(*start));
  }
  for (const Jobs::Timeout& timeout : context.jobs.take_due(now, slice)) {
    chores.push_back(
        failure_of(timeout.job, timeout.failures,
                   fmt::format("the job timed out after {} ms", timeout.after.count())));
  }
  for (const auto& attempt : context.jobs.hand_out(now, slice)) {
    chores.push_back(hand_to_handler(context, attempt));
  }
  for (const auto& shipment : context.outbound.take_due(now)) {
    chores.push_back(hand_to_transport(context, shipment));
  }
  return chores;
}

}  // namespace signalbox::actors
