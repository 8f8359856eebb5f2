#include "actors/commands/perform.hpp"
#include "actors/commands/steps.hpp"
#include "actors/commands/visit_each.hpp"
#include "actors/routing/context.hpp"
#include "model/refusal.hpp"

#include <algorithm>

// Commands that are one step of one instance, and migration, which is one step of many.

namespace signalbox::actors {
namespace {

struct Move {
  InstanceId id;
  const MigrateInstances* command;
  std::vector<std::string> obstacles{};
  bool gone = false;

  [[nodiscard]] InstanceId target() const { return id; }
  void operator()(InstanceActor& instance) {
    gone = !command->instances &&
           (!instance.exists() || instance.header().definition != command->source);
    if (gone) return;
    const model::Version& version = instance.version();
    if (version.id != command->source) {
      throw refusal(ErrorCode::invalid_argument,
                    "expected it in the source version, found it in {}", to_string(version));
    }
    model::Migrate migrate{command->target, command->renamed};
    obstacles = model::migration_obstacles(instance.state(), *version.definition,
                                           *instance.catalog().version(command->target).definition,
                                           migrate);
    if (obstacles.empty() && !command->dry_run) instance.apply(std::move(migrate));
  }
};

void check_renames(const model::Catalog& catalog, const MigrateInstances& command) {
  const auto check = [&](DefinitionId id, const std::string& element) {
    const model::Version& version = catalog.version(id);
    if (version.definition->element_by_id.contains(element)) return;
    throw refusal(ErrorCode::invalid_argument, "expected an element '{}' in {}, found none",
                  element, to_string(version));
  };
  for (const auto& [from, to] : command.renamed) {
    check(command.source, from);
    check(command.target, to);
  }
}

}  // namespace

Routine<> perform(Context& /*context*/, Errand& errand, TriggerWait& command) {
  return step(errand, command.wait.instance, [&command](InstanceActor& instance) {
    instance.wait(command.wait.number, {WaitKind::message, WaitKind::signal, WaitKind::event,
                                        WaitKind::receive, WaitKind::listener, WaitKind::enabled});
    return model::Occur{command.wait.number, std::move(command.variables)};
  });
}

Routine<> perform(Context& /*context*/, Errand& errand, TriggerExecution& command) {
  return step(errand, command.execution.instance, [&command](InstanceActor& instance) {
    for (const model::OpenWait& wait : instance.state().scope(command.execution.number).waits) {
      if (wait.kind != command.kind || wait.name != command.name) continue;
      instance.wait(wait.number, {WaitKind::message, WaitKind::signal, WaitKind::event});
      return model::Occur{wait.number, std::move(command.variables)};
    }
    throw refusal(ErrorCode::not_found,
                  "expected execution {} to wait for {} '{}', but it does not", command.execution,
                  to_string(command.kind), command.name);
  });
}

Routine<> perform(Context& /*context*/, Errand& errand, CompleteTask& command) {
  return step_at(errand, command.task, WaitKind::task,
                 model::Occur{command.task.number, std::move(command.variables)});
}

Routine<> perform(Context& /*context*/, Errand& errand, AssignTask& command) {
  return step_at(errand, command.task, WaitKind::task,
                 model::Assign{command.task.number, std::move(command.assignee), command.claim});
}

Routine<> perform(Context& /*context*/, Errand& errand, RetryIncident& command) {
  return step_at(errand, command.incident, WaitKind::incident,
                 model::Retry{command.incident.number});
}

Routine<> perform(Context& /*context*/, Errand& errand, RescheduleTimer& command) {
  return step_at(errand, command.timer, WaitKind::timer,
                 model::Reschedule{command.timer.number, command.due});
}

Routine<> perform(Context& /*context*/, Errand& errand, SetVariables& command) {
  return step_with(
      errand, command.instance,
      model::SetVariables{command.scope, std::move(command.variables), std::move(command.remove)});
}

Routine<> perform(Context& /*context*/, Errand& errand, SuspendInstance& command) {
  return command.suspended ? step_with(errand, command.instance, model::Suspend{})
                           : step_with(errand, command.instance, model::Resume{});
}

Routine<> perform(Context& /*context*/, Errand& errand, CancelInstance& command) {
  return step_with(errand, command.instance, model::Cancel{std::move(command.reason)});
}

Routine<> perform(Context& /*context*/, Errand& errand, ActOnPlanItem& command) {
  return step_with(
      errand, command.item.instance,
      model::ActOnItem{command.item.number, command.action, std::move(command.variables)});
}

Routine<> perform(Context& /*context*/, Errand& errand, MoveTokens& command) {
  return step_with(errand, command.instance,
                   model::MoveTokens{std::move(command.cancel), std::move(command.start_before),
                                     std::move(command.variables)});
}

Routine<Migration> perform(Context& context, Errand& errand, MigrateInstances& command) {
  constexpr std::size_t slice = 256;
  const DefinitionId source = context.catalog().version(command.source).id;
  if (source == context.catalog().version(command.target).id) {
    throw Error{ErrorCode::invalid_argument, "expected another version to move to, found the same"};
  }
  check_renames(context.catalog(), command);
  const Directory::Ids ids =
      command.instances ? *command.instances : context.directory.of_definition(source);
  Migration migration;
  for (std::size_t first = 0; first < ids.size(); first += slice) {
    std::vector<Move> moves;
    for (const InstanceId id : std::span{ids}.subspan(first, std::min(slice, ids.size() - first))) {
      moves.push_back({id, &command});
    }
    const std::vector<Visit> visits = co_await visit_each(errand, moves);
    for (std::size_t at = 0; at < moves.size(); ++at) {
      const Visit& visit = visits[at];
      Move& move = moves[at];
      if (visit.refusal) move.obstacles.emplace_back(visit.refusal->message());
      if (move.obstacles.empty() && !move.gone) migration.moved.push_back(visit.instance);
      for (std::string& reason : move.obstacles) {
        migration.obstacles.push_back({visit.instance, std::move(reason)});
      }
    }
  }
  co_return migration;
}

}  // namespace signalbox::actors
