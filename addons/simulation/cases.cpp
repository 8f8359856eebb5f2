#include "cases.hpp"

#include <signalbox/commands/queries.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace signalbox::simulation {
namespace {

std::string why_it_waits(const Wait& wait) {
  switch (wait.kind) {
    case WaitKind::enabled: return "waits to be started by hand, and no one does";
    case WaitKind::listener:
    case WaitKind::receive: return "waits for a trigger, and none comes";
    case WaitKind::task:
    case WaitKind::job:
    case WaitKind::timer: return fmt::format("still has its {}", to_string(wait.kind));
    default:
      return fmt::format("waits for a {} that does not come, such as '{}'", to_string(wait.kind),
                         wait.name);
  }
}

}  // namespace

Cases::Cases(World& world)
    : world_{world},
      attributes_{world.seed, "attributes"},
      routing_{world.seed, "routing"},
      under_way_{world.now} {
  for (const Attribute& global : world.plan.given.global_attributes) {
    world.globals[global.name] = attributes_.value(global, 0);
  }
}

CasePointer Cases::make(TimePoint arrival) {
  const Parameters& given = world_.plan.given;
  auto made = std::make_shared<Case>(Case{made_++, arrival});
  for (const Attribute& one : given.case_attributes) world_.draw(one, *made, attributes_);
  made->business_key = to_text(fill_in(given.business_key, [&](std::string_view name) {
    const Value* value = world_.attribute(made.get(), name);
    return value != nullptr ? *value : Value(static_cast<std::int64_t>(made->id));
  }));
  if (!tags_.empty()) made->version_tag = tags_[routing_.pick(shares_)];
  for (const PriorityRule& one : given.priority_rules) {
    const auto facts = [&](std::string_view name) { return world_.attribute(made.get(), name); };
    if (holds(one.rule, facts)) made->priority = std::min(made->priority, one.level);
  }
  return made;
}

void Cases::set_route(const std::map<std::string, double>& shares) {
  tags_.clear();
  shares_.clear();
  for (const auto& [tag, share] : shares) {
    tags_.push_back(tag);
    shares_.push_back(share);
  }
}

void Cases::admit(Case& arrived) {
  if (std::exchange(arrived.admitted, true)) return;
  if (!first_arrival_) first_arrival_ = world_.now;
  if (!arrived.counts) return;
  ++open_;
  ++counts_.arrived.value;
}

void Cases::close(Case& one, Estimate CaseCounts::* outcome) {
  one.closed = true;
  world_.logs.write_trace(one.id, one.attributes, std::exchange(one.trace, {}));
  if (!one.counts) return;
  --open_;
  ++finished_;
  ++(counts_.*outcome).value;
  if (one.first) under_way_.add(one.began, world_.last_move, 1);
}

void Cases::close_if_over(Case& one) {
  if (one.closed || one.instances > 0) return;
  if (!one.first) {
    if (one.admitted && one.letters == 0) close(one, &CaseCounts::never_started);
    return;
  }
  if (one.given_up) return close(one, &CaseCounts::stuck);
  close(one, one.cancelled ? &CaseCounts::cancelled : &CaseCounts::completed);
  if (!one.counts) return;
  cycle_times_.add(world_.now - one.began);
  waiting_.add(one.waiting);
  working_.add(one.working);
  cost_.add(one.cost);
}

/// Instances that are stuck at one element for one `cause` share an entry, and the first one's
/// text.
void Cases::note(const Version& version, std::string_view element, std::string_view cause,
                 std::string why) {
  const Part* part = version.outline->find(element);
  Stuck first{version.title(), std::string{element}, part != nullptr ? part->name : "",
              std::move(why)};
  const std::string id = fmt::format("{} {} {}", first.model, element, cause);
  ++stuck_.try_emplace(id, std::move(first)).first->second.instances.value;
}

void Cases::note_stuck(InstanceId id, const Member& member, const Executor& engine) {
  if (!member.owner->counts) return;
  const Version& version = *member.version;
  std::set<std::string> noted;
  const auto note_once = [&](const std::string& element, std::string_view cause, std::string why) {
    if (noted.insert(element).second) note(version, element, cause, std::move(why));
  };
  if (member.loops_at != nullptr) {
    const std::string& element = member.loops_at->part->element;
    note_once(
        element.empty() ? version.definition.key : element, "loop",
        fmt::format("was given up when it came here more than {} times (gateway_execution_limit)",
                    world_.plan.given.execution_limit));
  }
  for (const Incident& incident : engine.execute(FindIncidents{{id}}).items) {
    if (member.loops_at != nullptr) break;  // Giving it up has made these.
    note_once(incident.element, "incident", "has an incident: " + incident.message);
  }
  for (const Wait& wait : engine.execute(FindWaits{{id}}).items) {
    const Part* part = version.outline->find(wait.element);
    if (wait.kind == WaitKind::incident || (part != nullptr && part->aside)) continue;
    note_once(wait.element, "wait", why_it_waits(wait));
  }
  // A caller is not stuck itself. Else a token at a join, or a plan item, has no wait to show.
  if (!noted.empty() || member.occupations > 0) return;
  const std::vector<Execution> tokens = engine.execute(FindExecutions{{id}}).items;
  for (const Execution& token : tokens) {
    if (std::ranges::count(tokens, token.id, &Execution::parent) > 0) continue;
    const Part* part = version.outline->find(token.element);
    const bool join = part != nullptr && part->type.ends_with("Gateway");
    note_once(
        token.element, "token",
        join ? "waits for a token that never comes" : "waits for a condition that never holds");
  }
}

void Cases::close_the_rest(bool interrupted, const Executor& engine) {
  std::map<InstanceId, const Member*> oldest_first;
  for (const auto& [id, member] : world_.members) oldest_first.emplace(id, &member);
  for (const auto& [id, member] : oldest_first) {
    if (!interrupted) note_stuck(id, *member, engine);
    member->version->running.add(member->since, world_.last_move, 1);
    if (member->owner->closed) continue;
    close(*member->owner, interrupted ? &CaseCounts::unfinished : &CaseCounts::stuck);
  }
  counts_.unfinished.value += static_cast<double>(std::exchange(open_, 0));
}

void Cases::report(Summary& summary) const {
  summary.cases = counts_;
  summary.span = Seconds{std::max(world_.last_move - first_arrival(), Duration{})}.count();
  summary.cycle_time = cycle_times_.spread();
  summary.waiting = waiting_.value();
  summary.working = working_.value();
  summary.cost = cost_.value();
  summary.stuck = stuck_;
}

}  // namespace signalbox::simulation
