#include "actors/commands/perform.hpp"
#include "actors/instances/views.hpp"
#include "actors/routing/context.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <set>

namespace signalbox::actors {
namespace {

using model::Start;

Problem problem_at(const model::Definition& definition, model::ElementIndex element,
                   std::string message) {
  const model::ElementLabel& label = definition.elements[element];
  return {definition.file, label.line, label.id, std::move(message)};
}

/// Refuses a message start that another key has under the same tag, and warns of one that another
/// key has under another.
void check_message_starts(const model::Catalog& catalog, const model::Version& fresh,
                          std::vector<Problem>& warnings) {
  const model::Definition& definition = *fresh.definition;
  for (const Start& start : definition.starts) {
    if (start.kind != Start::Kind::message) continue;
    for (const std::string& tag : std::set<std::string>{definition.version_tag, ""}) {
      for (const auto other : catalog.starts(Start::Kind::message, start.name, tag)) {
        const model::Definition& rival = *other.version->definition;
        if (rival.key == definition.key) continue;
        if (rival.version_tag == definition.version_tag) {
          throw Error{
              ErrorCode::invalid_model,
              to_string(problem_at(definition, start.element,
                                   fmt::format("expected message '{}' to start one process, "
                                               "found that it starts {} too: rename it, or "
                                               "give them different version tags",
                                               start.name, to_string(*other.version))))};
        }
        warnings.push_back(problem_at(
            definition, start.element,
            fmt::format("message '{}' also starts {}, under another version tag; with no tag it "
                        "starts the one deployed last",
                        start.name, to_string(*other.version))));
      }
    }
  }
}

void check_signal_id(const model::Catalog& before, const model::Definition& fresh) {
  const model::Version* holder = before.find_signal_id(fresh.signal_id);
  if (holder == nullptr || holder->definition->key == fresh.key) return;
  if (before.versions(holder->definition->kind, holder->definition->key).back() != holder) return;
  throw Error{
      ErrorCode::invalid_model,
      to_string(problem_at(fresh, 0,
                           fmt::format("expected a signal ID of its own, found '{}', which {} has",
                                       fresh.signal_id, to_string(*holder))))};
}

Deployment deployment_view(const model::Bundle& bundle, const persistence::DeploymentRecord& record,
                           const model::Reading& reading) {
  Deployment view = actors::deployment_view(bundle, record);
  view.warnings = reading.report.warnings;
  for (const FoundDefinition& found : reading.report.definitions) {
    if (found.skipped) view.skipped.push_back(found.key);
  }
  return view;
}

std::vector<Problem> lint(const model::Catalog& catalog, const model::Bundle& bundle) {
  std::vector<const model::Definition*> fresh;
  std::vector<const model::Definition*> deployed;
  fresh.reserve(bundle.versions.size());
  deployed.reserve(catalog.latest().size());
  for (const auto& version : bundle.versions) fresh.push_back(version.definition.get());
  for (const auto* version : catalog.latest()) deployed.push_back(version->definition.get());
  return model::lint(fresh, deployed);
}

void take_up_catalog(Context& context) {
  context.start_timers.follow(context.catalog(), context.now, context.zone);
  context.gate->publish(context.deployments.catalog());
}

/// Many callers never look at a deployment's answer.
void log_warnings(Context& context, const Deployment& deployment) {
  for (const Problem& warning : deployment.warnings) {
    context.gate->log(LogLevel::warning, to_string(warning));
  }
}

Problem setting_stays(const Deployment& unchanged, bool keeps) {
  return {
      .file = unchanged.files.front(),
      .message = fmt::format("is deployed already, so keep_start_subscriptions stays {}; change "
                             "the file to make a version with the new setting",
                             keeps ? "on" : "off")};
}

void check_unused(const Context& context, const model::Version& version) {
  std::size_t count = context.directory.count(version.id);
  for (const auto& [signal_id, run] : context.runs.all()) {
    if (run.record.definition == version.id) count += run.queued.size();
  }
  if (count == 0) return;
  throw refusal(ErrorCode::invalid_state,
                "expected {} to have no instances, found {}: cancel or migrate them first",
                to_string(version), count);
}

}  // namespace

Deployment perform(Context& context, Errand& /*errand*/, ReadDeploy& deploy) {
  Deployments& deployments = context.deployments;
  const bool keeps =
      deploy.command.keep_start_subscriptions.value_or(context.options.keep_start_subscriptions);
  const auto same = deploy.command.once
                        ? deployments.holding(deploy.command.resources)
                        : deployments.same_as(deploy.command.resources, deploy.reading);
  if (same) {
    Deployment view =
        deployment_view(deployments.bundle(*same), deployments.record(*same), deploy.reading);
    view.unchanged = true;
    // With `once` it may be an old deployment, of which nothing is asked but that it exists.
    if (!deploy.command.once && keeps != deployments.record(*same).keeps_start_subscriptions) {
      view.warnings.push_back(setting_stays(view, !keeps));
    }
    log_warnings(context, view);
    return view;
  }
  Draft draft = deployments.draft({context.now,
                                   keeps,
                                   std::move(deploy.command.resources),
                                   {},
                                   deploy.command.name,
                                   deploy.command.source},
                                  deploy.reading);
  const model::Bundle& bundle = *draft.catalog->bundles().at(draft.id);
  Deployment view = deployment_view(bundle, draft.record, deploy.reading);
  for (const model::Version& version : bundle.versions) {
    check_message_starts(*draft.catalog, version, view.warnings);
    check_signal_id(context.catalog(), *version.definition);
  }
  std::ranges::move(lint(*draft.catalog, bundle), std::back_inserter(view.warnings));

  deployments.add(std::move(draft));
  take_up_catalog(context);
  for (const model::Version& version : bundle.versions) {
    context.gate->log(LogLevel::info, fmt::format("deployed {}", to_string(version)));
    if (const std::size_t stayed = context.start_subscriptions.follow(context.catalog(), version)) {
      view.warnings.push_back(problem_at(
          *version.definition, 0,
          fmt::format(
              "{} start subscription(s) stay on an older version: {} has no manual start for "
              "their event and parameters",
              stayed, to_string(version))));
    }
  }
  log_warnings(context, view);
  return view;
}

Done perform(Context& context, Errand& /*errand*/, Undeploy& command) {
  const model::Bundle& bundle = context.deployments.bundle(command.deployment);
  for (const model::Version& version : bundle.versions) check_unused(context, version);
  for (const model::Version& version : bundle.versions) {
    context.census.forget(version.id);
    context.start_subscriptions.abandon(context.catalog(), version);
    Runs::Run* run = context.runs.live(version.definition->signal_id);
    if (run != nullptr && run->record.definition == version.id) context.runs.stop(*run);
  }
  context.deployments.remove(command.deployment);
  take_up_catalog(context);
  return {};
}

Done perform(Context& context, Errand& /*errand*/, SuspendDefinition& command) {
  context.deployments.set_suspended(command.definition, command.suspended);
  take_up_catalog(context);
  return {};
}

}  // namespace signalbox::actors
