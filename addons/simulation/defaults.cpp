// A first parameter file for models that have none.

#include "json_text.hpp"
#include "outline.hpp"

#include <signalbox/simulation/parameters.hpp>

#include <cmath>
#include <set>

namespace signalbox::simulation {
namespace {

using boost::json::array;

constexpr int seconds_between_arrivals = 600;
constexpr int seconds_of_work = 600;
constexpr int seconds_of_automatic_work = 5;
constexpr int seconds_until_event = 3600;

/// `start` with an exponential distribution added.
Variables around(int mean, Variables start = {}) {
  array values;
  for (const int value : {mean, 0, mean * 20}) values.emplace_back(Variables{{"value", value}});
  start["distribution_name"] = "expon";
  start["distribution_params"] = std::move(values);
  return start;
}

array just(Variables item) {
  array list;
  list.emplace_back(std::move(item));
  return list;
}

array office_hours() {
  return just(
      {{"from", "MONDAY"}, {"to", "FRIDAY"}, {"beginTime", "09:00:00"}, {"endTime", "17:00:00"}});
}

class Defaults {
 public:
  void add(const Outline& model) {
    for (const Part& part : model.parts) {
      if (!seen_.insert(part.element).second) continue;
      if (part.is_work()) add_work(part);
      if (model.forks(part)) add_fork(model, part);
      if (part.catches() && part.trigger != "timer" && part.trigger != "conditional") {
        events_.emplace_back(around(seconds_until_event, {{"event_id", part.element}}));
      } else if (part.manual || (part.type.ends_with("ventListener") && part.trigger.empty())) {
        const double probability = part.repeats || !part.manual ? 0.5 : 1;
        events_.emplace_back(around(seconds_until_event,
                                    {{"event_id", part.element}, {"probability", probability}}));
      }
    }
    for (const auto& [name, example] : model.needs) add_variable(name, example);
  }

  [[nodiscard]] Variables file(const Outline& main) const {
    // About half of their time is taken if each case has each task once.
    const int amount = std::max(2, 2 * manual_tasks_ * seconds_of_work / seconds_between_arrivals);
    const Variables staff{{"id", "staff"},
                          {"name", "Staff"},
                          {"amount", amount},
                          {"cost_per_hour", 30},
                          {"calendar", "office"}};
    return {
        {"process", main.key},
        {"arrival_time_distribution", around(seconds_between_arrivals)},
        {"arrival_time_calendar", office_hours()},
        {"resource_calendars",
         just({{"id", "office"}, {"name", "Office"}, {"time_periods", office_hours()}})},
        {"resource_profiles",
         just({{"id", "team"}, {"name", "Team"}, {"resource_list", just(staff)}})},
        {"task_resource_distribution", work_},
        {"gateway_branching_probabilities", forks_},
        {"event_distribution", events_},
        {"case_attributes", variables_},
        {"streams", array{}},
        {"job_failures", array{}},
        {"timeline", array{}},
    };
  }

 private:
  void add_work(const Part& task) {
    const bool manual = task.type == "task" || task.type == "userTask" ||
                        task.type == "manualTask" || task.type == "humanTask";
    manual_tasks_ += manual ? 1 : 0;
    Variables performer = manual ? around(seconds_of_work, {{"resource_id", "staff"}})
                                 : around(seconds_of_automatic_work);
    work_.emplace_back(
        Variables{{"task_id", task.element}, {"resources", just(std::move(performer))}});
  }

  void add_fork(const Outline& model, const Part& fork) {
    const auto count = static_cast<std::int64_t>(fork.out.size());
    constexpr std::int64_t whole = 10'000;
    array paths;
    for (const std::size_t link : fork.out) {
      const std::int64_t share = (whole / count) + (paths.empty() ? whole % count : 0);
      paths.emplace_back(Variables{{"path_id", model.links[link].id},
                                   {"value", static_cast<double>(share) / whole}});
    }
    forks_.emplace_back(Variables{{"gateway_id", fork.id}, {"probabilities", std::move(paths)}});
  }

  void add_variable(std::string_view name, const Value& example) {
    if (!named_.emplace(name).second) return;
    Variables variable{{"name", name}, {"type", example.is_null() ? "sequence" : "discrete"}};
    if (!example.is_null()) variable["values"] = just({{"key", example}, {"value", 1}});
    variables_.emplace_back(std::move(variable));
  }

  std::set<std::string> seen_;
  std::set<std::string> named_;
  int manual_tasks_ = 0;
  array work_;
  array forks_;
  array events_;
  array variables_;
};

}  // namespace

std::string default_parameters(const std::vector<Resource>& models) {
  const Bundle bundle = read_bundle(models);
  Defaults defaults;
  for (const Outline& model : bundle.outlines) defaults.add(model);
  return pretty_json(defaults.file(main_model(bundle)));
}

}  // namespace signalbox::simulation
