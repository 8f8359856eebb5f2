#include "figures.hpp"

#include <cmath>

namespace signalbox::simulation {
namespace {

using boost::json::array;

double counted(std::uint64_t count) {
  return static_cast<double>(count);
}

ElementFigures figures_of(const Part& part, const Slot& slot) {
  // The body of a multi-instance task completes too, but has no wait.
  const bool by_waits = part.repeats && part.is_task() && slot.duration.count > 0;
  return {.name = part.name,
          .type = part.type,
          .completed = by_waits ? slot.duration.count : counted(slot.completed),
          .interrupted = counted(slot.interrupted),
          .failures = counted(slot.failures),
          .duration = slot.duration.value(),
          .waiting = slot.waiting.value(),
          .longest_wait = slot.waiting.greatest(),
          .working = slot.working.value(),
          .cost = slot.cost};
}

ModelFigures figures_of(const Version& version) {
  const Definition& definition = version.definition;
  const Outline& outline = *version.outline;
  ModelFigures figures{definition.key,
                       definition.name,
                       definition.version,
                       definition.version_tag,
                       counted(version.started),
                       counted(version.completed),
                       version.cycle_times.spread()};
  const Slot unvisited;
  for (const Part& part : outline.parts) {
    if (part.type.ends_with("Criterion")) continue;
    const auto visited = version.slots.find(part.element);
    const Slot& slot = visited != version.slots.end() ? visited->second : unvisited;
    figures.elements.emplace(part.element, figures_of(part, slot));
    for (const auto& [flow, count] : slot.flows) {
      if (count > 0 && !flow.starts_with('#')) figures.flows[flow] = counted(count);
    }
  }
  if (outline.kind == DefinitionKind::case_model) return figures;
  for (const Link& link : outline.links) {
    Estimate& taken = figures.flows[link.id];
    // No token takes a flow out of an event-based gateway: it goes on from the event that wins.
    if (outline.find(link.from)->type == "eventBasedGateway")
      taken = figures.elements[link.to].completed;
  }
  return figures;
}

class Charts {
 public:
  explicit Charts(const World& world) : start_{world.plan.start}, end_{world.last_move} {}

  [[nodiscard]] double step() const {
    Series empty{start_};
    empty.reach(end_);
    return Seconds{empty.width()}.count();
  }

  /// For each bin, the mean over its hours, divided by `scale`. Null where there are none.
  [[nodiscard]] array means(Series series, const Week& hours = {}, double scale = 1) const {
    series.reach(end_);
    array values;
    for (TimePoint from = start_; from < end_; from += series.width()) {
      const Seconds time = hours.working_time(from, std::min(end_, from + series.width()));
      const double mean = series[values.size()] / (time.count() * scale);
      values.push_back(std::isfinite(mean) ? Value(std::round(mean * 1000) / 1000) : Value{});
    }
    return values;
  }

 private:
  TimePoint start_;
  TimePoint end_;
};

Variables buckets_of(const Histogram& histogram) {
  array from;
  array to;
  array counts;
  histogram.for_each([&](double low, double high, std::uint64_t count) {
    from.emplace_back(low);
    to.emplace_back(high);
    counts.emplace_back(count);
  });
  return {{"from", from}, {"to", to}, {"count", counts}};
}

Value charts_of(const World& world, const Cases& cases, const Workforce& workforce) {
  const Charts charts{world};
  Variables diagrams;
  Variables running;
  for (const auto& [id, version] : world.versions) {
    diagrams[version.title()] = version.outline->diagram();
    running[version.title()] = charts.means(version.running);
  }
  Variables queues;
  for (const auto& [role, series] : workforce.queue_lengths()) {
    queues[world.plan.roles[role].element] = charts.means(series);
  }
  Variables utilisation;
  for (const Workforce::Team& team : workforce.teams()) {
    const Staff& staff = *team.crew->staff;
    utilisation[staff.id] = charts.means(team.busy, team.crew->hours, staff.amount);
  }
  return Variables{{"step", charts.step()},        {"cases", charts.means(cases.under_way())},
                   {"running", running},           {"queues", queues},
                   {"utilisation", utilisation},   {"cycle_times", buckets_of(cases.cycle_times())},
                   {"main", world.plan.main->key}, {"diagrams", diagrams}};
}

}  // namespace

void add_figures(Summary& summary, const World& world, const Cases& cases,
                 const Workforce& workforce) {
  cases.report(summary);
  for (const auto& [id, version] : world.versions)
    summary.models[version.title()] = figures_of(version);
  for (const Workforce::Team& team : workforce.teams()) {
    const Crew& crew = *team.crew;
    const TimePoint from = std::min(cases.first_arrival(), world.last_move);
    const double available =
        Seconds{crew.hours.working_time(from, world.last_move)}.count() * crew.staff->amount;
    const double worked = Seconds{team.worked}.count();
    summary.resources[crew.staff->id] = {
        .name = crew.name,
        .pool = crew.pool,
        .amount = crew.staff->amount,
        .utilisation = available > 0 ? worked / available : unmeasured,
        .tasks = counted(team.tasks),
        .worked = worked,
        .available = available,
        .cost = crew.staff->cost_per_hour * worked / 3600};
  }
  summary.charts = charts_of(world, cases, workforce);
}

}  // namespace signalbox::simulation
