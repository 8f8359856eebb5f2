#include "client.hpp"
#include "models.hpp"

namespace signalbox::test {
namespace {

using namespace std::chrono_literals;
using Kind = Step::Kind;
using Steps = std::vector<Step>;

template <class Command>
Step send(std::string name, const Command& command, const Origin& origin = {}) {
  return {std::move(name), [=](Client& client) { client.engine().execute(command, origin); }};
}

/// For a command that needs ids, which `make(Engine&)` looks up.
template <class Make>
Step send_made(std::string name, const Make& make, Kind kind = Kind::whole) {
  return {std::move(name),
          [make](Client& client) { client.engine().execute(make(client.engine())); }, kind};
}

/// For a command whose first field is the id of a wait of the instance with that business key.
template <class Command>
Step send_at(const std::string& key, WaitKind kind) {
  return send_made(std::string{to_string(kind)} + " of " + key, [=](Engine& engine) {
    return Command{wait_of(engine, instance_of(engine, key), kind).id};
  });
}

Step start(const std::string& key, const std::string& business_key, Variables variables = {}) {
  return send("start " + business_key, start_of(key, business_key, std::move(variables)));
}

Step start_many(const std::string& key, std::size_t count) {
  std::vector<StartInstance> starts;
  starts.reserve(count);
  while (starts.size() < count)
    starts.push_back(start_of(key, key + std::to_string(starts.size())));
  return {"start many of " + key, [starts](Client& client) { client.burst(starts); },
          Kind::resumable};
}

Step message(const std::string& name, const std::string& business_key, const std::string& id,
             std::optional<Duration> time_to_live = {}) {
  return send("message " + id, CorrelateMessage{.name = name,
                                                .business_key = business_key,
                                                .variables = {{"token", id}},
                                                .time_to_live = time_to_live,
                                                .message_id = id});
}

Step news(const std::string& id) {
  return send("signal " + id, SendSignal{"news", {{"token", id}}, id});
}

Step change(const std::string& order, std::uint64_t offset) {
  const std::string token = "change" + std::to_string(offset);
  return send(token, ReceiveEvent{"change", {{"order", order}, {"token", token}}}, {"log", offset});
}

Step pass(Duration time) {
  return {"let time pass", [](Client&) {}, Kind::resumable, time};
}

Step compact() {
  return {"compact", [](Client& client) { client.compact(); }, Kind::tool};
}

Step move_to_backup() {
  return {"move", [](Client& client) { client.move_to_backup(); }, Kind::move};
}

Step suspend(const std::string& key, bool suspended) {
  return send_made("suspend or resume " + key, [=](Engine& engine) {
    return SuspendInstance{instance_of(engine, key), suspended};
  });
}

/// Each instance moves wholly or not at all, but not all of them together.
Step migrate(const std::string& key, const std::map<std::string, std::string>& renamed = {}) {
  const auto make = [=](Engine& engine) {
    return MigrateInstances{version_of(engine, key, 1), version_of(engine, key, 2), {}, renamed};
  };
  return send_made("migrate " + key, make, Kind::resumable);
}

Steps messages_and_broadcasts() {
  return {send("deploy", first_models()),
          start_many("listener", 6),
          start("desk", "desk"),
          message("memo", "desk", "memo1"),
          message("early", "latecomer", "early1", 1h),
          message("early", "no one", "early2", 1h),
          news("news1"),
          start("latecomer", "latecomer"),
          start("fan", "fan"),
          message("memo", "desk", "memo1")};
}

Steps calls_and_runs() {
  return {
      start("nest", "unwinds", {{"depth", 12}}),
      message("bottom", "", "bottom1"),
      start("nest", "cancelled", {{"depth", 12}}),
      send_made("cancel",
                [](Engine& engine) { return CancelInstance{instance_of(engine, "cancelled")}; }),
      send("pause", ControlRun{"enrich", RunState::paused}),
      start("requester", "requester"),
      send("record", SendRecord{"enrich", {{"token", "record"}}}),
      suspend("requester", true),
      send("resume", ControlRun{"enrich"}),
      suspend("requester", false)};
}

Steps jobs_and_incidents() {
  return {start("worker", "worker"),
          start("flaky", "flaky"),
          start("remote", "remote"),
          send("lock", LockJobs{"ann", {{"remote", 1h}}}),
          compact(),
          send_at<CompleteJob>("remote", WaitKind::job),
          start("broken", "broken"),
          send_made("mend",
                    [](Engine& engine) {
                      return SetVariables{instance_of(engine, "broken"), {}, {{"missing", "here"}}};
                    }),
          send_at<RetryIncident>("broken", WaitKind::incident)};
}

Steps versions() {
  return {send("follow", Subscribe{{}, "subscriber", {{"order", "follows"}}}),
          send("stay", Subscribe{{}, "subscriber", {{"order", "stays"}}, false}),
          change("follows", 0),
          start("review", "review"),
          start("dossier", "dossier", {{"scan", std::string(5000, 'x')}}),
          start("claim", "claim"),
          send("redeploy", second_models()),
          change("follows", 2),
          change("stays", 1),
          migrate("dossier", {{"check", "inspect"}}),
          migrate("listener"),
          send_at<TriggerWait>("claim", WaitKind::listener)};
}

Steps growth_and_time() {
  return {move_to_backup(),
          start("receiver", "bulky", {{"scan", std::string(900'000, 'x')}}),
          send_made("shed",
                    [](Engine& engine) {
                      return SetVariables{instance_of(engine, "bulky"), {}, {}, {"scan"}};
                    }),
          news("news1"),
          pass(150min),
          send_at<CompleteTask>("dossier", WaitKind::task),
          send_at<CompleteTask>("review", WaitKind::task),
          news("news2")};
}

}  // namespace

const Script& variety() {
  static const Script script{[] {
    Steps steps;
    for (const Steps& part : {messages_and_broadcasts(), calls_and_runs(), jobs_and_incidents(),
                              versions(), growth_and_time()}) {
      steps.insert(steps.end(), part.begin(), part.end());
    }
    return steps;
  }()};
  return script;
}

const Script& crowd() {
  static const Script script{{send("deploy", first_models()), start_many("listener", 2200),
                              news("news1"), send("redeploy", second_models()), migrate("listener"),
                              news("news2")}};
  return script;
}

const Script& housekeeping() {
  static const Script script{{send("deploy", second_models()), compact(), start("review", "first"),
                              move_to_backup(),
                              start("review", "second", {{"scan", std::string(50'000, 'x')}})}};
  return script;
}

}  // namespace signalbox::test
