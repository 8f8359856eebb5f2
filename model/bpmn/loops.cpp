#include "model/bpmn/families.hpp"
#include "model/expression/text.hpp"
#include "model/refusal.hpp"

#include <algorithm>
#include <utility>

// A loop is a body with a child scope for each iteration. No stage but the last looks at more than
// one iteration: what they produce waits in a note each, and is gathered at the end.

namespace signalbox::model::bpmn {
namespace {

constexpr auto most_iterations = static_cast<std::int64_t>(max_iterations);

constexpr std::string_view started_note = "started";  ///< On the body: how many iterations have.
constexpr std::string_view items_note = "items";      ///< On the body: a computed collection.
constexpr std::string_view index_note = "index";      ///< On an iteration that has an output.

// The body's variables.
constexpr std::string_view total_counter = "nrOfInstances";
constexpr std::string_view active_counter = "nrOfActiveInstances";
constexpr std::string_view completed_counter = "nrOfCompletedInstances";

std::int64_t number_in(const Variables& values, std::string_view name) {
  const Value* value = values.if_contains(name);
  boost::json::error_code not_whole;
  return value != nullptr ? value->to_number<std::int64_t>(not_whole) : 0;
}

void add_to(Run& run, const Scope& body, std::string_view counter, std::int64_t amount) {
  run.step.set_local(body, counter, number_in(body.variables, counter) + amount);
}

std::string output_note(std::int64_t index) {
  return fmt::format("output:{}", index);
}

bool has_output(const Loop& loop) {
  return !loop.output_collection.empty() || !loop.aggregations.empty();
}

/// Null if it has none. One that is not simply a variable is computed once.
const boost::json::array* items_of(Run& run, const Scope& body) {
  const Expression& collection = run.node(body).loop->collection;
  if (!collection) return nullptr;
  if (const Value* kept = body.notes.if_contains(items_note)) return kept->if_array();
  ScopeContext context{run.step, body};
  Value scratch;
  const Value* items = &collection.view(context, scratch);
  if (items->is_string() && items->get_string().size() <= max_name_size) {
    if (const Value* named = context.variable(items->get_string())) items = named;
  }
  if (!items->is_array()) throw expression::mismatch("a list as the collection", *items);
  if (items != &scratch) return &items->get_array();
  run.state.set_note(body, items_note, std::move(scratch));
  return body.notes.at(items_note).if_array();
}

std::int64_t count_of(Run& run, const Scope& body) {
  const Loop& loop = *run.node(body).loop;
  ScopeContext context{run.step, body};
  const std::int64_t count = loop.count ? whole_number(loop.count, context, "the loop cardinality")
                                        : std::ssize(*items_of(run, body));
  if (count < 0 || count > most_iterations) {
    throw refusal(ErrorCode::limit_exceeded, "expected 0 to {} iterations, found {}",
                  most_iterations, count);
  }
  return count;
}

/// What each iteration holds from its start, besides its item.
std::size_t iteration_size(const Run& run, const Scope& body) {
  const Loop& loop = *run.node(body).loop;
  std::size_t size = size_of_a_part + loop.index_variable.size() + loop.item_variable.size();
  for (const std::string& name : loop.locals) {
    const Value* value = run.step.variable(body, name);
    size += name.size() + (value != nullptr ? size_of(*value) : size_of_a_value);
  }
  return size;
}

/// Starts the iterations from `first` to before `last`, all or none.
void spawn(Run& run, const Scope& body, std::int64_t first, std::int64_t last) {
  const Loop& loop = *run.node(body).loop;
  const boost::json::array* items = loop.item_variable.empty() ? nullptr : items_of(run, body);
  if (items != nullptr && std::ssize(*items) < last) {
    throw refusal(ErrorCode::invalid_argument, "expected {} items in the collection, found {}",
                  last, items->size());
  }
  const auto count = static_cast<std::size_t>(last - first);
  run.step.spend(count);
  if (count > 1) run.step.check_room(count * iteration_size(run, body));
  const std::int64_t base = run.process.rules.zeebe_loop_variables ? 1 : 0;
  for (std::int64_t index = first; index < last; ++index) {
    const Scope& iteration = activate(run, body, body.element);
    for (const std::string& name : loop.locals) {
      run.state.set_variable(iteration, name, value_or_null(run.step.variable(body, name)));
    }
    run.state.set_variable(iteration, loop.index_variable, index + base);
    if (items != nullptr) {
      run.state.set_variable(iteration, loop.item_variable,
                             (*items)[static_cast<std::size_t>(index)]);
    }
    if (has_output(loop)) run.state.set_note(iteration, index_note, index);
    if (index == 0) pass_aim_on(run, body, iteration);
    run.plan(iteration, Stage::open);
  }
  run.state.set_note(body, started_note, last);
  if (loop.kind != Loop::Kind::standard) add_to(run, body, active_counter, last - first);
}

bool goes_round(Run& run, const Scope& body, std::int64_t done) {
  const Loop& loop = *run.node(body).loop;
  ScopeContext context{run.step, body};
  if (loop.count && done >= whole_number(loop.count, context, "the loop maximum")) return false;
  if (!loop.condition || (done == 0 && !loop.tests_before)) return true;
  const Variables counter{{loop.index_variable, done}};
  OverlayContext counting{context, counter, OverlayContext::Below::visible};
  return loop.condition.holds(counting);
}

bool is_enough(Run& run, const Scope& iteration) {
  const Variables& counters = iteration.parent->variables;
  Variables aliases;
  if (run.process.rules.zeebe_loop_variables) {
    aliases = {{"numberOfInstances", number_in(counters, total_counter)},
               {"numberOfActiveInstances", number_in(counters, active_counter)},
               {"numberOfCompletedInstances", number_in(counters, completed_counter)},
               {"numberOfTerminatedInstances", 0}};
  }
  ScopeContext context{run.step, iteration};
  OverlayContext with_aliases{context, aliases, OverlayContext::Below::visible};
  return run.node(iteration).loop->condition.holds(with_aliases);
}

/// An iteration's output item, and then its object for each aggregation.
Value output_of(const Loop& loop, Context& context) {
  boost::json::array output;
  output.push_back(loop.output_item.evaluate(context));
  for (const Aggregation& aggregation : loop.aggregations) {
    Variables set;
    for (auto& entry : aggregation.collect(context)) {
      if (!entry.value().is_null()) set[entry.key()] = std::move(entry.value());
    }
    output.emplace_back(std::move(set));
  }
  return output;
}

/// One column of the iterations' outputs. Those that did not complete give null, or are left out.
boost::json::array column(const Scope& body, std::size_t which, bool keeps_gaps) {
  boost::json::array values;
  for (std::int64_t index = 0; index < number_in(body.notes, started_note); ++index) {
    const Value* output = body.notes.if_contains(output_note(index));
    if (output != nullptr && which < output->as_array().size()) {
      values.push_back(output->get_array()[which]);
    } else if (keeps_gaps) {
      values.emplace_back(nullptr);
    }
  }
  return values;
}

}  // namespace

void iterate(Run& run, const Scope& body) {
  const Node& node = run.node(body);
  const Loop::Kind kind = node.loop->kind;
  const std::int64_t started = number_in(body.notes, started_note);
  if (started == 0 && node.watches && test_conditions(run, body)) return;
  if (kind == Loop::Kind::standard) {
    if (goes_round(run, body, started)) return spawn(run, body, started, started + 1);
    return run.then(body, Stage::gather);
  }
  if (started == 0) {
    run.step.set_local(body, total_counter, count_of(run, body));
    run.step.set_local(body, completed_counter, 0);
  }
  const std::int64_t total = number_in(body.variables, total_counter);
  if (started >= total) return run.then(body, Stage::gather);
  spawn(run, body, started, kind == Loop::Kind::parallel ? total : started + 1);
}

void count_iteration(Run& run, const Scope& iteration) {
  const Scope& body = *iteration.parent;
  const Loop& loop = *run.node(body).loop;
  if (has_output(loop)) {
    ScopeContext context{run.step, iteration};
    run.state.set_note(body, output_note(number_in(iteration.notes, index_note)),
                       output_of(loop, context));
  }
  if (loop.kind != Loop::Kind::standard) {
    add_to(run, body, completed_counter, 1);
    add_to(run, body, active_counter, -1);
  }
  run.then(iteration, Stage::end_iteration);
}

void end_iteration(Run& run, const Scope& iteration) {
  const Scope& body = *iteration.parent;
  const Loop& loop = *run.node(body).loop;
  const bool last =
      number_in(body.variables, completed_counter) >= number_in(body.variables, total_counter);
  const bool enough =
      loop.kind != Loop::Kind::standard && loop.condition && !last && is_enough(run, iteration);
  complete(run, iteration);
  if (enough) interrupt_content(run, body);
  run.then(body, enough || loop.kind == Loop::Kind::parallel ? Stage::settle : Stage::iterate);
}

void gather_outputs(Run& run, const Scope& body) {
  const Loop& loop = *run.node(body).loop;
  ScopeContext context{run.step, *body.parent, body.element};
  for (std::size_t index = 0; index < loop.aggregations.size(); ++index) {
    loop.aggregations[index].store(context, column(body, index + 1, false));
  }
  if (!loop.output_collection.empty()) {
    boost::json::array outputs = column(body, 0, true);
    const std::int64_t total = number_in(body.variables, total_counter);
    outputs.resize(std::max(outputs.size(), static_cast<std::size_t>(std::clamp<std::int64_t>(
                                                total, 0, most_iterations))));
    run.step.set_variable(*body.parent, loop.output_collection, std::move(outputs));
  }
  run.then(body, Stage::finish);
}

}  // namespace signalbox::model::bpmn
