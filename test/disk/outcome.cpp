#include "outcome.hpp"

#include <signalbox/commands.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>

namespace signalbox::test {
namespace {

Value when(std::optional<TimePoint> time) {
  return time ? to_value(*time) : Value{};
}

/// Long text is told by its length and its ends.
Variables abridged(Variables variables) {
  for (auto& [name, value] : variables) {
    if (!value.is_string() || value.get_string().size() < 200) continue;
    const std::string_view text = value.get_string();
    value = fmt::format("{} bytes: {}...{}", text.size(), text.substr(0, 8),
                        text.substr(text.size() - 8));
  }
  return variables;
}

class Census {
 public:
  Census(const Executor& engine, Detail detail) : engine_{engine}, detail_{detail} {}

  Lines take() && {
    add_definitions();
    add_instances();
    add_waits();
    add_work();
    add_messages();
    std::ranges::sort(lines_);
    return std::move(lines_);
  }

 private:
  template <class Query>
  auto all(Query query) const {
    return engine_.execute(std::move(query)).items;
  }

  void add(std::string_view what, const boost::json::array& lasting,
           const boost::json::array& exact = {}) {
    std::string line = fmt::format("{} {}", what, to_json(lasting));
    if (detail_ == Detail::exact && !exact.empty()) line += ' ' + to_json(exact);
    lines_.push_back(std::move(line));
  }

  void add_definitions() {
    for (const Definition& it : all(FindDefinitions{})) {
      versions_[it.id] = fmt::format("{} v{}", it.key, it.version);
      if (it.suspended) continue;
      add("definition", {versions_[it.id], to_string(it.kind), it.version_tag, it.signal_id},
          {it.id.value, it.deployment.value, it.file});
    }
    for (const StartSubscription& it : all(FindStartSubscriptions{})) {
      add("subscription", {versions_[it.definition], it.event, it.correlation, it.follows_latest});
    }
    for (const Run& it : all(FindRuns{})) {
      add("run", {it.signal_id, versions_[it.definition], static_cast<int>(it.state), it.records,
                  it.queued});
    }
  }

  void add_instances() {
    for (const Instance& it : all(FindInstances{.among = FindInstances::Among::all})) {
      add("instance",
          {versions_[it.definition], it.business_key, to_string(it.state),
           abridged(engine_.execute(GetVariables{it.id}))},
          {it.id.value, it.caller.value, when(it.started), when(it.ended)});
      if (detail_ != Detail::exact) continue;
      boost::json::array stays;
      for (const Activity& stay : all(FindActivities{it.id})) {
        stays.emplace_back(stay.element + (stay.left ? "" : "..."));
      }
      add("activities", {it.id.value, stays});
    }
    for (const PlanItem& it : all(FindPlanItems{})) add("item", {it.element, to_string(it.state)});
  }

  void add_waits() {
    for (const auto kind : {std::optional<WaitKind>{}, {WaitKind::child}, {WaitKind::sending}}) {
      for (const Wait& it : all(FindWaits{.wait = {kind}})) {
        add("wait",
            {versions_[it.definition], it.business_key, to_string(it.kind), it.element, it.name,
             it.correlation_key, it.correlation, when(it.due)},
            {to_string(it.id), to_string(it.execution), it.callee.value, when(it.opened)});
      }
    }
  }

  void add_work() {
    for (const Task& it : all(FindTasks{})) {
      add("task", {it.business_key, it.element, it.assignee, to_value(it.candidate_users),
                   to_value(it.candidate_groups), when(it.follow_up), it.priority, it.form_key,
                   it.description});
    }
    for (const OpenJob& it : all(FindJobs{})) {
      add("job", {it.business_key, it.element, it.priority, it.failures, it.retries.value_or(0),
                  it.last_failure, it.headers, it.worker, when(it.locked_until)});
    }
    for (const Incident& it : all(FindIncidents{})) {
      add("incident", {it.business_key, it.element}, {it.message, to_string(it.id)});
    }
  }

  void add_messages() {
    for (const bool buffered : {true, false}) {
      for (const Undelivered& it : all(FindUndelivered{buffered})) {
        add(buffered ? "buffered" : "unmatched",
            {to_string(it.kind), it.name, it.business_key, it.correlation_key, it.filters,
             it.variables, when(it.expires)},
            {when(it.received), it.reason});
      }
    }
    for (const OutboundEvent& it : all(FindOutboundEvents{"audit"})) {
      add("outbound", {it.key, it.payload, it.body, it.headers});
    }
    for (const Source& it : all(FindSources{})) {
      boost::json::array above;
      for (const auto [first, last] : it.above) above.push_back({first, last});
      add("source", {it.name, it.watermark, above});
    }
  }

  const Executor& engine_;
  Detail detail_;
  std::map<DefinitionId, std::string> versions_;
  Lines lines_;
};

}  // namespace

Lines outcome(const Executor& engine, Detail detail) {
  return Census{engine, detail}.take();
}

std::string difference(Lines expected, Lines found) {
  if (expected == found) return {};
  std::ranges::sort(expected);
  std::ranges::sort(found);
  std::string text;
  const auto add = [&text](std::string_view label, const Lines& these, const Lines& not_these) {
    Lines only;
    std::ranges::set_difference(these, not_these, std::back_inserter(only));
    only.resize(std::min<std::size_t>(only.size(), 5));
    for (const std::string& line : only) text += fmt::format("\n  {}: {}", label, line);
  };
  add("missing", expected, found);
  add("unexpected", found, expected);
  return text;
}

}  // namespace signalbox::test
