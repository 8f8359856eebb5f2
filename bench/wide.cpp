// Every kind of operation, through each interface, among few standing instances and among many.

#include "round.hpp"

#include <array>

namespace signalbox::bench {
namespace {

using namespace std::chrono_literals;

constexpr Paging first_page{.limit = 20};
constexpr Paging count_only{.count_only = true};
constexpr Model claim{"claim", DefinitionKind::case_model};

struct Operation {
  std::string_view name;
  Seconds (*time)(Round&);
  bool by_engine = false;  ///< The engine does it of its own accord, through no interface.
};

// Commands about a member or a wait.

CorrelateMessage paid(Member member) {
  return {.name = "paid", .business_key = member.key()};
}
CorrelateMessage paid_early(Member member) {
  return {.name = "paid", .business_key = member.key(), .time_to_live = 1min};
}
CorrelateMessage paid_by_variable(Member member) {
  return {.name = "paid", .variables_equal = {{"orderId", member.number}}};
}
StartInstance dossier(Member member) {
  return {.definition_key = "dossier",
          .business_key = member.key(),
          .variables = {{"orderId", member.number}}};
}
StartInstance dossier_once(Member member) {
  StartInstance start = dossier(member);
  start.request_id = member.key();
  return start;
}
std::string signal_of(Member member) {
  return "Signal_dynamic_" + std::to_string(member.number);
}
Variables customer(Member member) {
  return {{"customerId", member.key()}};
}
Subscribe subscribe(Member member) {
  return {.definition_key = "onChange", .correlation = customer(member)};
}
Deploy new_model(Member member) {
  return {{{member.key() + ".bpmn",
            R"(<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL"><process id=")" +
                member.key() + R"("><startEvent id="start"/></process></definitions>)"}}};
}
SuspendInstance suspend(Member member) {
  return {member.instance};
}
FailJob fail_for_good(const Wait& job) {
  return {job.id, "refused", 0};
}
Explain<CorrelateMessage> explain(Member member) {
  return {paid(member)};
}
FindInstances find_ended(Member member) {
  return {{member.instance}, FindInstances::Among::ended};
}
template <class Query>
Query by_instance(Member member) {
  return {{member.instance}};
}
template <class Query>
Query by_key(Member member) {
  return {{.business_key = member.key()}};
}

// Operations that need something to be there first.

/// The items, once the command that `make` gives for each has been done.
template <class Items, class Make>
Items after(Round& round, Items items, Make make) {
  round.prepare(items, make);
  return items;
}

std::vector<Wait> jobs(Round& round) {
  return round.waits(round.fresh({"errand"}), WaitKind::job);
}

Round::Members stuck(Round& round) {
  Round::Members members = round.fresh({"errand"});
  round.prepare(round.waits(members, WaitKind::job), fail_for_good);
  return members;
}

DefinitionId oldest_version(Round& round, std::string key) {
  return round.engine.create_definition_query().key(std::move(key)).list().front().id;
}

Seconds migrate(Round& round) {
  const auto versions = round.engine.create_definition_query().key("dossier").list();
  return round.time(round.taken(), [&](Member member) {
    return MigrateInstances{versions.at(1).id, versions.at(0).id, std::vector{member.instance}};
  });
}

/// Messages move one instance round a loop, while it holds a document that no step reads.
Seconds step_beside(Round& round, std::size_t document_size) {
  const InstanceId holder = round.engine.create_process_instance("loop")
                                .set_variable("document", std::string(document_size, 'x'))
                                .start()
                                .id;
  const Seconds time = round.time(
      CorrelateMessage{.name = "again", .instance = holder, .variables = {{"seen", true}}});
  round.engine.cancel(holder);
  return time;
}

Seconds take_buffered(Round& round) {
  const Seconds time = round.time(after(round, round.unused(), paid_early), dossier);
  verify("messages to remain", 0, round.engine.create_buffered_message_query().count());
  return time;
}

/// The time that the clock takes to pass a point at which the round's items leave the query.
template <class Query>
Seconds passing(Round& round, Duration by, Query query) {
  verify("items to come due", round.count(), query.count());
  const Seconds time = time_of([&] { round.engine.advance(by); });
  verify("items to remain", 0, query.count());
  return time;
}

Seconds fire_timers(Round& round) {
  round.fresh({"nap"});
  return passing(round, 1min,
                 round.engine.create_wait_query().kind(WaitKind::message).name("wake"));
}

Seconds expire_messages(Round& round) {
  round.prepare(round.unused(), paid_early);
  return passing(round, 2min, round.engine.create_buffered_message_query());
}

Seconds clean_history(Round& round) {
  auto last = round.engine.create_instance_query().ended().instance_id(
      round.fresh({"straight"}).back().instance);
  verify("instances in history", 1, last.count());
  const Seconds time = time_of([&] { round.engine.advance(31 * 24h); });
  verify("instances to remain in history", 0, last.count());
  return time;
}

Seconds handle_jobs(Round& round) {
  const Seconds time = time_of([&] { round.fresh({"chore"}); });
  verify("jobs to remain", 0,
         round.engine.create_wait_query().kind(WaitKind::job).name("work").count());
  return time;
}

Seconds buffer(Round& round) {
  const Seconds time = round.time(round.unused(), paid_early);
  round.engine.advance(2min);
  return time;
}

// Filters on variables come late, because the indexes that they build cost every later start.
// clang-format off
const auto operations = std::to_array<Operation>({
  {"start", [](Round& r) { return r.time(r.unused(), dossier); }},
  {"start with a request id", [](Round& r) { return r.time(r.unused(), dossier_once); }},
  {"start with a repeated request id", [](Round& r) {
     return r.time(after(r, r.unused(), dossier_once), dossier_once); }},
  {"message by business key", [](Round& r) { return r.time(r.taken(), paid); }},
  {"message that gets no_match", [](Round& r) {
     return r.time(r.unused(), paid, ErrorCode::no_match); }},
  {"explain a match", [](Round& r) { return r.time(r.picked(), explain); }},
  {"explain a miss", [](Round& r) { return r.time(r.unused(), explain); }},
  {"message that is buffered", buffer},
  {"start that takes a buffered one", take_buffered},
  {"buffered messages expiring", expire_messages, true},
  {"signal", [](Round& r) {
     return r.time(r.taken(), [](Member m) { return SendSignal{signal_of(m)}; }); }},
  {"subscribe", [](Round& r) { return r.time(r.unused(), subscribe); }},
  {"event", [](Round& r) {
     return r.time(after(r, r.unused(), subscribe),
                   [](Member m) { return ReceiveEvent{"customerChange", customer(m)}; }); }},
  {"delete a subscription", [](Round& r) {
     return r.time(after(r, r.unused(), subscribe), [id = oldest_version(r, "onChange")](Member m) {
       return DeleteSubscriptions{id, customer(m)}; }); }},
  {"record", [](Round& r) { return r.time(SendRecord{"enrich"}); }},
  {"evaluate conditions", [](Round& r) { return r.time(EvaluateConditions{{{"level", 9}}}); }},
  {"trigger a wait", [](Round& r) {
     return r.time(r.waits(r.taken(), WaitKind::message),
                   [](const Wait& w) { return TriggerWait{w.id}; }); }},
  {"claim a task", [](Round& r) {
     return r.time(r.waits(r.taken(), WaitKind::task),
                   [](const Wait& w) { return AssignTask{w.id, "user-7", true}; }); }},
  {"complete a task", [](Round& r) {
     return r.time(r.waits(r.taken(), WaitKind::task),
                   [](const Wait& w) { return CompleteTask{w.id}; }); }},
  {"starts whose job has a handler", handle_jobs, true},
  {"complete a job by id", [](Round& r) {
     return r.time(jobs(r), [](const Wait& w) { return CompleteJob{w.id}; }); }},
  {"fail a job", [](Round& r) { return r.time(jobs(r), fail_for_good); }},
  {"retry an incident", [](Round& r) {
     return r.time(r.waits(stuck(r), WaitKind::incident),
                   [](const Wait& w) { return RetryIncident{w.id}; }); }},
  {"timers coming due together", fire_timers, true},
  {"reschedule a timer", [](Round& r) {
     return r.time(r.waits(r.picked(), WaitKind::timer),
                   [](const Wait& w) { return RescheduleTimer{w.id, w.due.value() + 1h}; }); }},
  {"get variables", [](Round& r) {
     return r.time(r.picked(), [](Member m) { return GetVariables{m.instance}; }); }},
  {"set variables", [](Round& r) {
     return r.time(r.taken(), [](Member m) { return SetVariables{m.instance, {}, customer(m)}; }); }},
  {"step", [](Round& r) { return step_beside(r, 10); }},
  {"step beside a 1 MB document", [](Round& r) { return step_beside(r, 1'000'000); }},
  {"suspend", [](Round& r) { return r.time(r.taken(), suspend); }},
  {"resume", [](Round& r) {
     return r.time(after(r, r.taken(), suspend),
                   [](Member m) { return SuspendInstance{m.instance, false}; }); }},
  {"cancel", [](Round& r) {
     return r.time(r.taken(), [](Member m) { return CancelInstance{m.instance}; }); }},
  {"move a token", [](Round& r) {
     return r.time(r.taken(), [](Member m) { return MoveTokens{m.instance, {"review"}, {"end"}}; }); }},
  {"migrate an instance", migrate},
  {"terminate a case", [](Round& r) {
     return r.time(r.fresh(claim),
                   [](Member m) { return ActOnPlanItem{{m.instance}, PlanItemAction::terminate}; }); }},
  {"instance by id", [](Round& r) { return r.time(r.picked(), by_instance<FindInstances>); }},
  {"instance by business key", [](Round& r) { return r.time(r.picked(), by_key<FindInstances>); }},
  {"instances, first page", [](Round& r) { return r.time(FindInstances{.paging = first_page}); }},
  {"instances, page after an id", [](Round& r) {
     return r.time(r.picked(), [](Member m) {
       return FindInstances{{.after = InstanceId{m.instance.value - 1}}, {}, first_page}; }); }},
  {"instances, count", [](Round& r) { return r.time(FindInstances{.paging = count_only}); }},
  {"instances of a definition, count", [](Round& r) {
     return r.time(FindInstances{{.definition_key = "dossier"}, {}, count_only}); }},
  {"executions by business key", [](Round& r) { return r.time(r.picked(), by_key<FindExecutions>); }},
  {"waits by instance", [](Round& r) { return r.time(r.picked(), by_instance<FindWaits>); }},
  {"waits by name", [](Round& r) {
     return r.time(r.picked(), [](Member m) { return FindWaits{{}, {WaitKind::signal, signal_of(m)}}; }); }},
  {"waits by name, count", [](Round& r) {
     return r.time(FindWaits{{}, {WaitKind::message, "paid"}, count_only}); }},
  {"tasks by instance", [](Round& r) { return r.time(r.picked(), by_instance<FindTasks>); }},
  {"tasks of a group, first page", [](Round& r) {
     return r.time(FindTasks{.candidate_group = "clerks", .paging = first_page}); }},
  {"tasks of an assignee, first page", [](Round& r) {
     const Wait task = r.waits(r.fresh({"dossier"}), WaitKind::task).front();
     r.engine.claim(task.id, "user-7");
     return r.time(FindTasks{.assignee = "user-7", .paging = first_page}); }},
  {"tasks, count", [](Round& r) { return r.time(FindTasks{.paging = count_only}); }},
  {"incidents, first page", [](Round& r) {
     stuck(r);
     return r.time(FindIncidents{.paging = first_page}); }},
  {"plan items by instance", [](Round& r) { return r.time(r.fresh(claim), by_instance<FindPlanItems>); }},
  {"definitions by key", [](Round& r) { return r.time(FindDefinitions{.key = "dossier"}); }},
  {"history by instance", [](Round& r) { return r.time(r.fresh({"instant"}), find_ended); }},
  {"history, first page", [](Round& r) {
     return r.time(FindInstances{{}, FindInstances::Among::ended, first_page}); }},
  {"history clean-up", clean_history, true},
  {"message by variable", [](Round& r) { return r.time(r.taken(), paid_by_variable); }},
  {"instance by variable", [](Round& r) {
     return r.time(r.picked(), [](Member m) {
       return FindInstances{{.variables_equal = {{"orderId", m.number}}}}; }); }},
  {"executions at a quiet element", [](Round& r) {
     r.fresh({"errand"});
     return r.time(FindExecutions{.element = "fetch", .paging = first_page}); }},
  {"deploy", [](Round& r) { return r.time(r.unused(), new_model); }},
  {"undeploy", [](Round& r) {
     return r.time(r.prepare(r.unused(), new_model),
                   [](const Result<Deployment>& d) { return Undeploy{d->id}; }); }},
});
// clang-format on

/// A population of `dossier`, in its second version, so that there is one to migrate to.
struct Site {
  Site(Settings settings, std::size_t standing)
      : rig{adapted(std::move(settings), standing),
            {"dossier.bpmn", "wide.bpmn", "claim.cmmn", "straight.bpmn", "responder.bpmn",
             "customer-change.event", "on-change.bpmn"}} {
    rig.engine.deploy_text("dossier.bpmn",
                           load_resource(models / "dossier.bpmn").bytes + "<!-- v2 -->");
    rig.engine.handle("work", [](Job job) { job.complete_async({}, [](const Result<Done>&) {}); });
    rig.engine.start_run("enrich");
    rig.fill({"dossier"});
  }

  static Settings adapted(Settings settings, std::size_t standing) {
    settings.standing = standing;
    settings.history = History::instances;
    settings.manual_clock = true;
    return settings;
  }

  /// The time for each, in one round.
  Seconds once(const Operation& operation, Interface interface, std::size_t count) {
    Round round{rig, interface, count};
    const Seconds time = operation.time(round);
    round.tidy();
    return time / count;
  }

  /// Rounds grow as far as there is time for, and the largest give the figure. Calls that are under
  /// way together share their syncs, so a larger round of those costs only more CPU time.
  Seconds typical(const Operation& operation, Interface interface) {
    const bool together = operation.by_engine || interface != Interface::blocking;
    Seconds left = rig.settings.time / 20;
    std::vector<double> samples;
    for (std::size_t count = 1;;) {
      const auto sample = [&] { samples.push_back(once(operation, interface, count).count()); };
      Seconds busy{};
      const Seconds spent = time_of([&] { busy = cpu_time_of(sample); });
      left -= spent;
      if (left < spent) return Seconds{median(samples)};

      const Seconds each = (together ? busy : spent) / count;
      const auto affordable = static_cast<std::size_t>(
          std::min(left / 2 / each, static_cast<double>(rig.settings.clients)));
      if (affordable < 2 * count) continue;
      count = affordable;
      samples.clear();
    }
  }

  Rig rig;
};

}  // namespace

void measure_costs(const Settings& settings, std::size_t small, std::size_t large,
                   const std::function<void(std::span<const Cost>)>& report) {
  Site few{settings, small};
  Site many{settings, large};
  for (const Operation& operation : operations) {
    std::vector<Cost> costs;
    const auto add = [&](std::string_view name, Interface interface) {
      costs.push_back({operation.name, name, few.typical(operation, interface),
                       many.typical(operation, interface)});
    };
    measured(operation.name, [&] {
      // The very first call is apart, because it may build an index.
      costs.push_back({operation.name, "first", few.once(operation, Interface::blocking, 1),
                       many.once(operation, Interface::blocking, 1)});
      add(operation.by_engine ? "engine" : "blocking", Interface::blocking);
      if (operation.by_engine) return;
      add("async", Interface::async);
      add("mailbox", Interface::mailbox);
    });
    report(costs);
  }
  few.rig.verify_instances(small);
  many.rig.verify_instances(large);
}

}  // namespace signalbox::bench
