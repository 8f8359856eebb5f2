#include "stage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace signalbox::scenario {
namespace {

Duration duration(Stage& stage, const Arguments& with, std::string_view key) {
  const TimePoint now = stage.engine().now();
  return time_after(now, with.required_text(key)) - now;
}

std::optional<Duration> time_to_live(Stage& stage, const Arguments& with) {
  return with.has("ttl") ? std::optional{duration(stage, with, "ttl")} : std::nullopt;
}

DefinitionKind kind_of(std::string_view key) {
  return key == "case" ? DefinitionKind::case_model : DefinitionKind::process;
}

void deploy(Stage& stage, const Arguments& with) {
  Deploy command{.keep_start_subscriptions = with.flag("keepStartSubscriptions")};
  for (const std::string& file : with.texts("files")) command.resources.push_back(stage.load(file));
  stage.name(with, stage.engine().execute(std::move(command)));
}

void undeploy(Stage& stage, const Arguments& with) {
  stage.engine().undeploy(stage.definition(with).deployment);
}

void start(Stage& stage, const Arguments& with) {
  StartInstance command{.version_tag = with.text("versionTag"),
                        .business_key = with.text("businessKey"),
                        .variables = with.object("variables"),
                        .start_before = with.texts("startBefore"),
                        .request_id = with.text("id")};
  if (const auto key = with.one_of({"process", "case", "definition"}); key == "definition") {
    command.kind = stage.definition(with).kind;
    command.definition = stage.definition(with).id;
  } else {
    command.kind = kind_of(key);
    command.definition_key = with.text(key);
  }
  stage.name(with, stage.engine().execute(std::move(command)).id);
}

void complete(Stage& stage, const Arguments& with) {
  const Wait wait = stage.oldest_wait(with, {WaitKind::task, WaitKind::job});
  if (wait.kind == WaitKind::job) {
    stage.engine().execute(CompleteJob{wait.id, with.object("variables")});
  } else {
    stage.engine().complete_task(wait.id, with.object("variables"));
  }
}

void trigger(Stage& stage, const Arguments& with) {
  using enum WaitKind;
  const Wait wait = stage.oldest_wait(with, {message, signal, receive, listener});
  stage.engine().trigger(wait.id, with.object("variables"));
}

void activate(Stage& stage, const Arguments& with) {
  const Wait wait = stage.oldest_wait(with, {WaitKind::enabled});
  stage.engine().trigger(wait.id, with.object("variables"));
}

void fail(Stage& stage, const Arguments& with) {
  const WaitId job = stage.oldest_wait(with, {WaitKind::job}).id;
  if (with.has("errorCode")) {
    stage.engine().execute(
        ThrowJobError{job, with.text("errorCode"), with.text("message"), with.object("variables")});
  } else {
    stage.engine().execute(FailJob{.job = job,
                                   .message = with.required_text("message"),
                                   .retries = 0,
                                   .variables = with.object("variables")});
  }
}

void retry(Stage& stage, const Arguments& with) {
  stage.engine().retry_incident(stage.oldest_wait(with, {WaitKind::incident}).id);
}

void claim(Stage& stage, const Arguments& with) {
  const Wait task = stage.oldest_wait(with, {WaitKind::task});
  stage.engine().claim(task.id, with.required_text("user"));
}

void assign(Stage& stage, const Arguments& with) {
  const Wait task = stage.oldest_wait(with, {WaitKind::task});
  stage.engine().set_assignee(task.id, with.text("user"));
}

void reschedule(Stage& stage, const Arguments& with) {
  const TimePoint due = with.one_of({"due", "after"}) == "due"
                            ? parse_time(with.text("due"))
                            : stage.engine().now() + duration(stage, with, "after");
  stage.engine().reschedule_timer(stage.oldest_wait(with, {WaitKind::timer}).id, due);
}

void send_message(Stage& stage, const Arguments& with) {
  CorrelateMessage command{.name = with.required_text("name"),
                           .business_key = with.text("businessKey"),
                           .correlation_key = with.text("correlationKey"),
                           .instance = stage.filter(with).instance,
                           .version_tag = with.text("versionTag"),
                           .variables_equal = with.object("variablesEqual"),
                           .local_variables_equal = with.object("localVariablesEqual"),
                           .variables = with.object("variables"),
                           .local_variables = with.object("localVariables"),
                           .all = with.flag("all").value_or(false),
                           .time_to_live = time_to_live(stage, with),
                           .message_id = with.text("id")};
  stage.name(with, stage.engine().execute(std::move(command)));
}

void send_signal(Stage& stage, const Arguments& with) {
  SendSignal command{with.required_text("name"), with.object("variables"), with.text("id")};
  stage.name(with, stage.engine().execute(std::move(command)));
}

void send_event(Stage& stage, const Arguments& with) {
  ReceiveEvent command{.payload = with.object("payload"),
                       .headers = with.object("headers"),
                       .time_to_live = time_to_live(stage, with),
                       .request_id = with.text("id")};
  if (with.one_of({"key", "channel"}) == "key") {
    if (with.has("body")) with.refuse("body", R"(nothing beside "key", which takes a "payload",)");
    command.key = with.text("key");
  } else {
    if (with.has("payload"))
      with.refuse("payload", R"(nothing beside "channel", which takes a "body",)");
    command.channel = with.text("channel");
    command.body = to_text(with.required("body"));
  }
  stage.name(with, stage.engine().execute(std::move(command)));
}

void send_record(Stage& stage, const Arguments& with) {
  SendRecord command{with.required_text("signalId"), with.object("variables"),
                     with.text("businessKey"), with.text("id")};
  stage.name(with, stage.engine().execute(std::move(command)));
}

void evaluate_conditions(Stage& stage, const Arguments& with) {
  EvaluateConditions command{with.object("variables"), with.text("businessKey")};
  stage.name(with, stage.engine().execute(std::move(command)));
}

void control_run(Stage& stage, const Arguments& with) {
  using enum RunState;
  const auto state = with.choice<RunState>(
      "state", {{"running", running}, {"paused", paused}, {"stopped", stopped}});
  stage.engine().execute(
      ControlRun{with.required_text("signalId"), state, stage.filter(with).definition});
}

void subscribe(Stage& stage, const Arguments& with) {
  const std::string_view key = with.one_of({"process", "case"});
  stage.engine().execute(Subscribe{kind_of(key), with.text(key), with.object("correlation"),
                                   with.flag("followLatest").value_or(true)});
}

void migrate_subscriptions(Stage& stage, const Arguments& with) {
  const bool latest = with.required_text("to") == "latest";
  stage.engine().execute(MigrateSubscriptions{
      stage.definition(with).id, with.object("correlation"),
      latest ? DefinitionId{} : stage.definition(with, "to").id, !with.has("correlation")});
}

void delete_subscriptions(Stage& stage, const Arguments& with) {
  stage.engine().execute(DeleteSubscriptions{stage.definition(with).id, with.object("correlation"),
                                             !with.has("correlation")});
}

void set_variables(Stage& stage, const Arguments& with) {
  stage.engine().execute(
      SetVariables{stage.instance(with), {}, with.object("variables"), with.texts("remove")});
}

template <bool Suspended>
void suspend(Stage& stage, const Arguments& with) {
  if (with.one_of({"instance", "definition"}) == "instance") {
    stage.engine().execute(SuspendInstance{stage.instance(with), Suspended});
  } else {
    stage.engine().execute(SuspendDefinition{stage.definition(with).id, Suspended});
  }
}

void cancel(Stage& stage, const Arguments& with) {
  stage.engine().cancel(stage.instance(with));
}

void migrate(Stage& stage, const Arguments& with) {
  MigrateInstances command{.target = stage.definition(with, "to").id,
                           .dry_run = with.flag("dryRun").value_or(false)};
  if (with.one_of({"instance", "definition"}) == "definition") {
    command.source = stage.definition(with).id;
  } else {
    const auto found = stage.engine().execute(FindInstances{stage.filter(with)}).items;
    if (found.empty()) throw Error{ErrorCode::not_found, "the instance has ended"};
    command.source = found.front().definition;
    command.instances = std::vector{found.front().id};
  }
  for (const auto& pair : with.object("map")) command.renamed[pair.key()] = to_text(pair.value());
  const Migration migration = stage.engine().execute(std::move(command));
  if (migration.obstacles.empty()) return;
  throw Error{ErrorCode::invalid_state, migration.obstacles.front().reason};
}

void move_token(Stage& stage, const Arguments& with) {
  stage.engine().execute(MoveTokens{stage.instance(with), with.texts("from"), with.texts("to"),
                                    with.object("variables")});
}

/// The oldest that allows the action; else the oldest, so that the engine says why it does not.
ExecutionId plan_item(Stage& stage, const Arguments& with, PlanItemAction action) {
  if (!with.has("element")) return {stage.instance(with)};
  const std::string element = with.text("element");
  const auto items = stage.engine().execute(FindPlanItems{stage.filter(with), element}).items;
  if (items.empty()) {
    throw Error{ErrorCode::not_found,
                fmt::format("expected a plan item '{}', found none", element)};
  }
  const auto allowing = std::ranges::find_if(
      items, [&](const PlanItem& item) { return std::ranges::count(item.actions, action) > 0; });
  return allowing != items.end() ? allowing->id : items.front().id;
}

void act_on_plan_item(Stage& stage, const Arguments& with) {
  using Act = PlanItemAction;
  const auto action = with.choice<Act>("action", {{"start", Act::start},
                                                  {"enable", Act::enable},
                                                  {"disable", Act::disable},
                                                  {"complete", Act::complete},
                                                  {"terminate", Act::terminate},
                                                  {"occur", Act::occur}});
  const ExecutionId item = plan_item(stage, with, action);
  stage.engine().act_on_plan_item(item, action, with.object("variables"));
}

void advance(Stage& stage, const Arguments& with) {
  stage.engine().advance(duration(stage, with, "by"));
}

void reopen(Stage& stage, const Arguments& /*with*/) {
  stage.reopen();
}

struct Action {
  std::string_view name;
  void (*run)(Stage&, const Arguments&);
  std::string_view keys;
  std::string_view short_form{};  ///< The key that an argument which is no object stands for.
};

constexpr auto actions = std::to_array<Action>({
    {"deploy", deploy, "files as keepStartSubscriptions", "files"},
    {"undeploy", undeploy, "definition"},
    {"start", start, "process case definition versionTag businessKey variables startBefore id as"},
    {"complete", complete, "element instance variables"},
    {"trigger", trigger, "element instance variables"},
    {"activate", activate, "element instance variables"},
    {"fail", fail, "element instance errorCode message variables"},
    {"retry", retry, "element instance"},
    {"claim", claim, "element instance user"},
    {"assign", assign, "element instance user"},
    {"reschedule", reschedule, "element instance due after"},
    {"message", send_message,
     "name businessKey correlationKey instance variablesEqual localVariablesEqual versionTag "
     "variables localVariables all ttl id as"},
    {"signal", send_signal, "name variables id as"},
    {"event", send_event, "key payload channel body headers ttl id as"},
    {"record", send_record, "signalId variables businessKey id as"},
    {"conditions", evaluate_conditions, "variables businessKey as"},
    {"run", control_run, "signalId state definition"},
    {"subscribe", subscribe, "process case correlation followLatest"},
    {"migrateSubscriptions", migrate_subscriptions, "definition correlation to"},
    {"deleteSubscriptions", delete_subscriptions, "definition correlation"},
    {"setVariables", set_variables, "instance variables remove"},
    {"suspend", suspend<true>, "instance definition"},
    {"resume", suspend<false>, "instance definition"},
    {"cancel", cancel, "instance"},
    {"migrate", migrate, "instance definition to map dryRun"},
    {"moveToken", move_token, "instance from to variables"},
    {"planItem", act_on_plan_item, "element instance action variables"},
    {"advance", advance, "by", "by"},
    {"reopen", reopen, ""},
    {"expect", expect,
     "instance definition waiting running state variables absent incidents planItems tasks"},
});

}  // namespace

void act(Stage& stage, std::string_view action, const Value& argument) {
  const auto found = std::ranges::find(actions, action, &Action::name);
  if (found == actions.end()) {
    std::vector<std::string> names;
    std::ranges::transform(actions, std::back_inserter(names),
                           [](const Action& known) { return std::string{known.name}; });
    throw Failure{fmt::format("an action ({})", joined(names)), fmt::format("\"{}\"", action)};
  }
  Value in_full = argument;
  if (!argument.is_object() && !found->short_form.empty()) {
    in_full.emplace_object()[found->short_form] = argument;
  }
  found->run(stage, Arguments{action, in_full, found->keys});
}

}  // namespace signalbox::scenario
