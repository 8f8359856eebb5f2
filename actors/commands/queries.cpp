#include "actors/commands/collector.hpp"
#include "actors/commands/perform.hpp"
#include "actors/commands/survey.hpp"
#include "actors/routing/context.hpp"

#include <algorithm>

// Queries for what is inside instances that have not ended.

namespace signalbox::actors {
namespace {

bool is_for_the_engine(WaitKind kind) {
  return kind == WaitKind::child || kind == WaitKind::sending;
}

bool passes(const WaitFilter& filter, const Subject& subject, const model::OpenWait& wait) {
  return (filter.kind ? wait.kind == *filter.kind : !is_for_the_engine(wait.kind)) &&
         (filter.name.empty() || wait.name == filter.name) &&
         (filter.element.empty() || subject.element(wait.element) == filter.element) &&
         (!filter.number || wait.number == filter.number);
}

bool passes(const FindTasks& query, const model::TaskDetails& task) {
  const auto offered_to = [&](const std::string& one, const std::vector<std::string>& candidates) {
    return one.empty() || (task.assignee.empty() && std::ranges::count(candidates, one) > 0);
  };
  return (!query.assignee || task.assignee == *query.assignee) &&
         offered_to(query.candidate_user, task.candidate_users) &&
         offered_to(query.candidate_group, task.candidate_groups) &&
         (!query.due_before || (task.due && task.due < query.due_before)) &&
         (!query.due_after || task.due > query.due_after) &&
         (!query.min_priority || task.priority >= *query.min_priority);
}

/// The searches that find the waits of a filter, if the sets have them under one address.
std::vector<Search> leads_for(const InstanceFilter& in, const WaitFilter& filter,
                              Terms terms = {}) {
  if (in.instance || !in.business_key.empty() || !filter.kind) return {};
  const WaitKind kind = *filter.kind;
  const bool by_name = is_addressed_by_name(kind);
  if (kind == WaitKind::timer || is_for_the_engine(kind) || (by_name && filter.name.empty()))
    return {};
  if (!by_name && !filter.element.empty()) terms.push_back(term(Facet::element, filter.element));
  if (kind == WaitKind::message) {
    for (const auto& [name, value] : in.variables_equal) {
      if (is_comparable(value)) terms.push_back(term(Facet::variable, name, value));
    }
  }
  std::vector<Search> leads{{.address = address(kind, filter.name), .terms = std::move(terms)}};
  if (kind == WaitKind::signal) leads.push_back({.address = address(kind, filter.name, true)});
  return leads;
}

/// The page that `collect(Sighting, Collector)` fills.
template <class Item, class Query, class Collect>
Routine<Page<Item>> gather(Context& context, Errand& errand, const Query& query, Leads leads,
                           Collect collect) {
  Collector<Item> collector{query.paging};
  const Look look = [&](const Sighting& subject) {
    collect(subject, collector);
    return !collector.full();
  };
  co_await survey(context, errand, query.in, leads, look);
  co_return std::move(collector.page);
}

// Whether the query has no filter of its own but those that become terms. These name every field,
// so that a new filter does not compile until it is considered here.

template <class Query>
bool has_only_terms(const Query& query) {
  [[maybe_unused]] const auto& [in, wait, paging] = query;
  return true;
}

bool has_only_terms(const FindTasks& query) {
  const auto& [in, wait, assignee, user, group, due_before, due_after, priority, paging] = query;
  return assignee != "" && user.empty() && group.empty() && !due_before && !due_after && !priority;
}

bool has_only_terms(const FindJobs& query) {
  const auto& [in, wait, locked, worker, paging] = query;
  return !locked && worker.empty() && wait.kind == WaitKind::job;
}

bool has_only_terms(const WaitFilter& filter) {
  const auto& [kind, name, element, number] = filter;
  return kind && !number && (is_addressed_by_name(*kind) ? element : name).empty();
}

/// Whether the length of each lead's list is all that the query asks for.
template <class Query>
bool is_counted_by(const Context& context, const Query& query, const std::vector<Search>& leads) {
  return counts_all(query.paging) && !leads.empty() && leads.front().terms.size() <= 1 &&
         has_only_terms(query) && has_only_terms(query.wait) && is_by_definition_alone(query.in) &&
         !names_a_definition(query.in) && context.directory.suspended(1).empty();
}

template <class Item>
Routine<Page<Item>> count(Errand& errand, std::vector<Search> leads) {
  Page<Item> page;
  for (Search& search : leads) {
    search.mode = Search::Mode::count;
    co_await errand.search(search);
    page.count += search.count;
  }
  co_return page;
}

/// The page of the waits that pass the query's filter and `wanted`.
template <class Query, class View, class Wanted>
Routine<typename Query::Result> gather_waits(Context& context, Errand& errand, const Query& query,
                                             Terms terms, View view, Wanted wanted) {
  using Item = std::invoke_result_t<View, const Sighting&, const model::OpenWait&>;
  const auto collect = [&query, view, wanted](const Sighting& subject, Collector<Item>& collector) {
    const auto consider = [&](const model::OpenWait& wait) {
      return !passes(query.wait, subject, wait) || !wanted(subject, wait) ||
             collector.add([&] { return view(subject, wait); });
    };
    if (!query.wait.number) {
      collector.expect(subject.state.waits().size());
      std::ranges::find_if_not(subject.state.waits(), consider);
    } else if (const model::OpenWait* wait = subject.state.find(query.wait.number)) {
      consider(*wait);
    }
  };
  auto leads = leads_for(query.in, query.wait, std::move(terms));
  if (is_counted_by(context, query, leads)) return count<Item>(errand, std::move(leads));
  return gather<Item>(context, errand, query, {std::move(leads), query.wait.element}, collect);
}

std::optional<Jobs::Lock> lock_on(const Jobs& jobs, const Sighting& subject, WaitNumber job) {
  const InstanceId instance = subject.state.header.id;
  if (subject.reader != nullptr) {
    return persistence::find<Jobs::Lock>(*subject.reader, {instance.value, job.value});
  }
  const auto found = jobs.locks().find({instance, job});
  return found == jobs.locks().end() ? std::nullopt : std::optional{found->second};
}

bool any(const Subject& /*subject*/, const model::OpenWait& /*wait*/) {
  return true;
}

}  // namespace

Routine<Page<Execution>> perform(Context& context, Errand& errand, FindExecutions& query) {
  const auto collect = [&query](const Subject& subject, Collector<Execution>& collector) {
    // An event that waits beside its scope, such as a boundary event, is found by its own id too.
    const auto is_at = [&](model::ElementIndex element) {
      return query.element.empty() || subject.element(element) == query.element;
    };
    const auto is_wanted = [&](const model::Scope& scope) {
      if (!query.waiting) return is_at(scope.element);
      return std::ranges::any_of(scope.waits, [&](const model::OpenWait& wait) {
        return passes(*query.waiting, subject, wait) &&
               (is_at(scope.element) || is_at(wait.element));
      });
    };
    auto scopes = model::State::subtree(subject.state.root());
    std::ranges::sort(scopes, {}, &model::Scope::number);
    for (const model::Scope* scope : scopes) {
      if (is_wanted(*scope) && !collector.add([&] { return execution_view(subject, *scope); }))
        return;
    }
  };
  Leads leads{leads_for(query.in, query.waiting.value_or(WaitFilter{})), query.element};
  return gather<Execution>(context, errand, query, std::move(leads), collect);
}

Routine<Page<Wait>> perform(Context& context, Errand& errand, FindWaits& query) {
  return gather_waits(context, errand, query, {}, wait_view, any);
}

Routine<Page<Task>> perform(Context& context, Errand& errand, FindTasks& query) {
  query.wait.kind = WaitKind::task;
  Terms terms;
  const auto ask = [&terms](Facet facet, const std::string& text) {
    if (!text.empty()) terms.push_back(term(facet, text));
  };
  ask(Facet::assignee, query.assignee.value_or(""));
  ask(Facet::candidate_user, query.candidate_user);
  ask(Facet::candidate_group, query.candidate_group);
  return gather_waits(context, errand, query, std::move(terms), task_view,
                      [&query](const Subject& /*subject*/, const model::OpenWait& wait) {
                        return passes(query, task_details(wait));
                      });
}

Routine<Page<Incident>> perform(Context& context, Errand& errand, FindIncidents& query) {
  query.wait.kind = WaitKind::incident;
  return gather_waits(context, errand, query, {}, incident_view, any);
}

Routine<Page<OpenJob>> perform(Context& context, Errand& errand, FindJobs& query) {
  if (query.wait.kind != WaitKind::incident) query.wait.kind = WaitKind::job;
  const Jobs& jobs = context.jobs;
  const auto view = [&jobs](const Sighting& subject, const model::OpenWait& wait) {
    OpenJob job = job_view(subject, wait);
    if (auto lock = lock_on(jobs, subject, wait.number)) {
      job.worker = std::move(lock->worker);
      job.locked_until = lock->until;
    }
    return job;
  };
  const auto wanted = [&query, &jobs, now = context.now](const Sighting& subject,
                                                         const model::OpenWait& wait) {
    if (!std::holds_alternative<model::JobDetails>(wait.details)) return false;
    if (!query.locked && query.worker.empty()) return true;
    const auto lock = lock_on(jobs, subject, wait.number);
    return (!query.locked || query.locked == (lock && lock->until > now)) &&
           (query.worker.empty() || (lock && lock->worker == query.worker));
  };
  return gather_waits(context, errand, query, {}, view, wanted);
}

Routine<Page<PlanItem>> perform(Context& context, Errand& errand, FindPlanItems& query) {
  const auto collect = [&query](const Subject& subject, Collector<PlanItem>& collector) {
    for (PlanItem& item : subject.version.definition->plan_items(subject.state)) {
      if (subject.state.header.state == InstanceState::suspended) item.actions.clear();
      const bool wanted =
          (query.element.empty() || query.element == item.element || query.element == item.item) &&
          (!query.state || query.state == item.state) &&
          (!query.actionable || !item.actions.empty());
      if (wanted && !collector.add([&] { return std::move(item); })) return;
    }
  };
  return gather<PlanItem>(context, errand, query, {}, collect);
}

}  // namespace signalbox::actors
