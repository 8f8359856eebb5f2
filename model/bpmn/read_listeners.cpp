#include "model/bpmn/source.hpp"

#include <fmt/core.h>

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
  if (event == "start" || event == "create" || event == "creating") return {Moment::start};
  if (event == "end" && !site.speaks(Dialect::zeebe)) return {Moment::end, Moment::cancellation};
  if (event == "end" || event == "complete" || event == "completing") return {Moment::end};
  if (event == "delete" && site.speaks(Dialect::flowable))
    return {Moment::end, Moment::cancellation};
  if (event == "delete" || event == "canceling") return {Moment::cancellation};
  if (event == "assignment" || event == "assigning" || event == "update" || event == "updating") {
    return {Moment::assignment};
  }
  if (event == "all") return {Moment::start, Moment::assignment, Moment::end, Moment::cancellation};
  site.reporter.problem(listener, fmt::format("expected a listener for start, end, take, create, "
                                              "assignment, update, complete or delete, found '{}'",
                                              event));
  return {};
}

std::vector<const xml::Element*> listener_elements(const Site& site, const std::string& name) {
  const xml::Element* zeebe = site.zeebe(name + 's');
  return zeebe != nullptr ? zeebe->children_named(name) : vendor_extensions(site.element, name);
}

}  // namespace

std::vector<Listener> read_listeners(const Site& site) {
  std::vector<Listener> listeners;
  for (const char* name : {"executionListener", "taskListener"}) {
    // At the end, a task's listeners come before those of its execution.
    std::size_t next_end = 0;
    for (const xml::Element* element : listener_elements(site, name)) {
      const auto event =
          element->attribute("event").value_or(element->attribute("eventType").value_or(""));
      auto action = read_action(site, *element);
      JobSpec& job =
          action.index() == 0 ? std::get<ExpressionSpec>(action).job : std::get<JobSpec>(action);
      job.headers.push_back({.value = literal(event), .target = literal("event")});
      for (const Moment moment : moments_of(site, *element, event)) {
        const std::size_t place = moment == Moment::start ? listeners.size() : next_end++;
        listeners.insert(listeners.begin() + static_cast<std::ptrdiff_t>(place), {moment, action});
      }
    }
  }
  return listeners;
}

}  // namespace signalbox::model::bpmn
