#include "model/bpmn/source.hpp"

#include <signalbox/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace signalbox::model::bpmn {
namespace {

/// What a start subscription is evaluated in: no instance exists yet.
class EmptyContext final : public Context {
 public:
  [[nodiscard]] const Value* variable(std::string_view /*name*/) const override { return nullptr; }
  std::optional<Value> call(std::string_view /*object*/, std::string_view /*member*/,
                            std::span<const Value> /*arguments*/) override {
    return std::nullopt;
  }
  [[nodiscard]] TimePoint now() const override {
    throw Error{ErrorCode::invalid_model, "the time is not known when a model is read"};
  }
  [[nodiscard]] const Zone& zone() const override { return zone_; }

 private:
  Zone zone_;
};

Schedule schedule_of(const TimerSpec& timer, Context& context) {
  Schedule schedule{timer.kind, timer.text_for(timer.text.text(context))};
  if (timer.end) schedule.end = parse_time(timer.end.text(context));
  std::ignore = schedule.first(context.zone());
  return schedule;
}

/// Empty if its cause was not readable, which has been reported.
std::optional<Start> start_of(const Site& site) {
  EmptyContext context;
  const Cause& cause = site.node().cause;
  if (const auto* message = std::get_if<OnMessage>(&cause); message != nullptr && message->name) {
    return Start{Start::Kind::message, site.index, message->name.text(context)};
  }
  if (const auto* signal = std::get_if<OnSignal>(&cause); signal != nullptr && signal->name) {
    return Start{Start::Kind::signal, site.index, signal->name.text(context)};
  }
  if (const auto* timer = std::get_if<TimerSpec>(&cause); timer != nullptr && timer->text) {
    if (timer->text.constant_value() != nullptr && !timer->end) {
      return Start{.kind = Start::Kind::timer,
                   .element = site.index,
                   .schedule = {timer->kind, timer->text_for(timer->text.text(context))}};
    }
    return Start{.kind = Start::Kind::timer,
                 .element = site.index,
                 .schedule = schedule_of(*timer, context)};
  }
  if (const auto* change = std::get_if<OnChange>(&cause)) {
    if (!change->variable.empty() && !change->condition) {
      site.problem("expected a variable listener inside an instance, found one that starts it");
    }
    return Start{
        .kind = Start::Kind::condition, .element = site.index, .condition = change->condition};
  }
  if (site.node().catches<EventSubscriptionSpec>())
    return read_event_start(site.element, site.index);
  return std::nullopt;
}

void add_start(const Site& site) {
  std::optional<Start> start;
  try {
    start = start_of(site);
  } catch (const Error& error) {
    site.problem(fmt::format("expected a start that needs no variables: {}", error.message()));
  }
  if (!start) return;
  const auto clashes = [&](const Start& other) {
    return other.kind == Start::Kind::message && other.name == start->name;
  };
  if (start->kind == Start::Kind::message && std::ranges::any_of(site.process.starts, clashes)) {
    site.problem(
        fmt::format("expected one start event for the message '{}', found a second", start->name));
  }
  site.process.starts.push_back(std::move(*start));
}

bool instantiates(const Site& site) {
  const Node& node = site.node();
  return node.parent == 0 && node.incoming.empty() &&
         is_true(site.element.attribute("instantiate"));
}

/// Whether it gets a token when its container has no start event.
bool is_loose(const Site& site) {
  const Node& node = site.node();
  return node.role == Node::Role::step && node.incoming.empty() && !node.for_compensation &&
         !link_name(site) && !instantiates(site);
}

/// The start event of an instance that is started by its key.
std::optional<ElementIndex> default_start(const Site& container,
                                          std::span<const Site* const> starts) {
  std::vector<const Site*> plain;
  std::ranges::copy_if(starts, std::back_inserter(plain),
                       [](const Site* start) { return start->node().catches<std::monostate>(); });
  if (plain.size() > 1 && container.index == 0) {
    plain[1]->reporter.warning(plain[1]->element,
                               "is not the first plain start event, so it never starts");
  } else if (plain.size() > 1) {
    plain[1]->problem("expected one start event in a sub-process, found a second");
  }
  if (!plain.empty()) return plain.front()->index;
  for (const Site* start : starts) {
    if (starts.size() == 1 || container.speaks(Dialect::flowable) ||
        start->node().catches<TimerSpec>()) {
      return start->index;
    }
  }
  return std::nullopt;
}

void find_entries(const Site& container, std::span<const Site* const> content) {
  Node& node = container.node();
  std::vector<const Site*> starts;
  std::ranges::copy_if(content, std::back_inserter(starts),
                       [](const Site* site) { return site->node().role == Node::Role::start; });
  if (node.role == Node::Role::event_sub_process) {
    if (starts.empty())
      container.problem("expected a start event in an event sub-process, found none");
  } else if (starts.empty() || node.does<AdHoc>()) {
    for (const Site* site : content) {
      if (is_loose(*site)) node.entries.push_back(site->index);
    }
    if (!starts.empty())
      starts.front()->problem("expected no start event in an ad-hoc sub-process");
    if (node.entries.empty() && !content.empty() && container.process.starts.empty()) {
      container.problem(
          "expected a start event, or an element that no flow leads to, found neither");
    }
  } else if (const std::optional<ElementIndex> start = default_start(container, starts)) {
    node.entries.push_back(*start);
  }
}

}  // namespace

void read_starts(std::span<const Site> sites) {
  std::vector<std::vector<const Site*>> content(sites.size());
  for (const Site& site : sites.subspan(1)) {
    const Node& node = site.node();
    content[node.parent].push_back(&site);
    if (node.does<Race>() && instantiates(site)) {
      for (const FlowIndex out : node.outgoing) add_start(sites[site.process.flows[out].target]);
    } else if (instantiates(site) || (node.parent == 0 && node.role == Node::Role::start)) {
      add_start(site);
    }
  }
  for (const Site& site : sites) {
    if (site.node().contains()) find_entries(site, content[site.index]);
  }
}

}  // namespace signalbox::model::bpmn
