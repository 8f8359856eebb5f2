#include "model/bpmn/families.hpp"
#include "model/instance/steering.hpp"
#include "model/refusal.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>

// The tokens at a join share one scope, whose notes count them by the flow that they came by. A
// note on the container has the number of that scope, and of the one that was last seen to hold it
// up.

namespace signalbox::model::bpmn {
namespace {

constexpr std::string_view any_flow = "*";

std::string note_for_join(ElementIndex gateway) {
  return fmt::format("{}{}", join_note, gateway);
}

const Scope* noted_scope(const Run& run, const Value* note, std::size_t which = 0) {
  if (note == nullptr) return nullptr;
  return run.state.find(ScopeNumber{note->as_array().at(which).to_number<std::uint64_t>()});
}

void note_join(Run& run, const Scope& join, ScopeNumber held_up_by) {
  run.state.set_note(*join.parent, note_for_join(join.element),
                     boost::json::array{join.number.value, held_up_by.value});
}

const Scope& join_at(Run& run, const Scope& container, ElementIndex gateway) {
  if (const Scope* join = noted_scope(run, container.notes.if_contains(note_for_join(gateway)))) {
    return *join;
  }
  const Scope& join = run.open(container, gateway, Phase::joining);
  register_join(run, join);
  return join;
}

std::size_t tokens_by(const Scope& join, std::string_view flow) {
  const Value* count = join.notes.if_contains(flow);
  return count != nullptr ? count->to_number<std::size_t>() : 0;
}

/// A token that was put down by hand stands in for a flow that has none yet.
std::string_view flow_name(const Run& run, const Scope& join, FlowIndex flow) {
  if (run.process.rules.joins_count_tokens) return any_flow;
  if (flow < run.process.flows.size()) return run.process.flows[flow].id;
  const std::vector<FlowIndex>& incoming = run.node(join).incoming;
  const auto empty = std::ranges::find_if(
      incoming, [&](FlowIndex in) { return !join.notes.contains(run.process.flows[in].id); });
  return run.process.flows[empty != incoming.end() ? *empty : incoming.front()].id;
}

bool is_full(const Run& run, const Scope& join) {
  return std::max(tokens_by(join, any_flow), join.notes.size()) >= run.node(join).incoming.size();
}

void let_in(Run& run, const Scope& container, ElementIndex element) {
  const Move entry{&container, element, Stage::enter};
  if (run.node(element).instant && is_held(run.step, container, element)) {
    run.plan(activate(run, container, element), Stage::open);
  } else if (run.node(element).deferred_before) {
    run.defer(entry);
  } else {
    run.plan(entry);
  }
}

/// Takes a token off each flow that has one.
void release(Run& run, const Scope& join) {
  for (const auto& flow : Variables{join.notes}) {
    const std::size_t tokens = flow.key() == any_flow ? 1 : tokens_by(join, flow.key());
    if (tokens > 1) {
      run.state.set_note(join, flow.key(), tokens - 1);
    } else {
      run.state.remove_note(join, flow.key());
    }
  }
  if (join.notes.empty()) {
    run.state.remove_note(*join.parent, note_for_join(join.element));
    run.state.close_scope(join);
  }
  let_in(run, *join.parent, join.element);
}

/// Whether the join has to wait for a token at `from`: it could come by a flow that has none, and
/// by no flow that has one. `cleared` holds elements from which no path leads to the join.
bool holds_up(const Run& run, const Scope& join, ElementIndex from,
              boost::unordered_flat_set<ElementIndex>& cleared) {
  boost::container::small_vector<ElementIndex, 16> reached{from};
  boost::unordered_flat_set<ElementIndex> seen{from};
  const auto reach = [&](ElementIndex element) {
    if (!cleared.contains(element) && seen.insert(element).second) reached.push_back(element);
  };
  bool comes = false;
  std::size_t next = 0;
  while (next < reached.size()) {
    const Node& node = run.node(reached[next++]);
    const bool several = node.into_joins.size() > 1;
    if (several && !run.process.rules.joins_ignore_boundaries) {
      std::ranges::for_each(node.boundaries, reach);
    }
    for (const FlowIndex out : several ? node.outgoing : node.into_joins) {
      const Flow& flow = run.process.flows[out];
      if (flow.target != join.element) {
        reach(flow.target);
        continue;
      }
      if (run.process.rules.joins_count_tokens) return true;
      if (join.notes.contains(flow.id)) return false;
      comes = true;
    }
  }
  if (!comes) cleared.insert(reached.begin(), reached.end());
  return comes;
}

/// Null if the join has nothing more to wait for.
const Scope* find_straggler(const Run& run, const Scope& join) {
  boost::unordered_flat_set<ElementIndex> cleared;
  for (const Scope& other : join.parent->children) {
    if (phase_of(other) > Phase::stalled || other.element == join.element) continue;
    if (!cleared.contains(other.element) && holds_up(run, join, other.element, cleared))
      return &other;
  }
  return nullptr;
}

/// The scope whose end has the join looked at again: the join's own if only an arrival does. Code
/// and callees may finish in Camunda before the join is reached at all, so they never strand it.
ScopeNumber holder_of(const Run& run, const Scope& join, const Scope& straggler) {
  const Node& node = run.node(straggler);
  const bool rests = node.does<UserTaskSpec>() || node.does<Await>() || node.does<Race>();
  return rests && run.process.rules.joins_wake_on_arrival ? join.number : straggler.number;
}

bool passes(const Run& run, const Flow& flow, ScopeContext& context) {
  if (flow.skip && skipping_enabled(run, context)) {
    return run.node(flow.source).outgoing.size() == 1 || flow.skip.holds(context);
  }
  return !flow.condition || flow.condition.holds(context);
}

/// False if the host leaves the choice to the model.
bool steer(Run& run, const ScopeContext& context, Flows& chosen) {
  const Node& node = run.node(context.element);
  if (node.outgoing.size() < 2 || node.split == Node::Split::parallel) return false;
  boost::container::small_vector<Steering::Branch, 8> branches;
  for (const FlowIndex out : node.outgoing) branches.push_back({run.process.flows[out].id});
  run.step.environment.steering->choose(place_of(run.step, context.scope, context.element),
                                        {branches.data(), branches.size()});
  for (std::size_t at = 0; at < branches.size(); ++at) {
    if (branches[at].taken) chosen.push_back(node.outgoing[at]);
  }
  if (node.split == Node::Split::exclusive && chosen.size() > 1) {
    throw refusal(ErrorCode::invalid_state,
                  "expected the steering to take one flow out of '{}', found {}",
                  run.process.elements[context.element].id, chosen.size());
  }
  return !chosen.empty();
}

void tell_of_flows(const Run& run, const Scope& container, const Flows& flows) {
  for (const FlowIndex out : flows) {
    const Flow& flow = run.process.flows[out];
    const Steering::Place from = place_of(run.step, container, flow.source);
    // A flow with listeners is a node between two flows of its id.
    if (from.type == "sequenceFlow") continue;
    const std::vector<FlowIndex>& outgoing = run.node(flow.source).outgoing;
    const auto branch = std::ranges::lower_bound(outgoing, out) - outgoing.begin();
    run.step.environment.steering->took(from, static_cast<std::size_t>(branch), flow.id);
  }
}

}  // namespace

bool skipping_enabled(const Run& run, const Context& context) {
  for (const char* name :
       {"_ACTIVITI_SKIP_EXPRESSION_ENABLED", "_FLOWABLE_SKIP_EXPRESSION_ENABLED"}) {
    const Value* flag = context.variable(name);
    if (flag != nullptr && flag->is_bool()) return flag->get_bool();
  }
  return run.process.rules.skipping_enabled;
}

void choose_flows(Run& run, ScopeContext& context, Flows& chosen) {
  if (run.step.environment.steering != nullptr && steer(run, context, chosen)) return;
  const Node& node = run.node(context.element);

  std::optional<FlowIndex> fallback;
  for (const FlowIndex out : node.outgoing) {
    const Flow& flow = run.process.flows[out];
    if (flow.is_default) {
      fallback = out;
    } else if (passes(run, flow, context)) {
      chosen.push_back(out);
      if (node.split == Node::Split::exclusive) break;
    }
  }
  if (chosen.empty() && fallback) chosen.push_back(*fallback);
  if (chosen.empty() && !node.outgoing.empty()) {
    throw refusal(ErrorCode::invalid_state,
                  "expected a true condition or a default flow out of '{}', found neither",
                  run.process.elements[context.element].id);
  }
}

void take_flows(Run& run, const Scope& container, const Flows& flows) {
  if (run.step.environment.steering != nullptr) tell_of_flows(run, container, flows);
  for (const FlowIndex out : flows) {
    const ElementIndex target = run.process.flows[out].target;
    if (run.node(target).join == Node::Join::none) {
      let_in(run, container, target);
    } else {
      run.plan({&container, target, Stage::arrive, out});
    }
  }
  run.stir(container);
  if (flows.empty() || run.node(container).does<AdHoc>()) run.then(container, Stage::settle);
}

void start_token(Run& run, const Scope& container, ElementIndex element) {
  run.plan({&container, element, Stage::arrive, no_flow});
}

void arrive(Run& run, const Scope& container, ElementIndex element, FlowIndex flow) {
  if (run.node(element).join == Node::Join::none) return let_in(run, container, element);
  const Scope& join = join_at(run, container, element);
  const std::string_view name = flow_name(run, join, flow);
  run.state.set_note(join, name, tokens_by(join, name) + 1);
  if (run.node(join).join == Node::Join::inclusive) register_join(run, join);
  if (!run.node(join).awaits_all && is_full(run, join)) release(run, join);
  run.stir(container);
}

void register_join(Run& run, const Scope& join) {
  note_join(run, join, {});
}

void wake_inclusive_joins(Run& run, const Scope& container) {
  for (const auto& note : container.notes) {
    if (!note.key().starts_with(join_note)) continue;
    const Scope* join = noted_scope(run, &note.value());
    if (join == nullptr || run.node(*join).join != Node::Join::inclusive) continue;
    if (noted_scope(run, &note.value(), 1) != nullptr) continue;
    if (const Scope* straggler = find_straggler(run, *join)) {
      note_join(run, *join, holder_of(run, *join, *straggler));
      continue;
    }
    // The token that this sends on may be one that another join has to wait for.
    release(run, *join);
    run.stir(container);
    return;
  }
}

}  // namespace signalbox::model::bpmn
