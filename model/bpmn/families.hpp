#pragma once

#include "model/bpmn/run.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// The step function, by the file that holds each family of elements.

namespace signalbox::model::bpmn {

// lifecycle.cpp: the stages that every element goes through.

void perform(Run& run, const Move& move);
/// Opens a scope for the element, to be filled in before its first stage runs.
const Scope& activate(Run& run, const Scope& container, ElementIndex element,
                      Phase phase = Phase::opening);
/// Takes what the scope's wait brought, and goes on.
void absorb(Run& run, const Scope& scope, Variables result);
/// Ends the scope and all inside it before their time.
void interrupt(Run& run, const Scope& scope);
/// The same for all inside it.
void interrupt_content(Run& run, const Scope& container);
/// Closes the scope as completed.
void complete(Run& run, const Scope& scope);

// parameters.cpp: inputs, outputs, data objects and listeners.

void map_inputs(Run& run, const Scope& scope);
void map_outputs(Run& run, const Scope& scope);
/// Runs listeners from `index` on. False if it has to wait for a job, or to go on in a new move.
bool run_listeners(Run& run, const Scope& scope, Stage stage, std::uint32_t index);
/// Runs the listeners of a moment at which the element cannot wait for them.
void notify_listeners(Run& run, const Scope& scope, Listener::Moment moment);
void listen_aside(Run& run, const Scope& aside, std::uint32_t index);
/// Opens the timer of an open task's listener, if it is one for a time-out.
void time_listener(Run& run, const Scope& task, std::uint32_t index);
/// Such a timer has fired.
void time_out(Run& run, const OpenWait& timer);
void stop_timeouts(Run& run, const Scope& task);

// gateways.cpp: sequence flows, splits and joins.

using Flows = boost::container::small_vector<FlowIndex, 4>;
/// The index of a token that came by no flow.
inline constexpr FlowIndex no_flow = 0xFFFFFF;

void start_token(Run& run, const Scope& container, ElementIndex element);
void arrive(Run& run, const Scope& container, ElementIndex element, FlowIndex flow);
void choose_flows(Run& run, ScopeContext& context, Flows& chosen);
void take_flows(Run& run, const Scope& container, const Flows& flows);
bool skipping_enabled(const Run& run, const Context& context);
void wake_inclusive_joins(Run& run, const Scope& container);
/// Lets the container find the `joining` scope by its element.
void register_join(Run& run, const Scope& join);
inline constexpr std::string_view join_note = "join:";

// tasks.cpp: the work of tasks and of throwing events.

/// True if the work is done, and false if something else will move the scope on.
bool do_work(Run& run, ScopeContext& context);
/// Turns the result of the work into variables. False if it has thrown an error instead.
bool keep_result(Run& run, const Scope& scope, Variables& result);
/// The error that the model makes of a job's result, or of the message with which it failed.
std::optional<Raise> failure_in(Run& run, const Scope& scope, const Variables& result,
                                std::string_view message = {});
void export_result(Run& run, const Scope& scope);

// catching.cpp: catch, boundary and start events, and event-based gateways.

void subscribe(ScopeContext& context, const Cause& cause);
/// Subscribes on behalf of another element. A failure is an incident at that one alone.
void arm(Run& run, const Scope& scope, std::span<const ElementIndex> catchers);
/// The events that an event-based gateway waits for.
std::vector<ElementIndex> contenders(const Process& process, const Node& gateway);
/// The event of `catcher`, which waits on `scope`, has happened.
void fire(Run& run, const Scope& scope, ElementIndex catcher, Variables payload);
/// Sends a token on from an event that has happened.
void continue_from(Run& run, const Scope& container, ElementIndex event, Variables payload);
/// Closes the waits of the container's event sub-processes.
void disarm_event_starts(Run& run, const Scope& container);

// conditions.cpp: conditional events and variable listeners.

/// Tests the conditional events of a scope that is about to work. True if one has ended it.
bool test_conditions(Run& run, const Scope& scope);
void test_condition(Run& run, const Scope& scope, ElementIndex catcher);
void react_to_changes(Run& run);
/// True if one was triggered.
bool wake_variable_listeners(Run& run);
/// On a container that a variable listener keeps open.
inline constexpr std::string_view held_note = "held";

// throwing.cpp: errors, escalations and termination.

/// Throws from `scope`. False if the thrower has been interrupted. An error that nothing would
/// catch throws `Error` with nothing changed.
bool throw_from(Run& run, const Scope& scope, const Raise& thrown);
void terminate(Run& run, const Scope& scope, Terminate::Reach reach);
/// A job or a callee has thrown into its wait.
void receive_throw(Run& run, const OpenWait& wait, Raise& thrown);
/// What a callee of `scope` has to know about who would catch its throws.
Variables notes_for_callee(const Run& run, const Scope& scope);

// containers.cpp: processes, sub-processes and ad-hoc sub-processes.

/// Makes a container that has not started yet start from an event that has happened.
void aim_at_event(Run& run, const Scope& container, ElementIndex event, Variables payload);
bool is_awaiting_start(const Scope& container);
void start_content(Run& run, const Scope& container);
/// Completes the scope if nothing is left inside it.
void settle(Run& run, const Scope& scope);
void start_offered(Run& run, const Scope& offer, Variables variables);

// loops.cpp: multi-instance activities and standard loops.

void iterate(Run& run, const Scope& body);
void count_iteration(Run& run, const Scope& iteration);
void end_iteration(Run& run, const Scope& iteration);
void gather_outputs(Run& run, const Scope& body);

// compensation.cpp: compensation and transactions.

/// Leaves with the scope's parent what it takes to compensate the scope later.
void remember_for_compensation(Run& run, const Scope& scope);
/// True if there is nothing to wait for.
bool compensate(Run& run, const Scope& thrower, const Compensate& order);
void cancel_transaction(Run& run, const Scope& end_event);
/// Its compensation is done.
void leave_cancelled(Run& run, const Scope& transaction);
inline constexpr std::string_view cancelled_note = "cancelled";
/// Gives the scope's records the elements that `moved` names, and leaves them on `heir`, which may
/// be that scope. One with no element gives way to those inside it.
void migrate_records(Run& run, const Scope& scope, const Scope& heir,
                     std::span<const std::optional<ElementIndex>> moved);

// repair.cpp: tokens put down by hand.

/// Makes a scope that has not started yet start before these elements, at any depth in it.
void aim_at(Run& run, const Scope& scope, std::span<const ElementIndex> targets);
/// Starts where `aim_at` said. False if it said nothing.
bool start_as_aimed(Run& run, const Scope& container);
void pass_aim_on(Run& run, const Scope& body, const Scope& iteration);

}  // namespace signalbox::model::bpmn
