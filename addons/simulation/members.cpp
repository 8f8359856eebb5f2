#include "members.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

namespace signalbox::simulation {
namespace {

constexpr std::string_view sections =
    "arrival_time_distribution arrival_time_calendar resource_calendars resource_profiles "
    "task_resource_distribution gateway_branching_probabilities event_distribution "
    "case_attributes event_attributes global_attributes branch_rules prioritisation_rules "
    "gateway_execution_limit model_type granule_size process_model start_time total_cases "
    "process business_key resource_allocation streams job_failures timeline description";

constexpr std::string_view distribution = "distribution_name distribution_params histogram_data";

/// The members of an object that stands, alone or in a list, under one of `holders`.
struct Form {
  std::string_view holders;
  std::string_view members;
};

constexpr auto forms = std::to_array<Form>({
    {"arrival_time_distribution every delay by repair", distribution},
    {"distribution_params", "value"},
    {"histogram_data", "cdf bin_midpoints"},
    {"arrival_time_calendar time_periods", "from to beginTime endTime"},
    {"resource_calendars", "id name time_periods"},
    {"resource_profiles", "id name resource_list"},
    {"resource_list", "id name amount cost_per_hour calendar assignedTasks assigned_tasks"},
    {"task_resource_distribution", "task_id resources"},
    {"resources", "resource_id distribution_name distribution_params histogram_data"},
    {"gateway_branching_probabilities", "gateway_id probabilities"},
    {"probabilities", "path_id value condition_id"},
    {"event_distribution",
     "event_id distribution_name distribution_params histogram_data probability"},
    {"event_attributes", "event_id attributes"},
    {"case_attributes global_attributes attributes", "name type values"},
    {"values", "key value"},
    {"branch_rules", "id rules"},
    {"prioritisation_rules", "priority_level rules"},
    {"rules", "attribute comparison value"},
    {"streams",
     "id message signal event reached left follows every starts_case probability delay parts "
     "business_key correlation_key variables_equal version_tag variables attributes time_to_live "
     "deduplicate all lost late early twice out_of_order"},
    {"late early twice", "probability by"},
    {"job_failures", "task_id probability error_code tries back_off repair from until"},
    {"timeline", "at deploy subscribe migrate_subscriptions migrate_instances route"},
    {"subscribe", "key correlation follow_latest"},
    {"migrate_subscriptions", "key from_version to_version correlation"},
    {"migrate_instances", "key from_version to_version"},
});

/// Empty where the names are the user's own, as in variables and transitions.
std::string_view members_under(std::string_view holder, const Field& field) {
  if (holder == "values" && field.raw().is_object()) {
    return field["distribution_name"] ? distribution : "";
  }
  const auto* form =
      std::ranges::find_if(forms, [&](const Form& one) { return is_among(holder, one.holders); });
  return form != forms.end() ? form->members : "";
}

class MemberCheck {
 public:
  std::vector<std::string> notes;

  void visit_members(const Field& object, bool strict) {
    for (const auto& member : object.object()) {
      if (member.value().is_primitive()) continue;
      const Field field = object[member.key()];
      const std::string_view known = members_under(member.key(), field);
      if (known.empty()) continue;
      visit(field, known, strict || is_among(member.key(), "streams job_failures timeline"));
    }
  }

 private:
  void visit(const Field& field, std::string_view known, bool strict) {
    if (field.raw().is_array()) {
      for (const Field& item : field.items()) visit(item, known, strict);
    }
    if (!field.raw().is_object()) return;
    for (const std::string& name : field.strangers(known)) {
      const Spot at = field.spot / name;
      if (strict) at.refuse(fmt::format("one of [{}]", known), fmt::format("'{}'", name));
      if (noted_.emplace(known, name).second) notes.push_back(at.say("has no effect"));
    }
    visit_members(field, strict);
  }

  std::set<std::pair<std::string_view, std::string>> noted_;
};

void refuse_what_is_not_simulated(const Field& root) {
  for (const std::string& name : root.strangers(sections)) {
    const Field section = root[name];
    if (name != "batch_processing" && name != "multitask") {
      section.spot.refuse(fmt::format("one of the sections [{}]", sections), "'" + name + "'");
    }
    if (section.is_empty()) continue;
    section.spot.refuse("no such section, since Signalbox does not simulate it", name);
  }
  const Field type = root["model_type"];
  if (type && type.text() != "CRISP") {
    type.refuse("CRISP, since Signalbox does not simulate fuzzy calendars");
  }
}

}  // namespace

std::vector<std::string> check_members(const Field& root) {
  refuse_what_is_not_simulated(root);
  MemberCheck check;
  check.visit_members(root, false);
  return std::move(check.notes);
}

}  // namespace signalbox::simulation
