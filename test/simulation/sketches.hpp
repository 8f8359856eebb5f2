#pragma once

#include <signalbox/simulation.hpp>

#include <algorithm>
#include <sstream>
#include <string>

// Models and parameters in a line or two. Single quotes stand for double ones in the JSON.

namespace signalbox::test {

/// The process `p`, with a `start`, an `end`, and a flow `a-b` for each `a>b` in `flows`.
inline Resource process(const std::string& elements, const std::string& flows) {
  std::string text = R"(<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">
    <message id="m" name="m"/><message id="n" name="n"/><error id="e" errorCode="declined"/>
    <process id="p"><startEvent id="start"/><endEvent id="end"/>)" +
                     elements;
  std::istringstream words{flows};
  for (std::string from, to; std::getline(words >> std::ws, from, '>') && words >> to;) {
    text.append("<sequenceFlow id='").append(from).append("-").append(to);
    text.append("' sourceRef='").append(from).append("' targetRef='").append(to).append("'/>");
  }
  return {"p.bpmn", text + "</process></definitions>"};
}

inline Resource one_task() {
  return process("<task id='a'/>", "start>a a>end");
}

inline std::string catching(const std::string& id, const std::string& message) {
  return "<intermediateCatchEvent id='" + id + "'><messageEventDefinition messageRef='" + message +
         "'/></intermediateCatchEvent>";
}

/// Ten cases, an hour apart, unless the sections say otherwise.
inline simulation::Parameters parameters(const std::string& sections) {
  std::string text = "{" + sections + (sections.empty() ? "" : ",");
  if (text.find("total_cases") == std::string::npos) text += "'total_cases': 10,";
  if (text.find("arrival_time_dist") == std::string::npos)
    text += "'arrival_time_distribution': 3600,";
  text.back() = '}';
  std::ranges::replace(text, '\'', '"');
  return simulation::read_parameters({"p.json", text});
}

/// The section that gives each task of `ids` that many seconds, of a resource if one is named.
inline std::string takes(const std::string& ids, int seconds, const std::string& resource = {}) {
  std::string text = "'task_resource_distribution': [";
  for (const char id : ids) {
    text.append("{'task_id': '").append(1, id).append("', 'resources': [{'resource_id': '");
    text.append(resource).append("', 'distribution_name': 'fix', 'distribution_params': [");
    text.append(std::to_string(seconds)).append("]}]},");
  }
  text.back() = ']';
  return text;
}

inline const std::string one_clerk =
    "'resource_profiles': [{'id': 'desk', 'resource_list': [{'id': 'clerk', 'cost_per_hour': "
    "'30'}]}]";

inline simulation::Summary run(const Resource& model, const std::string& sections,
                               const simulation::Settings& settings = {}) {
  return simulation::simulate({model}, parameters(sections), settings);
}

inline const simulation::ElementFigures& at(const simulation::Summary& summary,
                                            const std::string& element) {
  return summary.models.begin()->second.elements.at(element);
}

}  // namespace signalbox::test
