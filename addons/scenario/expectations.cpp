#include "stage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace signalbox::scenario {
namespace {

void expect_list(std::string_view what, std::vector<std::string> expected,
                 std::vector<std::string> found) {
  std::ranges::sort(expected);
  std::ranges::sort(found);
  if (expected == found) return;
  throw Failure{fmt::format("{} [{}]", what, joined(expected)), fmt::format("[{}]", joined(found))};
}

void expect_waiting(Stage& stage, const Arguments& expected) {
  expect_list("waiting", expected.texts("waiting"), stage.waiting(stage.filter(expected)));
}

void expect_running(Stage& stage, const Arguments& expected) {
  const std::size_t wanted = expected.count("running");
  const std::size_t found =
      stage.engine()
          .execute(FindInstances{.in = stage.filter(expected), .paging = {.count_only = true}})
          .count;
  if (found != wanted) throw Failure{fmt::format("{} running", wanted), std::to_string(found)};
}

void expect_state(Stage& stage, const Arguments& expected) {
  auto query = stage.engine().create_instance_query().include_ended();
  const auto instance = query.instance_id(stage.instance(expected)).single_result();
  const std::string_view found = instance ? to_string(instance->state) : "no such instance";
  if (found == expected.text("state")) return;
  throw Failure{fmt::format("\"{}\" to be {}", expected.text("instance"), expected.text("state")),
                found};
}

void expect_variables(Stage& stage, const Arguments& expected) {
  const Variables variables = stage.engine().variables(stage.instance(expected));
  for (const auto& wanted : expected.object("variables")) {
    const Value* found = variables.if_contains(wanted.key());
    if (found != nullptr && same_value(*found, wanted.value())) continue;
    throw Failure{fmt::format("variable {} = {}", wanted.key_c_str(), to_json(wanted.value())),
                  found != nullptr ? to_json(*found) : "no such variable"};
  }
}

void expect_absent(Stage& stage, const Arguments& expected) {
  const Variables variables = stage.engine().variables(stage.instance(expected));
  for (const std::string& name : expected.texts("absent")) {
    if (const Value* found = variables.if_contains(name)) {
      throw Failure{"no variable " + name, to_json(*found)};
    }
  }
}

void expect_incidents(Stage& stage, const Arguments& expected) {
  for (const auto& wanted : expected.object("incidents")) {
    const std::string words = to_text(wanted.value());
    const FindIncidents query{stage.filter(expected), {.element = wanted.key()}};
    const auto says_them = [&](const Incident& incident) {
      return incident.message.find(words) != std::string::npos;
    };
    if (std::ranges::any_of(stage.engine().execute(query).items, says_them)) continue;
    throw Failure{fmt::format("an incident at '{}' that says \"{}\"", wanted.key_c_str(), words),
                  "none"};
  }
}

void expect_plan_items(Stage& stage, const Arguments& expected) {
  std::vector<std::string> found;
  for (const PlanItem& item : stage.engine().execute(FindPlanItems{stage.filter(expected)}).items) {
    found.push_back(fmt::format("{}:{}", to_string(item.state), item.element));
  }
  expect_list("plan items", expected.texts("planItems"), std::move(found));
}

Variables fields_of(const Task& task) {
  const auto time = [](const auto& when) { return when ? to_value(*when) : Value{}; };
  return {{"name", task.name},
          {"assignee", task.assignee},
          {"candidateUsers", to_value(task.candidate_users)},
          {"candidateGroups", to_value(task.candidate_groups)},
          {"due", time(task.due)},
          {"followUp", time(task.follow_up)},
          {"priority", task.priority},
          {"formKey", task.form_key}};
}

void expect_tasks(Stage& stage, const Arguments& expected) {
  for (const auto& wanted : expected.object("tasks")) {
    if (!wanted.value().is_object()) expected.refuse("tasks", "an object for each element");
    const FindTasks query{stage.filter(expected), {.element = wanted.key()}};
    std::vector<std::string> found;
    const auto matches = [&](const Task& task) {
      const Variables fields = fields_of(task);
      found.push_back(to_json(fields));
      return std::ranges::all_of(wanted.value().get_object(), [&](const auto& field) {
        return fields.contains(field.key()) && same_value(fields.at(field.key()), field.value());
      });
    };
    if (std::ranges::any_of(stage.engine().execute(query).items, matches)) continue;
    throw Failure{fmt::format("a task '{}' with {}", wanted.key_c_str(), to_json(wanted.value())),
                  found.empty() ? "none" : joined(found)};
  }
}

struct Expectation {
  std::string_view key;
  void (*check)(Stage&, const Arguments&);
};

constexpr auto expectations = std::to_array<Expectation>({
    {"waiting", expect_waiting},
    {"running", expect_running},
    {"state", expect_state},
    {"variables", expect_variables},
    {"absent", expect_absent},
    {"incidents", expect_incidents},
    {"planItems", expect_plan_items},
    {"tasks", expect_tasks},
});

}  // namespace

void expect(Stage& stage, const Arguments& expected) {
  bool checked = false;
  for (const auto& [key, check] : expectations) {
    if (!expected.has(key)) continue;
    check(stage, expected);
    checked = true;
  }
  if (!checked) throw Failure{"something to check in expect, such as \"waiting\"", "nothing"};
}

}  // namespace signalbox::scenario
