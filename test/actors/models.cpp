#include "models.hpp"

#include <array>
#include <utility>

namespace signalbox::test {
namespace {

std::string attribute(const std::string& name, const std::string& value) {
  return " " + name + "=\"" + value + "\"";
}

std::string tag(const std::string& name, const std::string& attributes,
                const std::string& content = {}) {
  return "<" + name + " " + attributes + ">" + content + "</" + name + ">\n";
}

std::string flow(const std::string& from, const std::string& to) {
  return tag("sequenceFlow", attribute("id", "after-" + from) + attribute("sourceRef", from) +
                                 attribute("targetRef", to));
}

/// Only those in use, since a namespace chooses the dialect.
std::string namespaces(const std::string& xml) {
  const std::array<std::pair<std::string, std::string>, 4> known{{
      {"camunda", "http://camunda.org/schema/1.0/bpmn"},
      {"flowable", "http://flowable.org/bpmn"},
      {"zeebe", "http://camunda.org/schema/zeebe/1.0"},
      {"signalbox", "urn:signalbox:1"},
  }};
  std::string used = attribute("xmlns", "http://www.omg.org/spec/BPMN/20100524/MODEL");
  for (const auto& [prefix, uri] : known) {
    if (xml.find(prefix + ":") != std::string::npos) used += attribute("xmlns:" + prefix, uri);
  }
  return used;
}

Element catching(const std::string& kind, const std::string& name, const std::string& given_id,
                 const std::string& declaration = {}) {
  const std::string& id = given_id.empty() ? name : given_id;
  const std::string reference = kind + "-" + id;
  return {"intermediateCatchEvent", id, "",
          tag(kind + "EventDefinition", attribute(kind + "Ref", reference)),
          tag(kind, attribute("id", reference) + attribute("name", name), declaration)};
}

}  // namespace

std::string bpmn(const Process& process) {
  std::string declared;
  std::string body;
  const auto add = [&](const Element& one) {
    declared += one.declared;
    body += tag(one.type, attribute("id", one.id) + " " + one.attributes, one.content);
  };
  add(process.start);
  std::string last = process.start.id;
  for (const Element& step : process.steps) {
    add(step);
    body += flow(std::exchange(last, step.id), step.id);
  }
  for (const Element& one : process.beside) add(one);
  if (process.loops_to.empty()) add({"endEvent", "end"});
  body += flow(last, process.loops_to.empty() ? "end" : process.loops_to);
  const std::string xml =
      declared + tag("process", attribute("id", process.key) + " " + process.attributes, body);
  return tag("definitions", namespaces(xml), xml);
}

std::string tagged(const std::string& tag) {
  return attribute("camunda:versionTag", tag);
}

Element task(const std::string& id, const std::string& attributes) {
  return {"userTask", id, attributes};
}

Element job(const std::string& topic) {
  return {"serviceTask", topic,
          attribute("camunda:type", "external") + attribute("camunda:topic", topic)};
}

Element timer(const std::string& id, const std::string& duration) {
  return {"intermediateCatchEvent", id, "",
          tag("timerEventDefinition", "", tag("timeDuration", "", duration))};
}

Element call(const std::string& key) {
  return {"callActivity", "call-" + key, attribute("calledElement", key)};
}

Element compute(const std::string& id, const std::string& expression) {
  return {"serviceTask", id,
          attribute("camunda:expression", expression) + attribute("camunda:resultVariable", id)};
}

Element on_message(const std::string& name, const std::string& id) {
  return catching("message", name, id);
}

Element on_keyed_message(const std::string& name, const std::string& key_variable) {
  const std::string key = attribute("correlationKey", "=" + key_variable);
  return catching("message", name, {},
                  tag("extensionElements", "", tag("zeebe:subscription", key)));
}

Element on_signal(const std::string& name, const std::string& id) {
  return catching("signal", name, id);
}

Element on_event(const std::string& key, const std::string& extensions) {
  return extended({"intermediateCatchEvent", key}, tag("flowable:eventType", "", key) + extensions);
}

Element as(const std::string& type, Element event) {
  event.type = type;
  return event;
}

Element as_start(Element event) {
  return as("startEvent", std::move(event));
}

Element as_throw(Element event) {
  return as("intermediateThrowEvent", std::move(event));
}

Element as_boundary(Element event, const std::string& activity) {
  event.attributes = attribute("attachedToRef", activity);
  return as("boundaryEvent", std::move(event));
}

Element extended(Element element, const std::string& extensions) {
  element.content.insert(0, tag("extensionElements", "", extensions));
  return element;
}

}  // namespace signalbox::test
