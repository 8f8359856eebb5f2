#include "actors/commands/collector.hpp"
#include "actors/commands/consequences.hpp"
#include "actors/commands/perform.hpp"
#include "actors/commands/request.hpp"
#include "actors/instances/instance_actor.hpp"
#include "actors/instances/views.hpp"
#include "model/refusal.hpp"

// The runs of signal IDs, and the records that are sent to them.

namespace signalbox::actors {
namespace {

Run run_view(const Context& context, const Runs::Run& run) {
  RunState state = run.record.paused ? RunState::paused : RunState::running;
  if (run.record.stopped) state = RunState::stopped;
  return {run.record.signal_id,
          run.id,
          run.record.definition,
          state,
          context.directory.count_of_run(run.id),
          run.queued.size()};
}

void stop(Context& context, Errand& errand, Runs::Run& run) {
  const std::string reason = fmt::format("the run of '{}' was stopped", run.record.signal_id);
  for (const InstanceId id : context.directory.of_run(run.id)) {
    errand.outbox.push_back({model::Tell{id, model::Cancel{reason}}});
  }
  for (const model::Tell& queued : context.runs.stop(run)) {
    const WaitId caller = std::get<model::Begin>(queued.trigger).caller.wait;
    if (!caller.instance) continue;
    errand.outbox.push_back({model::Tell{caller.instance, model::Fail{caller.number, reason}}});
  }
}

Routine<Receipt> send_record(Context& context, Errand& errand, SendRecord& command, InstanceId id,
                             model::Caller caller) {
  Request request{
      context, request_key("record", command.signal_id, command.business_key, command.request_id)};
  while (!request.claim()) co_await errand.next_round();
  if (auto earlier = request.earlier()) co_return std::move(earlier->receipt);

  auto start = send_to_run(context, command.signal_id,
                           {id, model::Begin{.business_key = std::move(command.business_key),
                                             .variables = std::move(command.variables),
                                             .caller = caller}});
  Receipt receipt;
  receipt.started.push_back({id, context.runs.live(command.signal_id)->record.definition});
  receipt.queued = !start;
  if (start) {
    auto act = [&start](InstanceActor& instance) { instance.apply(std::move(start->trigger)); };
    co_await errand.visit(id, act);
  }
  request.remember(receipt);
  co_return receipt;
}

}  // namespace

Routine<Receipt> perform(Context& context, Errand& errand, SendRecord& command) {
  return send_record(context, errand, command, context.journal.new_instance_id(), {});
}

Routine<RecordResult> perform(Context& context, Errand& errand, SendRecordAndWait& command) {
  const InstanceId id = context.journal.new_instance_id();
  const model::Caller host{{the_host, WaitNumber{id.value}}, true};
  Lobby::Ticket ticket{context.lobby, errand, {id}, later(context.now, command.wait)};
  RecordResult answer;
  answer.receipt = co_await send_record(context, errand, command.record, id, host);
  errand.take_effect();
  co_await follow_through(context, errand);
  if (!answer.receipt.duplicate) co_await ticket.wait();
  if (!ticket.result) co_return answer;
  if (auto* exported = std::get_if<model::Occur>(&*ticket.result)) {
    answer.variables = std::move(exported->variables);
  } else {
    answer.failure = std::move(std::get<model::Fail>(*ticket.result).message);
  }
  co_return answer;
}

Routine<Run> perform(Context& context, Errand& errand, ControlRun& command) {
  const Runs::All& all = context.runs.all();
  if (command.state == RunState::stopped && context.runs.live(command.signal_id) == nullptr) {
    const auto recent = all.find(command.signal_id);
    if (recent != all.end()) co_return run_view(context, recent->second);
    Run none{.signal_id = command.signal_id, .state = RunState::stopped};
    none.definition = context.catalog().with_signal_id(command.signal_id).id;
    co_return none;
  }
  Runs::Run& run =
      context.runs.live_or_new(context.catalog(), command.signal_id, command.definition);
  if (command.definition && command.definition != run.record.definition) {
    throw refusal(ErrorCode::invalid_state,
                  "expected no live run of '{}', found one on {}: stop it first", command.signal_id,
                  to_string(context.catalog().version(run.record.definition)));
  }
  switch (command.state) {
    case RunState::paused: context.runs.pause(run); break;
    case RunState::stopped: stop(context, errand, run); break;
    case RunState::running:
      for (model::Tell& queued : context.runs.resume(run))
        errand.outbox.push_back({std::move(queued)});
      break;
  }
  co_await follow_through(context, errand);
  co_return run_view(context, all.at(command.signal_id));
}

Page<Run> perform(Context& context, Errand& /*errand*/, FindRuns& query) {
  Collector<Run> collector{query.paging};
  for (const auto& [signal_id, run] : context.runs.all()) {
    if (!query.signal_id.empty() && query.signal_id != signal_id) continue;
    if (!collector.add([&] { return run_view(context, run); })) break;
  }
  return std::move(collector.page);
}

}  // namespace signalbox::actors
