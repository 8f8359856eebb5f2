#pragma once

#include <string>
#include <vector>

// Small BPMN models, written as a row of elements.

namespace signalbox::test {

struct Element {
  std::string type = "startEvent";
  std::string id = "start";
  std::string attributes{};
  std::string content{};
  std::string declared{};  ///< The message or signal that it refers to.
};

/// A start, then the steps one after another, then an end.
struct Process {
  std::string key{};
  std::vector<Element> steps{};
  std::string attributes{};
  Element start{};
  std::vector<Element> beside{};  ///< Elements with no flows, such as boundary events.
  std::string loops_to{};         ///< Where the last step leads, if not to the end.
};

std::string bpmn(const Process& process);

std::string tagged(const std::string& tag);

Element task(const std::string& id, const std::string& attributes = {});
Element job(const std::string& topic);
Element timer(const std::string& id, const std::string& duration);
Element call(const std::string& key);
/// Evaluates a JUEL expression into the variable `id`.
Element compute(const std::string& id, const std::string& expression);

/// These wait, unless `as` makes them another type of event. The id is the name, unless given.
Element on_message(const std::string& name, const std::string& id = {});
Element on_keyed_message(const std::string& name, const std::string& key_variable);
Element on_signal(const std::string& name, const std::string& id = {});
Element on_event(const std::string& key, const std::string& extensions = {});
Element as(const std::string& type, Element event);
Element as_start(Element event);
Element as_throw(Element event);
Element as_boundary(Element event, const std::string& activity);

Element extended(Element element, const std::string& extensions);

}  // namespace signalbox::test
