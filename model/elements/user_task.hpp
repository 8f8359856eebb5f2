#pragma once

#include "model/elements/reporter.hpp"
#include "model/elements/scope_context.hpp"

#include <cstdint>
#include <vector>

namespace signalbox::model {

/// A user task or human task.
struct UserTaskSpec {
  Expression name{};
  Expression description{};
  Expression form_key{};
  Expression assignee{};
  std::vector<Expression> candidate_users{};
  std::vector<Expression> candidate_groups{};
  Expression due{};
  Expression follow_up{};
  Expression priority{};
  Expression id_variable{};  ///< Names a variable that gets the task's id.

  /// Opens the task at the context's scope and element.
  void open(ScopeContext& context, std::uint32_t purpose = 0) const;
};

/// Reads the attributes of Camunda 7 and Flowable, Zeebe's extensions and BPMN's resource roles.
UserTaskSpec read_user_task(const xml::Element& element, const Reporter& reporter);

/// Keeps what `task` shows for the listeners that run after the wait has closed.
void remember_task(Step& step, const OpenWait& task);

/// What a listener reads or changes of the scope's task, such as `assignee` or `setAssignee`.
/// Empty if there is no such member, or no task.
std::optional<Value> call_on_task(Step& step, const Scope& scope, std::string_view member,
                                  std::span<const Value> arguments);

/// A label's value, or its source if it cannot be evaluated: it is not worth an incident.
std::string label_text(const Expression& label, Context& context);

}  // namespace signalbox::model
