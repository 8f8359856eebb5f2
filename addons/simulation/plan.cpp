#include "plan.hpp"

#include "bounds.hpp"
#include "chance.hpp"
#include "doubts.hpp"
#include "patterns.hpp"
#include "references.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace signalbox::simulation {
namespace {

bool can_wait(const Part& part) {
  return part.catches() || part.listens() || part.manual;
}

void check_compared(const Rule& rule, const Names& known, const Spot& at) {
  for_each_at(rule, at / "rules", [&](const std::vector<Comparison>& all, const Spot& list) {
    for_each_at(all, list, [&](const Comparison& one, const Spot& place) {
      check_among(known, one.attribute, "a case or global attribute", place / "attribute");
    });
  });
}

void check_pattern(const Value& pattern, const Names& known, const Spot& at) {
  fill_in_all(pattern, [&](std::string_view name) {
    check_among(known, std::string{name}, "the name of an attribute in ${...}", at);
    return Value{};
  });
}

class Planner {
 public:
  explicit Planner(Plan& plan) : plan_{plan}, given_{plan.given}, file_{plan.file} {}

  void run() {
    gather_models();
    plan_arrivals();
    plan_crews();
    plan_attributes();
    each(given_.work, "task_resource_distribution", &Planner::plan_work);
    each(given_.forks, "gateway_branching_probabilities", &Planner::plan_fork);
    each(given_.event_delays, "event_distribution", &Planner::plan_delay);
    each(given_.job_failures, "job_failures", &Planner::plan_failure);
    each(given_.timeline, "timeline", &Planner::check_change);
    plan_streams();
    note_doubts(plan_);
  }

 private:
  template <class Item>
  void each(const std::vector<Item>& items, std::string_view section,
            void (Planner::*plan)(const Item&, const Spot&)) {
    for_each_at(items, file_ / section, std::bind_front(plan, this));
  }

  void gather_models() {
    for (const Change& change : given_.timeline) {
      plan_.later_bundles.push_back(change.deploy.empty() ? Bundle{} : read_bundle(change.deploy));
    }
    plan_.notes = given_.notes;
    add_models(plan_.bundle);
    for (const Bundle& bundle : plan_.later_bundles) add_models(bundle);
  }

  void add_models(const Bundle& bundle) {
    plan_.notes.insert(plan_.notes.end(), bundle.notes.begin(), bundle.notes.end());
    for (const Outline& model : bundle.outlines) {
      plan_.models.push_back(&model);
      keys_.insert(model.key);
      for (const Part& part : model.parts) {
        if (part.type == "startEvent" && part.trigger == "timer" && !part.aside) {
          plan_.has_start_timers = true;
        }
      }
    }
  }

  void choose_main() {
    const std::vector<Outline>& models = plan_.bundle.outlines;
    plan_.main = &main_model(plan_.bundle);
    const auto has_work = [&](const Outline& model) {
      return std::ranges::any_of(given_.work,
                                 [&](const Work& one) { return model.find(one.task); });
    };
    // Of a collaboration, Prosimos's parameters describe one pool.
    const auto described = std::ranges::find_if(models, has_work);
    if (described != models.end() && !has_work(*plan_.main) && plan_.main->calls.empty()) {
      plan_.main = &*described;
    }
    if (given_.process.empty()) return;
    Names keys;
    for (const Outline& model : models) keys.insert(model.key);
    check_among(keys, given_.process, "the key of a process or case", file_ / "process");
    plan_.main = &*std::ranges::find(models, given_.process, &Outline::key);
  }

  void choose_start() {
    std::vector<const Part*> starts;
    for (const Part& part : plan_.main->parts) {
      if (part.type != "startEvent" || !part.parent.empty()) continue;
      if (part.trigger.empty()) return;
      starts.push_back(&part);
    }
    if (starts.size() > 1) plan_.start_before = {starts.front()->id};
  }

  void read_start_time() {
    const std::string& text = given_.start_time;
    try {
      plan_.start = parse_time(text);
      const std::size_t sign = text.find_first_of("+-", text.find(':'));
      if (sign != std::string::npos) plan_.offset = parse_time(text.substr(0, sign)) - plan_.start;
    } catch (const Error&) {
      (file_ / "start_time").refuse("an ISO 8601 time such as 2030-01-07T09:00:00Z", text);
    }
    if (plan_.start < TimePoint{}) (file_ / "start_time").refuse("a time from 1970 on", text);
  }

  void plan_arrivals() {
    choose_main();
    choose_start();
    read_start_time();
    if (given_.cases == 0) (file_ / "total_cases").refuse("1 or more", "0");
    if (given_.execution_limit == 0) (file_ / "gateway_execution_limit").refuse("1 or more", "0");
    check_duration(given_.arrivals, file_ / "arrival_time_distribution");
    if (!given_.arrival_calendar) return;
    check_hours(*given_.arrival_calendar, file_ / "arrival_time_calendar");
    plan_.arrival_hours = {*given_.arrival_calendar, plan_.offset};
  }

  void plan_crews() {
    Names calendars;
    for_each_at(given_.calendars, file_ / "resource_calendars",
                [&](const Calendar& calendar, const Spot& at) {
                  add_once(calendars, calendar.id, at / "id");
                  check_hours(calendar.periods, at / "time_periods");
                  weeks_[calendar.id] = {calendar.periods, plan_.offset};
                });
    for_each_at(given_.pools, file_ / "resource_profiles", [&](const Pool& pool, const Spot& list) {
      for_each_at(pool.resources, list / "resource_list", [&](const Staff& staff, const Spot& at) {
        if (!staff.calendar.empty()) {
          check_among(calendars, staff.calendar, "the id of a calendar", at / "calendar");
        }
        add_crew(pool, staff, at);
      });
    });
  }

  /// Prosimos's files list a resource in each pool that shares it, and the last entry counts.
  void add_crew(const Pool& pool, const Staff& staff, const Spot& at) {
    constexpr std::uint32_t most_alike = 1'000'000;
    if (staff.amount > most_alike) (at / "amount").refuse("at most 1000000", "more");
    if (staff.cost_per_hour < 0 || !std::isfinite(staff.cost_per_hour)) {
      (at / "cost_per_hour").refuse("a cost of 0 or more", fmt::format("{}", staff.cost_per_hour));
    }
    resources_.insert(staff.id);
    const auto [known, fresh] = crew_of_.try_emplace(staff.id, plan_.crews.size());
    if (fresh) plan_.crews.emplace_back();
    plan_.crews[known->second] = {&staff, staff.name.empty() ? staff.id : staff.name,
                                  pool.name.empty() ? pool.id : pool.name, weeks_[staff.calendar]};
  }

  void add_columns(const std::vector<Attribute>& attributes, const Spot& at) {
    check_attributes(attributes, at);
    for (const Attribute& one : attributes) {
      if (attributes_.insert(one.name).second) plan_.columns.push_back(one.name);
    }
  }

  void plan_attributes() {
    add_columns(given_.global_attributes, file_ / "global_attributes");
    add_columns(given_.case_attributes, file_ / "case_attributes");
    check_arrival_attributes();
    for_each_at(given_.event_attributes, file_ / "event_attributes",
                [&](const EventAttributes& event, const Spot& at) {
                  add_columns(event.attributes, at / "attributes");
                  const Fits sets = [](const Part& part) {
                    return part.is_work() || (can_wait(part) && part.trigger != "conditional");
                  };
                  Role& setter =
                      role_for(plan_, event.event, sets, "a task or an event", at / "event_id");
                  for (const Attribute& one : event.attributes) setter.sets.push_back(&one);
                });
    for_each_at(given_.branch_rules, file_ / "branch_rules",
                [&](const BranchRule& one, const Spot& at) {
                  add_once(rules_, one.id, at / "id");
                  check_rule(one.rule, at);
                  plan_.branch_rules[one.id] = &one.rule;
                });
  }

  /// A case gets its key and its priority as it arrives, before any event has set an attribute.
  void check_arrival_attributes() const {
    Names known = attributes_;
    for_each_at(given_.priority_rules, file_ / "prioritisation_rules",
                [&](const PriorityRule& one, const Spot& at) {
                  check_rule(one.rule, at);
                  check_compared(one.rule, known, at);
                });
    known.insert("case");
    check_pattern(Value(given_.business_key), known, file_ / "business_key");
  }

  void plan_work(const Work& work, const Spot& at) {
    Role& task = role_for(
        plan_, work.task, [](const Part& part) { return part.is_work(); }, "a task",
        at / "task_id");
    if (task.work != nullptr) (at / "task_id").refuse("one entry for a task", "a second");
    task.work = &work;
    bool staffed = false;
    for_each_at(work.performers, at / "resources", [&](const Performer& one, const Spot& place) {
      check_duration(one.duration, place);
      if (one.resource.empty()) {
        staffed = true;
        return task.crews.push_back(nobody);
      }
      check_among(resources_, one.resource, "the id of a resource", place / "resource_id");
      Crew& crew = plan_.crews[task.crews.emplace_back(crew_of_.at(one.resource))];
      crew.roles.push_back(task.index);
      staffed = staffed || crew.staff->amount > 0;
    });
    if (!staffed) (at / "resources").refuse("someone who can do the task", "no one");
  }

  void plan_fork(const Fork& fork, const Spot& at) {
    const Fits splits = [](const Part& part) {
      return part.type.ends_with("Gateway") || (part.out.size() > 1 && part.id == part.element);
    };
    Role& gateway = role_for(plan_, fork.gateway, splits, "a gateway", at / "gateway_id");
    const Spot list = at / "probabilities";
    const Part& part = forking_part(plan_, fork, list);
    if (part.type == "parallelGateway" || part.type == "eventBasedGateway") {
      plan_.notes.push_back(
          at.say(fmt::format("has no effect on the {} '{}'", part.type, part.id)));
      return;
    }
    Names flows;
    double sum = 0;
    bool open = false;
    for_each_at(fork.paths, list, [&](const Path& path, const Spot& place) {
      add_once(flows, path.flow, place / "path_id");
      check_probability(path.probability.value_or(0), place / "value");
      if (!path.rule.empty())
        check_among(rules_, path.rule, "a branch rule", place / "condition_id");
      sum += path.probability.value_or(0);
      open = open || !path.probability;
    });
    // Each flow of an inclusive fork is a draw of its own.
    const bool exclusive = part.type == "exclusiveGateway";
    if (open ? exclusive && sum > 1 : exclusive || sum == 0) check_sum(sum, list);
    // Two entries are for two versions, and so differ in their flows.
    if (!forks_.emplace(fork.gateway, std::move(flows)).second) {
      (at / "gateway_id").refuse("one entry for a gateway", "a second with the same flows");
    }
    gateway.forks.push_back(&fork);
  }

  void plan_delay(const EventDelay& delay, const Spot& at) {
    const Fits waits = [](const Part& part) {
      return can_wait(part) && (part.trigger.empty() || part.trigger == "timer" ||
                                part.trigger == "message" || part.trigger == "signal");
    };
    check_duration(delay.delay, at);
    check_probability(delay.probability, at / "probability");
    Role& event = role_for(plan_, delay.event, waits, "something that waits", at / "event_id");
    if (event.delay != nullptr) (at / "event_id").refuse("one entry for an event", "a second");
    event.delay = &delay;
  }

  void plan_failure(const JobFailure& failure, const Spot& at) {
    const Fits is_job = [](const Part& part) {
      return part.type == "serviceTask" || part.type == "sendTask" || part.type == "scriptTask" ||
             part.type == "businessRuleTask" || part.type == "decisionTask" ||
             (part.type == "task" && part.id != part.element) || part.type == "endEvent" ||
             part.type == "intermediateThrowEvent";
    };
    check_probability(failure.probability, at / "probability");
    check_time(failure.from, at / "from");
    if (failure.until <= failure.from && failure.until) {
      (at / "until").refuse("a time after from", "one that is not");
    }
    constexpr std::uint32_t most_tries = 10'000;
    if (const std::uint32_t tries = failure.tries.value_or(1); tries < 1 || tries > most_tries) {
      (at / "tries").refuse("1 to 10000", std::to_string(tries));
    }
    if (failure.back_off) check_time(*failure.back_off, at / "back_off");
    if (failure.repair) check_duration(*failure.repair, at / "repair");
    role_for(plan_, failure.task, is_job, "something with a job", at / "task_id")
        .failures.push_back(&failure);
  }

  void check_change(const Change& change, const Spot& at) {
    check_time(change.at, at / "at");
    if (change.deploy.empty() && change.route.empty() && !change.subscribe &&
        !change.migrate_subscriptions && !change.migrate_instances) {
      at.refuse("something to do at that time", "nothing");
    }
    const auto check_key = [&](const auto& action, std::string_view name) {
      if (action)
        check_among(keys_, action->key, "the key of a process or case", at / name / "key");
    };
    check_key(change.subscribe, "subscribe");
    check_key(change.migrate_subscriptions, "migrate_subscriptions");
    check_key(change.migrate_instances, "migrate_instances");
    double sum = 0;
    for (const auto& [tag, share] : change.route) {
      check_probability(share, at / "route" / tag);
      sum += share;
    }
    if (!change.route.empty()) check_sum(sum, at / "route");
  }

  /// A stream that recurs has no case, and neither have those that follow it.
  void check_texts(const Stream& stream, const Spot& at) {
    Names known{"part"};
    if (stream.every || caseless_.contains(stream.follows)) {
      caseless_.insert(stream.id.empty() ? stream.name : stream.id);
      for (const Attribute& one : given_.global_attributes) known.insert(one.name);
    } else {
      known.insert({"case", "businessKey", "versionTag"});
      known.insert(attributes_.begin(), attributes_.end());
    }
    for (const Attribute& one : stream.attributes) known.insert(one.name);
    const Variables patterns{
        {to_string(stream.kind), stream.name},       {"business_key", stream.business_key},
        {"correlation_key", stream.correlation_key}, {"version_tag", stream.version_tag},
        {"variables_equal", stream.variables_equal}, {"variables", stream.variables}};
    for (const auto& one : patterns) check_pattern(one.value(), known, at / one.key());
  }

  void plan_streams() {
    Names earlier;
    plan_.followers.resize(given_.streams.size());
    for_each_at(given_.streams, file_ / "streams", [&](const Stream& stream, const Spot& at) {
      check_stream(stream, at);
      check_texts(stream, at);
      if (!stream.follows.empty()) {
        check_among(earlier, stream.follows, "the id of an earlier stream", at / "follows");
      }
      place_stream(stream, plan_.stream_ids.size(), at);
      add_once(earlier, plan_.stream_ids.emplace_back(stream.id.empty() ? stream.name : stream.id),
               at / "id");
    });
  }

  void place_stream(const Stream& stream, std::size_t index, const Spot& at) {
    if (!stream.reached.empty()) {
      const Fits waits = [](const Part& part) {
        return part.is_task() || can_wait(part) || part.type == "callActivity";
      };
      role_for(plan_, stream.reached, waits, "a task or an event that waits", at / "reached")
          .sends_when_reached.push_back(index);
    } else if (!stream.left.empty()) {
      role_for(
          plan_, stream.left, [](const Part&) { return true; }, "an element", at / "left")
          .sends_when_left.push_back(index);
    } else if (!stream.follows.empty()) {
      const auto leader = std::ranges::find(plan_.stream_ids, stream.follows);
      plan_.followers[static_cast<std::size_t>(leader - plan_.stream_ids.begin())].push_back(index);
    } else if (stream.starts_case) {
      plan_.starts_by_stream = true;
      plan_.sends_on_arrival.insert(plan_.sends_on_arrival.begin(), index);
    } else if (!stream.every) {
      plan_.sends_on_arrival.push_back(index);
    }
    if (stream.early.probability > 0) {
      plan_.foresight = std::max(plan_.foresight, greatest(stream.early.by));
    }
  }

  Plan& plan_;
  const Parameters& given_;
  const Spot& file_;
  std::map<std::string, Week> weeks_;
  std::map<std::string, std::size_t> crew_of_;
  Names keys_;
  Names resources_;
  Names attributes_;
  Names rules_;
  Names caseless_;
  std::set<std::pair<std::string, Names>> forks_;
};

}  // namespace

Plan::Plan(const std::vector<Resource>& files, const Parameters& parameters)
    : given{parameters}, bundle{read_bundle(files)} {
  Planner{*this}.run();
}

}  // namespace signalbox::simulation
