#include "routing/models.hpp"
#include "own/routes.hpp"
#include "routing/listing.hpp"

// What is deployed: definitions, events, channels and start subscriptions.

namespace signalbox::server::own {
namespace {

void write_definition(Output& out, const Definition& it) {
  out("id", it.id);
  out("deployment", it.deployment);
  out("kind", it.kind);
  out("key", it.key);
  out("name", it.name);
  out("version", it.version);
  out("versionTag", it.version_tag);
  out("signalId", it.signal_id);
  out("file", it.file);
  out("suspended", it.suspended);
  out("instances", it.instances);
  out("incidents", it.incidents);
}

constexpr Shape<Definition> definition_shape{"Definition", write_definition};

void write_problem(Output& out, const Problem& it) {
  out("file", it.file);
  out("line", it.line);
  out("element", it.element);
  out("message", it.message);
}

constexpr Shape<Problem> problem_shape{"Problem", write_problem};

void write_deployed(Output& out, const Deployment& it) {
  out("id", it.id);
  out("unchanged", it.unchanged);
  out("definitions", it.definitions, definition_shape);
  out("events", it.events);
  out("channels", it.channels);
  out("skipped", it.skipped);
  out("warnings", it.warnings, problem_shape);
}

constexpr Shape<Deployment> deployed_shape{"Deployment", write_deployed};

void write_stored(Output& out, const Deployment& it) {
  out("id", it.id);
  out("name", it.name);
  out("source", it.source);
  out("time", it.time);
  out("files", it.files);
}

constexpr Shape<Deployment> stored_shape{"StoredDeployment", write_stored};

void write_source(Output& out, const Resource& it) {
  out("file", it.name);
  out("text", it.bytes);
}

constexpr Shape<Resource> source_shape{"Source", write_source};

void write_element(Output& out, const ElementCount& it) {
  out("element", it.element);
  out("type", it.type);
  out("active", it.executions);
  out("waits", it.waits);
  out("incidents", it.incidents);
}

constexpr Shape<ElementCount> element_shape{"ElementCount", write_element};

struct Counts {
  std::vector<ElementCount> elements{};
  Definition definition{};
};

void write_counts(Output& out, const Counts& it) {
  out("instances", it.definition.instances);
  out("incidents", it.definition.incidents);
  out("elements", it.elements, element_shape);
}

constexpr Shape<Counts> counts_shape{"Counts", write_counts};

using EventField = EventDefinition::Field;

void write_field(Output& out, const EventField& it) {
  out("name", it.name);
  out("type", it.type);
  out("correlates", it.correlates);
  out("header", it.header);
}

constexpr Shape<EventField> field_shape{"EventField", write_field};

void write_event(Output& out, const EventDefinition& it) {
  out("key", it.key);
  out("name", it.name);
  out("deployment", it.deployment);
  out("fields", it.fields, field_shape);
}

constexpr Shape<EventDefinition> event_shape{"EventDefinition", write_event};

/// Its settings may hold secrets, and are not shown.
void write_channel(Output& out, const Channel& it) {
  const Value* type = it.settings.if_contains("type");
  out("key", it.key);
  out("name", it.name);
  out("deployment", it.deployment);
  out("direction", std::string_view{it.inbound ? "inbound" : "outbound"});
  out("type", type != nullptr ? to_text(*type) : "");
}

constexpr Shape<Channel> channel_shape{"Channel", write_channel};

void write_subscription(Output& out, const StartSubscription& it) {
  out("definition", it.definition);
  out("kind", it.kind);
  out("definitionKey", it.definition_key);
  out("event", it.event);
  out("correlation", it.correlation);
  out("followsLatest", it.follows_latest);
}

constexpr Shape<StartSubscription> subscription_shape{"StartSubscription", write_subscription};

void list_definitions(Call& call) {
  Input& in = call.in();
  answer_list(call,
              FindDefinitions{.kind = in.find<DefinitionKind>("kind"),
                              .key = in.get("key"),
                              .version_tag = in.get("versionTag"),
                              .latest = in.flag("latest")},
              definition_shape);
}

void get_definition(Call& call) {
  answer_one(call, definition_in_path(call), definition_shape, definition_described(call));
}

void get_source(Call& call) {
  const auto reply = call.replies<Resource>(source_shape);
  with_source(call, [reply](const Definition& definition, std::string text) {
    reply({definition.file, std::move(text)});
  });
}

void get_counts(Call& call) {
  const auto reply = call.replies<Counts>(counts_shape);
  FindDefinitions find = definition_in_path(call);
  CountElements count{find.definition};
  Page<Definition> found = co_await call.run(find);
  const Definition definition = only(std::move(found), definition_described(call));
  const Page<ElementCount> elements = co_await call.run(count);
  reply({elements.items, definition});
}

void suspend_definition(Call& call) {
  answer(call, SuspendDefinition{call.path<DefinitionId>("id"), call.is_at("suspend")});
}

void deploy(Call& call) {
  Deploy command{resources_in(call)};
  command.keep_start_subscriptions = call.in().find<bool>("keepStartSubscriptions");
  command.name = call.in().get("name");
  command.source = call.in().get("source");
  answer(call, std::move(command), deployed_shape);
}

void list_deployments(Call& call) {
  Listing listing{call};
  listing.read_order(call.in());
  answer_list(call, std::vector<FindDeployments>(1), stored_shape, std::move(listing));
}

void undeploy(Call& call) {
  answer(call, Undeploy{call.path<DeploymentId>("id")});
}

void list_events(Call& call) {
  answer_list(call, FindEventDefinitions{call.in().get("key")}, event_shape);
}

void list_channels(Call& call) {
  answer_list(call, FindChannels{call.in().get("key")}, channel_shape);
}

void list_subscriptions(Call& call) {
  Input& in = call.in();
  answer_list(call,
              FindStartSubscriptions{in.get<DefinitionId>("definition"), in.get("definitionKey"),
                                     in.get<Variables>("correlation")},
              subscription_shape);
}

void subscribe(Call& call) {
  Input& in = call.in();
  answer(call,
         Subscribe{in.get<DefinitionKind>("kind"), in.need("definitionKey"),
                   in.need<Variables>("correlation"), in.get("followLatest", true)},
         count_shape);
}

void migrate_subscriptions(Call& call) {
  Input& in = call.in();
  const auto definition = in.need<DefinitionId>("definition");
  const auto values = in.find<Variables>("correlation");
  answer(call,
         MigrateSubscriptions{definition, values.value_or(Variables{}),
                              in.get<DefinitionId>("target"), !values},
         count_shape);
}

void delete_subscriptions(Call& call) {
  Input& in = call.in();
  const auto definition = in.need<DefinitionId>("definition");
  const auto values = in.find<Variables>("correlation");
  answer(call, DeleteSubscriptions{definition, values.value_or(Variables{}), !values}, count_shape);
}

constexpr auto model_routes = std::to_array<Route>({
    {"LIST /deployments", "deployments", list_deployments},
    {"POST /deployments", "Deploy files, all or none", deploy},
    {"DELETE /deployments/{id}", "Undeploy", undeploy},
    {"LIST /definitions", "versions of processes and cases", list_definitions},
    {"GET /definitions/{id}", "Get a version", get_definition},
    {"GET /definitions/{id}/source", "Get its file as text", get_source},
    {"GET /definitions/{id}/counts", "Get how much is at each of its elements", get_counts},
    {"POST /definitions/{id}/suspend", "Let it start nothing", suspend_definition},
    {"POST /definitions/{id}/resume", "Let it start instances again", suspend_definition},
    {"LIST /event-definitions", "deployed events", list_events},
    {"LIST /channels", "deployed channels", list_channels},
    {"LIST /start-subscriptions", "manual start subscriptions", list_subscriptions},
    {"POST /start-subscriptions", "Let events with these values start a definition", subscribe},
    {"POST /start-subscriptions/migrate", "Move them to another version", migrate_subscriptions},
    {"POST /start-subscriptions/delete", "Delete a version's subscriptions", delete_subscriptions},
});

}  // namespace

void add_model_routes(Router& router) {
  router.add(Dialect::own, "Models", model_routes);
}

}  // namespace signalbox::server::own
