#include "actors/commands/chores.hpp"

#include "actors/commands/consequences.hpp"
#include "actors/commands/job_ticket.hpp"
#include "actors/commands/perform.hpp"
#include "actors/instances/instance_actor.hpp"
#include "actors/routing/context.hpp"
#include "actors/routing/errand_of.hpp"
#include "actors/routing/lanes.hpp"
#include "actors/routing/partition.hpp"
#include "model/refusal.hpp"

namespace signalbox::actors {
namespace {

constexpr std::size_t slice = 256;

/// For a timer or job whose instance cannot be read or stepped. No caller hears of that.
void log_set_aside(Context& context, std::string_view what, WaitId wait, const Error& why) {
  context.gate->log(LogLevel::error, fmt::format("{} {} rests until the engine is opened again: {}",
                                                 what, wait, why.message()));
}

/// `now` is when it was found due: the wall clock may have stepped back since.
Routine<> fire(Context& context, Errand& errand, WaitId timer, TimePoint now) {
  const bool spins = context.timers.is_spinning(timer.instance);
  bool instant = false;
  auto act = [&](InstanceActor& instance) {
    const model::OpenWait* wait =
        instance.running() ? instance.state().find(timer.number) : nullptr;
    if (wait == nullptr || wait->kind != WaitKind::timer || wait->due > now) return;
    instant = wait->due <= wait->opened;
    if (instant && spins) {
      instance.apply(model::Fail{
          timer.number,
          "expected time to pass, found an endless loop through a timer that is due at once"});
    } else {
      instance.apply(model::Occur{timer.number});
    }
  };
  try {
    co_await errand.visit(timer.instance, act);
  } catch (const Error& error) {
    log_set_aside(context, "timer", timer, error);
  }
  co_await follow_through(context, errand);
  context.timers.note_firing(timer.instance, instant, context.now);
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

Routine<JobContent> fetch(Context& context, Errand& errand, WaitId job) {
  JobContent content;
  auto act = [&](InstanceActor& instance) { content = JobContent::of(instance, job.number); };
  try {
    co_await errand.visit(job.instance, act);
  } catch (const Error& error) {
    // No handler will finish it, so it must not keep its place among the topic's jobs in flight.
    if (error.code() != ErrorCode::not_found) {
      context.jobs.apply({.open = false, .job = job});
      log_set_aside(context, "job", job, error);
    }
    throw;
  }
  co_return content;
}

/// Like any answer, the job's content waits until the step that made the job is durable.
std::unique_ptr<Errand> hand_to_handler(Context& context, const std::shared_ptr<Attempt>& attempt) {
  auto errand = make_errand<JobContent>(
      {}, [job = attempt->job](Context& engine, Errand& self) { return fetch(engine, self, job); },
      Callback<JobContent>{[&context, attempt](Result<JobContent> content) {
        if (!content) return;
        context.handlers.post(
            [ticket = std::make_shared<JobTicket>(
                 context.gate, attempt, std::move(content).value())] { JobTicket::run(ticket); });
      }});
  errand->direct = true;
  return errand;
}

/// On a handler's thread.
void ship(Gate& gate, const Outbound::Shipment& shipment, const Result<Page<OutboundEvent>>& page) {
  std::vector<std::uint64_t> sent;
  std::optional<std::string> failure;
  try {
    if (page->count > 0) (*shipment.transport)(page->items);
    for (const OutboundEvent& event : page->items) sent.push_back(event.id);
  } catch (...) {
    failure = current_error().message();
    gate.log(LogLevel::warning,
             fmt::format("the transport of '{}' failed, and will be tried again: {}",
                         shipment.channel, *failure));
  }
  gate.submit(
      make_errand({}, [channel = shipment.channel, sent, failure](Context& context, Errand&) {
        if (failure) {
          context.outbound.failed(channel, *failure, context.now);
        } else {
          context.outbound.shipped(channel, sent);
        }
        return Done{};
      }));
}

std::unique_ptr<Errand> hand_to_transport(Context& context, const Outbound::Shipment& shipment) {
  using Events = Page<OutboundEvent>;
  auto errand = make_errand<Events>(
      {},
      [query = FindOutboundEvents{shipment.channel, {.limit = Outbound::batch_size}}](
          Context& engine, Errand& self) mutable { return perform(engine, self, query); },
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
  } catch (const Error& error) {
    context.gate->log(LogLevel::error,
                      fmt::format("old rows stay on the disk: {}", error.message()));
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
    chores.push_back(make_errand(
        {lane_of(timer.instance)},
        [timer, now](Context& engine, Errand& self) { return fire(engine, self, timer, now); }));
  }
  while (const auto start = context.start_timers.take_due(now, context.zone)) {
    if (!owns(context.options, start->version->definition->key)) continue;
    chores.push_back(start_by_timer(*start));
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
