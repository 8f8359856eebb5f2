#include "doubts.hpp"

#include "references.hpp"

namespace signalbox::simulation {
namespace {

void note(std::vector<std::string>& notes, const std::string& what, const Names& names) {
  if (!names.empty()) notes.push_back(what + some_of(names));
}

void note_gaps(Plan& plan) {
  Names instant;
  Names even;
  for (const Outline* model : plan.models) {
    for (const Part& part : model->parts) {
      const auto known = plan.role_of.find(part.element);
      const Role said = known != plan.role_of.end() ? plan.roles[known->second] : Role{};
      if (part.is_work() && said.work == nullptr) instant.insert(part.element);
      if (model->leaves_open(part) && said.forks.empty()) even.insert(part.id);
    }
  }
  note(plan.notes, "These tasks have no duration, and take no time: ", instant);
  note(plan.notes,
       "These gateways have no conditions and no probabilities, and take each flow equally "
       "often: ",
       even);
}

/// Such values are often in the wrong order, or a maximum of 0 was meant as none.
void note_means_out_of_bounds(Plan& plan) {
  Names owners;
  const auto check = [&](const Distribution& of, const std::string& owner) {
    using enum Distribution::Shape;
    const bool bounded = of.shape != fix && of.shape != uniform && of.shape != histogram;
    if (bounded && (of.mean < of.min || of.mean > of.max)) owners.insert(owner);
  };
  const Parameters& given = plan.given;
  check(given.arrivals, "arrivals");
  for (const Work& work : given.work) {
    for (const Performer& one : work.performers) check(one.duration, work.task);
  }
  for (const EventDelay& one : given.event_delays) check(one.delay, one.event);
  for (const Attribute& one : given.case_attributes) check(one.distribution, one.name);
  for (const Attribute& one : given.global_attributes) check(one.distribution, one.name);
  for (const EventAttributes& event : given.event_attributes) {
    for (const Attribute& one : event.attributes) check(one.distribution, one.name);
  }
  for (const JobFailure& one : given.job_failures) {
    check(one.repair.value_or(Distribution{}), one.task);
  }
  for (std::size_t at = 0; at < given.streams.size(); ++at) {
    const Stream& stream = given.streams[at];
    for (const Distribution& one : {stream.every.value_or(Distribution{}), stream.delay,
                                    stream.late.by, stream.early.by, stream.twice.by}) {
      check(one, plan.stream_ids[at]);
    }
    for (const Attribute& one : stream.attributes) check(one.distribution, one.name);
  }
  note(plan.notes,
       "The distributions of these have a mean outside their min and max, and so give another "
       "mean: ",
       owners);
}

void note_branch_rules(Plan& plan) {
  Names unused;
  Names unknown;
  for (const BranchRule& one : plan.given.branch_rules) {
    unused.insert(one.id);
    for (const std::vector<Comparison>& all : one.rule) {
      for (const Comparison& comparison : all) unknown.insert(comparison.attribute);
    }
  }
  for (const Fork& fork : plan.given.forks) {
    for (const Path& path : fork.paths) unused.erase(path.rule);
  }
  for (const std::string& attribute : plan.columns) unknown.erase(attribute);
  note(plan.notes, "No path has these branch rules as its condition_id: ", unused);
  note(plan.notes,
       "Branch rules compare these, which are no attributes, and so fail unless an instance has "
       "such a variable: ",
       unknown);
}

void note_rival_resources(Plan& plan) {
  std::map<std::string_view, const Staff*> first;
  Names rivals;
  for (const Pool& pool : plan.given.pools) {
    for (const Staff& staff : pool.resources) {
      const Staff& earlier = *first.try_emplace(staff.id, &staff).first->second;
      const bool same = earlier.amount == staff.amount && earlier.calendar == staff.calendar &&
                        earlier.cost_per_hour == staff.cost_per_hour;
      if (!same) rivals.insert(staff.id);
    }
  }
  note(plan.notes, "These resources have entries that differ, and only the last counts: ", rivals);
}

}  // namespace

void note_doubts(Plan& plan) {
  note_gaps(plan);
  note_means_out_of_bounds(plan);
  note_branch_rules(plan);
  note_rival_resources(plan);
}

void note_what_had_no_effect(const Plan& plan, const std::vector<bool>& had_job, Summary& summary) {
  Names jobless;
  for (const Role& role : plan.roles) {
    if (!role.failures.empty() && !had_job[role.index]) jobless.insert(role.element);
  }
  note(summary.notes, "These had no job, so their job_failures had no effect: ", jobless);
  Names unheard;
  for (const auto& [id, stream] : summary.streams) {
    if (!stream.thrown && stream.sent.value > 0 && stream.receivers.value == 0) unheard.insert(id);
  }
  note(
      summary.notes,
      "Nothing that these streams sent reached anything, so check their names and keys: ", unheard);
  if (summary.timeline.size() < plan.given.timeline.size()) {
    summary.notes.emplace_back(
        "The last case ended before the timeline did, so its later entries were not reached.");
  }
}

}  // namespace signalbox::simulation
