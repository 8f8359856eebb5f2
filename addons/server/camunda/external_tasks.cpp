#include "camunda/failures.hpp"
#include "camunda/instance_filters.hpp"
#include "camunda/routes.hpp"
#include "camunda/typed_value.hpp"

#include <chrono>

// Jobs as external tasks.

namespace signalbox::server::camunda {
namespace {

using Test = Filter::Test;
using PlacedJob = WithDefinition<OpenJob>;

constexpr Duration longest_poll = std::chrono::minutes{30};
/// After each, a long poll looks whether its client has gone or the server is stopping.
constexpr Duration poll_slice = std::chrono::seconds{1};
constexpr std::size_t most_tasks = 1'000;
constexpr std::size_t most_topics = 1'000;

void write_job(Output& out, const OpenJob& it, std::string_view key, std::string_view tag) {
  out("id", it.id);
  out("topicName", it.name);
  out("workerId", it.worker);
  out("lockExpirationTime", it.locked_until);
  out("createTime", it.opened);
  out("priority", it.priority);
  out("retries", it.retries);
  out("errorMessage", message_in(it.last_failure));
  out("suspended", it.suspended);
  out("businessKey", it.business_key);
  out("activityId", it.element);
  out("activityInstanceId", it.execution);
  out("executionId", it.execution);
  out("processInstanceId", it.id.instance);
  out("processDefinitionId", it.definition);
  out("processDefinitionKey", key);
  out("processDefinitionVersionTag", tag);
  out.nulls({"tenantId"});
}

void write_placed_job(Output& out, const PlacedJob& it) {
  const Definition definition = it.definition();
  write_job(out, it.item, definition.key, definition.version_tag);
}

constexpr Shape<PlacedJob> job_shape{"ExternalTaskDto", write_placed_job};

struct Fetched {
  LockedJob job{};
  bool deserialize = false;
};

void write_fetched(Output& out, const Fetched& it) {
  write_job(out, it.job, it.job.definition_key, it.job.version_tag);
  out("errorDetails", details_in(it.job.last_failure));
  out("variables", to_typed(it.job.variables, it.deserialize), typed_value_shape);
  out("extensionProperties", it.job.headers);
}

constexpr Shape<Fetched> fetched_shape{"LockedExternalTaskDto", write_fetched};

/// One of a request's topics. The engine's has a copy for each definition that it lists.
struct Subscription {
  std::vector<LockJobs::Topic> topics{};
  bool deserialize = false;
};

Subscription read_subscription(Input& in) {
  LockJobs::Topic topic{.name = in.need("topicName"),
                        .lock_for = in.positive_duration("lockDuration"),
                        .variables = in.find<std::vector<std::string>>("variables"),
                        .local_variables = in.flag("localVariables")};
  if (topic.variables) add_names_of_notes(*topic.variables);
  InstanceFilters filters{in};
  filters.by("businessKey", &InstanceFilter::business_key)
      .by_any("processDefinitionIdIn", &InstanceFilter::definition)
      .by("processDefinitionVersionTag", &InstanceFilter::version_tag);
  Subscription subscription{filters.spread(topic), in.flag("deserializeValues")};
  const auto equal = in.get<Variables>("processVariables");
  for (LockJobs::Topic& one : subscription.topics) one.in.variables_equal = equal;
  in.flag("includeExtensionProperties");  // They always are.
  return subscription;
}

/// The engine's order is by priority, and then oldest first.
bool read_fetch_sorting(Input& in) {
  in.choice("sortBy", std::to_array<std::string_view>({"createTime"}));
  return in.choice("sortOrder", std::to_array<std::string_view>({"asc"})) == 0;
}

struct Fetch {
  LockJobs command{};
  std::vector<std::string> deserialized{};  ///< Topics.
  Duration wait{};
};

Fetch read_fetch(Input& in) {
  Fetch fetch{.command = {.worker = in.need("workerId"),
                          .limit = std::min(in.need<std::size_t>("maxTasks"), most_tasks),
                          .with_type_notes = true},
              .wait = in.duration_up_to("asyncResponseTimeout", longest_poll)};
  in.flag("usePriority");
  in.each("sorting", read_fetch_sorting, Input::Strictness::filters);
  for (Subscription& one : in.each("topics", read_subscription, Input::Strictness::filters)) {
    for (LockJobs::Topic& topic : one.topics) {
      if (one.deserialize) fetch.deserialized.push_back(topic.name);
      fetch.command.topics.push_back(std::move(topic));
    }
    if (fetch.command.topics.size() > most_topics) {
      refuse_field("topics", "expected at most " + std::to_string(most_topics) + ", found more");
    }
  }
  if (fetch.command.limit == 0) fetch.wait = {};
  return fetch;
}

void fetch_and_lock(Call& call) {
  using Clock = std::chrono::steady_clock;
  const auto reply = call.replies<std::vector<Fetched>>(fetched_shape);
  const Fetch fetch = read_fetch(call.in());
  const auto deadline = Clock::now() + fetch.wait;
  std::vector<LockedJob> jobs;
  bool gone = false;
  do {
    LockJobs command = fetch.command;
    command.wait =
        std::clamp(std::chrono::ceil<Duration>(deadline - Clock::now()), Duration{}, poll_slice);
    jobs = co_await call.run(command);
    gone = fetch.wait > Duration::zero() && call.exchange().client_has_gone();
  } while (jobs.empty() && !gone && !call.exchange().server_is_stopping() &&
           Clock::now() < deadline);

  std::vector<Fetched> fetched;
  for (LockedJob& job : jobs) {
    if (gone) {
      UnlockJob unlock{job.id, fetch.command.worker};
      co_await call.attempt(unlock);
    } else {
      const bool deserialize = std::ranges::count(fetch.deserialized, job.name) > 0;
      fetched.push_back({std::move(job), deserialize});
    }
  }
  reply(fetched);
}

/// The job in the path. Camunda answers 400 if another worker has it.
WaitId held_job(Call& call) {
  call.refuses(ErrorCode::invalid_state, Status::bad_request);
  return call.path<WaitId>("id");
}

void complete_job(Call& call) {
  Input& in = call.in();
  answer(call, CompleteJob{.job = held_job(call),
                           .variables = read_variables(in, "variables"),
                           .local_variables = read_variables(in, "localVariables"),
                           .worker = in.need("workerId")});
}

void fail_job(Call& call) {
  Input& in = call.in();
  FailJob command{.job = held_job(call),
                  .message = in.get("errorMessage"),
                  .retries = in.get<std::uint32_t>("retries"),
                  .retry_after = in.get<Duration>("retryTimeout"),
                  .worker = in.need("workerId"),
                  .variables = read_variables(in, "variables"),
                  .local_variables = read_variables(in, "localVariables")};
  if (const std::string details = in.get("errorDetails"); !details.empty()) {
    command.message.append(before_details).append(details);
  }
  answer(call, std::move(command));
}

void throw_error(Call& call) {
  Input& in = call.in();
  answer(call, ThrowJobError{.job = held_job(call),
                             .code = in.need("errorCode"),
                             .message = in.get("errorMessage"),
                             .variables = read_variables(in, "variables"),
                             .worker = in.need("workerId")});
}

void lock_job(Call& call) {
  const bool extends = call.is_at("extendLock");
  answer(call,
         LockJob{held_job(call), call.in().need("workerId"),
                 call.in().positive_duration(extends ? "newDuration" : "lockDuration"), extends});
}

void unlock_job(Call& call) {
  answer(call, UnlockJob{held_job(call)});
}

void set_retries(Call& call) {
  answer(call, SetJobRetries{held_job(call), read_retries(call.in())});
}

/// One that has no try left is an incident to the engine.
std::vector<FindJobs> job_in_path(const Call& call) {
  std::vector queries(2, query_for<FindJobs>(call.path<WaitId>("id")));
  queries.back().wait.kind = WaitKind::incident;
  return queries;
}

void get_job(Call& call) {
  answer_list(call, job_in_path(call), job_shape,
              Listing::single("external task " + call.path("id")));
}

void get_error_details(Call& call) {
  const auto reply = call.replies_download();
  const auto reply_nothing = call.replies_nothing();
  std::vector<FindJobs> queries = job_in_path(call);
  Page<OpenJob> found = co_await call.run(queries.front());
  if (found.items.empty()) found = co_await call.run(queries.back());
  const OpenJob job = only(std::move(found), "external task " + call.path("id"));
  const std::string details{details_in(job.last_failure)};
  details.empty() ? reply_nothing() : reply(details, "text/plain");
}

constexpr auto job_filters = std::to_array<Filter>({
    {"externalTaskIdIn", "id", Test::among},
    {"activityIdIn", "activityId", Test::among},
    {"lockExpirationBefore", "lockExpirationTime", Test::before},
    {"lockExpirationAfter", "lockExpirationTime", Test::after},
    {"priorityHigherThanOrEquals", "priority", Test::at_least},
    {"priorityLowerThanOrEquals", "priority", Test::at_most},
});

constexpr auto job_sorts = std::to_array<Sort>({{"id", "id"},
                                                {"createTime", "createTime"},
                                                {"lockExpirationTime", "lockExpirationTime"},
                                                {"taskPriority", "priority"},
                                                {"processInstanceId", "processInstanceId"},
                                                {"processDefinitionId", "processDefinitionId"},
                                                {"processDefinitionKey", "processDefinitionKey"}});

void list_jobs(Call& call) {
  Input& in = call.in();
  Listing listing{call, job_filters, job_sorts};
  InstanceFilters filters{in};
  filters.by_instance()
      .by_part("externalTaskId", listing, "id")
      .by_part("executionId", listing, "executionId")
      .by_suspension();
  FindJobs query{.wait = {.name = in.get("topicName"), .element = in.get("activityId")},
                 .worker = in.get("workerId")};
  if (in.flag("locked")) query.locked = true;
  if (in.flag("notLocked")) {
    if (query.locked) filters.match_nothing();
    query.locked = false;
  }
  std::vector<FindJobs> queries;
  if (!in.flag("noRetriesLeft")) filters.spread(query, queries);
  query.wait.kind = WaitKind::incident;
  if (!in.flag("withRetriesLeft")) filters.spread(query, queries);
  answer_list(call, std::move(queries), job_shape, std::move(listing));
}

constexpr auto external_task_routes = std::to_array<Route>({
    {"QUERY /external-task", "external tasks", list_jobs},
    {"POST /external-task/fetchAndLock", "Lock tasks, or wait for some", fetch_and_lock},
    {"GET /external-task/{id}", "Get an external task", get_job},
    {"GET /external-task/{id}/errorDetails", "Get the details of its failure", get_error_details},
    {"POST /external-task/{id}/complete", "Complete it", complete_job},
    {"POST /external-task/{id}/failure", "Report a failure", fail_job},
    {"POST /external-task/{id}/bpmnError", "Throw a BPMN error", throw_error},
    {"POST /external-task/{id}/lock", "Lock it", lock_job},
    {"POST /external-task/{id}/extendLock", "Extend its lock", lock_job},
    {"POST /external-task/{id}/unlock", "Unlock it", unlock_job},
    {"PUT /external-task/{id}/retries", "Give it more tries", set_retries},
});

}  // namespace

void add_external_task_routes(Router& router) {
  router.add(Dialect::camunda, "Camunda: external tasks", external_task_routes);
}

}  // namespace signalbox::server::camunda
