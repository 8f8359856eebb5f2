#include "model/elements/user_task.hpp"

#include "model/elements/timer.hpp"
#include "model/encoding.hpp"

#include <signalbox/error.hpp>

#include <algorithm>
#include <utility>

namespace signalbox::model {
namespace {

void add(std::vector<Expression>& list, Expression expression) {
  if (expression) list.push_back(std::move(expression));
}

std::vector<std::string> names_from(const std::vector<Expression>& list, Context& context) {
  std::vector<std::string> names;
  for (const Expression& expression : list) {
    for (auto& name : text_list(expression.evaluate(context))) names.push_back(std::move(name));
  }
  return names;
}

const xml::Element* formal_expression(const xml::Element& role) {
  const xml::Element* assignment = role.child("resourceAssignmentExpression");
  return assignment != nullptr ? assignment->child("formalExpression") : nullptr;
}

/// Splits at the commas that are in no expression.
std::vector<std::string_view> split_owners(std::string_view list) {
  std::vector<std::string_view> owners;
  std::size_t from = 0;
  int depth = 0;
  for (std::size_t at = 0; at < list.size(); ++at) {
    if (list[at] == '{') ++depth;
    if (list[at] == '}') --depth;
    if (list[at] != ',' || depth > 0) continue;
    owners.push_back(trimmed(list.substr(from, at - from)));
    from = at + 1;
  }
  owners.push_back(trimmed(list.substr(from)));
  return owners;
}

/// `user(kermit), group(sales), management`: a bare name is a group.
void read_potential_owners(UserTaskSpec& task, const xml::Element& list, const Reporter& reporter) {
  for (const std::string_view owner : split_owners(list.text)) {
    const bool user = owner.starts_with("user(");
    std::string_view name = owner;
    if ((user || name.starts_with("group(")) && name.ends_with(')')) {
      name.remove_prefix(name.find('(') + 1);
      name.remove_suffix(1);
    }
    add(user ? task.candidate_users : task.candidate_groups, reporter.juel(list, name));
  }
}

void read_roles(UserTaskSpec& task, const xml::Element& element, const Reporter& reporter) {
  for (const xml::Element& role : element.children) {
    const xml::Element* formal = formal_expression(role);
    if (formal == nullptr) continue;
    if (role.name == "humanPerformer") task.assignee = reporter.juel(*formal, formal->text);
    if (role.name == "potentialOwner") read_potential_owners(task, *formal, reporter);
  }
}

void read_zeebe(UserTaskSpec& task, const xml::Element& element, const Reporter& reporter) {
  const auto read = [&](std::string_view extension, std::string_view attribute) {
    const xml::Element* found = element.extension(extension, {xml::Namespace::zeebe});
    return found != nullptr ? reporter.feel_or_text(*found, found->attribute(attribute))
                            : Expression{};
  };
  const auto prefer = [](Expression& field, Expression value) {
    if (value) field = std::move(value);
  };
  prefer(task.assignee, read("assignmentDefinition", "assignee"));
  add(task.candidate_users, read("assignmentDefinition", "candidateUsers"));
  add(task.candidate_groups, read("assignmentDefinition", "candidateGroups"));
  prefer(task.due, read("taskSchedule", "dueDate"));
  prefer(task.follow_up, read("taskSchedule", "followUpDate"));
  prefer(task.priority, read("priorityDefinition", "priority"));
  for (const char* form : {"formKey", "formId", "externalReference"}) {
    prefer(task.form_key, read("formDefinition", form));
  }
}

constexpr std::string_view task_note = "task";

Variables properties_of(const Step& step, const OpenWait& task) {
  const auto& details = std::get<TaskDetails>(task.details);
  return {{"id", to_string(WaitId{step.state.header.id, task.number})},
          {"name", task.name},
          {"taskDefinitionKey", step.definition().elements[task.element].id},
          {"assignee", details.assignee.empty() ? Value{} : Value(details.assignee)},
          {"priority", details.priority},
          {"description", details.description},
          {"dueDate", details.due ? to_value(*details.due) : Value{}}};
}

/// False if there is no such setter.
bool change(Wait& task, std::string_view setter, const Value& value) {
  auto& details = std::get<TaskDetails>(task.details);
  const std::string text = value.is_null() ? std::string{} : to_text(value);
  if (setter == "setAssignee") {
    details.assignee = text;
  } else if (setter == "setName") {
    task.name = text;
  } else if (setter == "setDescription") {
    details.description = text;
  } else if (setter == "setDueDate") {
    details.due = text.empty() ? std::nullopt : std::optional{parse_time(text)};
  } else if (setter == "setPriority" && value.is_int64()) {
    details.priority = static_cast<std::int32_t>(value.get_int64());
  } else if (setter.starts_with("addCandidateUser")) {
    std::ranges::move(text_list(value), std::back_inserter(details.candidate_users));
  } else if (setter.starts_with("addCandidateGroup")) {
    std::ranges::move(text_list(value), std::back_inserter(details.candidate_groups));
  } else {
    return false;
  }
  return true;
}

std::optional<Value> member_of(const Variables& properties, std::string_view name) {
  const Value* value = properties.if_contains(name);
  return value != nullptr ? std::optional<Value>{std::in_place, *value} : std::nullopt;
}

}  // namespace

void remember_task(Step& step, const OpenWait& task) {
  step.state.set_note(*task.scope, task_note, properties_of(step, task));
}

std::optional<Value> call_on_task(Step& step, const Scope& scope, std::string_view member,
                                  std::span<const Value> arguments) {
  const auto task = std::ranges::find_if(scope.waits, [](const OpenWait& wait) {
    return std::holds_alternative<TaskDetails>(wait.details);
  });
  if (task == scope.waits.end()) {
    const Value* remembered = scope.notes.if_contains(task_note);
    return remembered != nullptr ? member_of(remembered->as_object(), member) : std::nullopt;
  }
  if (arguments.empty()) return member_of(properties_of(step, *task), member);
  Wait changed = *task;
  if (!change(changed, member, arguments[0])) return std::nullopt;
  step.state.replace_wait(*task, std::move(changed));
  return Value{};
}

std::string label_text(const Expression& label, Context& context) {
  try {
    return optional_text(label, context);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::limit_exceeded) throw;
    return std::string{label.source()};
  }
}

void UserTaskSpec::open(ScopeContext& context, std::uint32_t purpose) const {
  TaskDetails details{.assignee = optional_text(assignee, context),
                      .candidate_users = names_from(candidate_users, context),
                      .candidate_groups = names_from(candidate_groups, context),
                      .due = time_from(due, context),
                      .follow_up = time_from(follow_up, context),
                      .form_key = label_text(form_key, context),
                      .description = label_text(description, context)};
  if (priority && !priority.evaluate(context).is_null()) {
    details.priority = static_cast<std::int32_t>(whole_number(priority, context, "the priority"));
  }
  const std::string variable = optional_text(id_variable, context);
  Step& step = context.step;
  const OpenWait* task = step.open_wait(context.scope, {.kind = WaitKind::task,
                                                        .element = context.element,
                                                        .name = label_text(name, context),
                                                        .details = std::move(details),
                                                        .purpose = purpose});
  if (variable.empty()) return;
  const WaitId id{step.state.header.id, task->number};
  context.set_variable(context.scope, variable, Value(to_string(id)));
}

UserTaskSpec read_user_task(const xml::Element& element, const Reporter& reporter) {
  const auto attribute = [&](std::string_view name) {
    return reporter.juel(element, element.vendor_attribute(name));
  };
  const OptionalText form_key = element.vendor_attribute("formKey");
  UserTaskSpec task{
      .name = reporter.label(element.attribute("name")),
      .description = reporter.label(text_of(element.child("documentation"))),
      .form_key = reporter.label(form_key ? form_key : element.vendor_attribute("formRef")),
      .assignee = attribute("assignee"),
      .due = attribute("dueDate"),
      .follow_up = attribute("followUpDate"),
      .priority = attribute("priority"),
      .id_variable = attribute("taskIdVariableName")};
  add(task.candidate_users, attribute("candidateUsers"));
  add(task.candidate_groups, attribute("candidateGroups"));
  read_roles(task, element, reporter);
  read_zeebe(task, element, reporter);
  return task;
}

}  // namespace signalbox::model
