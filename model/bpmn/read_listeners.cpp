#include "model/bpmn/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace signalbox::model::bpmn {
namespace {

using Moment = Listener::Moment;

std::variant<ExpressionSpec, JobSpec> read_action(const Site& site, const xml::Element& listener) {
  if (const OptionalText expression = listener.attribute("expression")) {
    return read_expression(listener, *expression, site.reporter);
  }
  const xml::Element* script = listener.child("script");
  if (script != nullptr && !script->text.empty()) {
    const auto language =
        script->attribute("scriptFormat").value_or(script->attribute("language").value_or(""));
    if (auto in_place = site.script(*script, language, script->text)) {
      return ExpressionSpec{std::move(*in_place)};
    }
  }
  JobSpec job = read_job(listener, site.process.elements[site.index].id, site.reporter);
  if (listener.space == xml::Namespace::zeebe) {
    job.topic = site.reporter.feel_or_text(listener, site.reporter.required(listener, "type"));
    job.tries = site.reporter.feel_or_text(listener, listener.attribute("retries"));
  }
  if (script != nullptr)
    job.headers.push_back({.value = literal(script->text), .target = literal("script")});
  site.mention(Mention::Kind::needs_handler, job.topic);
  return job;
}

std::vector<Moment> moments_of(const Site& site, const xml::Element& listener,
                               std::string_view event) {
  if (site.element.name == "sequenceFlow") return {Moment::start};
  if (event == "start") return {Moment::start};
  if (event == "timeout" && site.element.name == "userTask") return {Moment::timeout};
  if (event == "create" || event == "creating") return {Moment::creation};
  if (event == "end" && !site.speaks(Dialect::zeebe)) return {Moment::end, Moment::cancellation};
  if (event == "end" || event == "complete" || event == "completing") return {Moment::end};
  if (event == "delete" && site.speaks(Dialect::flowable))
    return {Moment::end, Moment::cancellation};
  if (event == "delete" || event == "canceling") return {Moment::cancellation};
  if (event == "assignment" || event == "assigning" || event == "update" || event == "updating") {
    return {Moment::assignment};
  }
  if (event == "all")
    return {Moment::creation, Moment::assignment, Moment::end, Moment::cancellation};
  site.reporter.problem(listener,
                        fmt::format("expected a listener for start, end, take, create, "
                                    "assignment, update, complete, delete or timeout, found '{}'",
                                    event));
  return {};
}

TimerSpec read_timeout(const Site& site, const xml::Element& listener) {
  const auto timer =
      std::ranges::find(listener.children, "timerEventDefinition", &xml::Element::name);
  return read_timer_definition(site, timer != listener.children.end() ? *timer : listener);
}

std::vector<const xml::Element*> listener_elements(const Site& site, const std::string& name) {
  const xml::Element* zeebe = site.zeebe(name + 's');
  return zeebe != nullptr ? zeebe->children_named(name) : vendor_extensions(site.element, name);
}

void add_listener(const Site& site, const xml::Element& element, std::vector<Listener>& listeners) {
  const auto event =
      element.attribute("event").value_or(element.attribute("eventType").value_or(""));
  Listener listener{.action = read_action(site, element)};
  auto* expression = std::get_if<ExpressionSpec>(&listener.action);
  JobSpec& job = expression != nullptr ? expression->job : std::get<JobSpec>(listener.action);
  job.headers.push_back({.value = literal(event), .target = literal("event")});
  for (const Moment moment : moments_of(site, element, event)) {
    // A handler cannot reach into the task, so the task opens only when the job is done.
    listener.moment = moment == Moment::creation && !listener.is_inline() ? Moment::start : moment;
    if (moment == Moment::timeout) listener.timer = read_timeout(site, element);
    listeners.push_back(listener);
  }
}

}  // namespace

std::vector<Listener> read_listeners(const Site& site) {
  std::vector<Listener> listeners;
  for (const xml::Element* element : listener_elements(site, "executionListener")) {
    add_listener(site, *element, listeners);
  }
  const auto of_execution = std::ssize(listeners);
  for (const xml::Element* element : listener_elements(site, "taskListener")) {
    add_listener(site, *element, listeners);
  }
  // The task lives inside its execution: its listeners come after at the start, and before at the
  // end.
  const auto ending = std::stable_partition(
      listeners.begin(), listeners.begin() + of_execution,
      [](const Listener& listener) { return listener.moment == Moment::start; });
  std::rotate(ending, listeners.begin() + of_execution, listeners.end());
  return listeners;
}

}  // namespace signalbox::model::bpmn
