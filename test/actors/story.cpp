#include "story.hpp"

namespace signalbox::test {

void Story::reopen(Duration downtime) {
  if (engine && options.manual_clock) options.manual_clock = engine->now() + downtime;
  engine.reset();
  engine.emplace(options);
}

Deployment Story::deploy(const Process& process) {
  return engine->deploy_text(process.key + ".bpmn", bpmn(process));
}

DefinitionId Story::define(const Process& process) {
  return deploy(process).definitions.at(0).id;
}

InstanceId Story::start(const std::string& key, const std::string& business_key,
                        const Variables& variables) {
  auto builder = engine->create_process_instance(key);
  return builder.business_key(business_key).set_variables(variables).start().id;
}

MessageBuilder Story::message(const std::string& name, const std::string& business_key) {
  auto builder = engine->create_message_correlation(name);
  return business_key.empty() ? builder : builder.process_instance_business_key(business_key);
}

std::string Story::where(InstanceId instance) {
  std::string elements;
  for (const Wait& wait : engine->create_wait_query().instance_id(instance).list()) {
    elements.append(elements.empty() ? "" : " ").append(wait.element);
  }
  if (!elements.empty()) return elements;
  const auto found =
      engine->create_instance_query().include_ended().instance_id(instance).single_result();
  return found ? std::string{to_string(found->state)} : "unknown";
}

std::string Story::variable(InstanceId instance, const std::string& name) {
  const Variables variables = engine->variables(instance);
  return variables.contains(name) ? to_json(variables.at(name)) : "unset";
}

void Story::finish_task(InstanceId instance) {
  engine->complete_task(
      engine->create_task_query().instance_id(instance).single_result().value().id);
}

std::string Story::incident(InstanceId instance) {
  const auto found = engine->create_incident_query().instance_id(instance).single_result();
  return found ? found->message : "no incident";
}

std::size_t Story::running() {
  return engine->create_instance_query().count();
}

Verdict says(std::string_view text, std::string_view part) {
  Verdict verdict{text.find(part) != std::string_view::npos};
  verdict.message() << "expected \"" << part << "\" in: " << text;
  return verdict;
}

std::string outcome_of(const std::function<void()>& act) {
  try {
    act();
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

Verdict refused(ErrorCode code, const std::function<void()>& act, std::string_view part) {
  const std::string outcome = outcome_of(act);
  const std::string prefix = std::string{to_string(code)} + ":";
  return says(outcome, outcome.starts_with(prefix) ? part : prefix);
}

}  // namespace signalbox::test
