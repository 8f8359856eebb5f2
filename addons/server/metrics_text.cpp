#include "metrics_text.hpp"

#include <fmt/core.h>

#include <string_view>

namespace signalbox::server {
namespace {

struct Figure {
  std::string_view name;  ///< That of a counter ends in `_total`.
  std::uint64_t value;
  std::string_view help;
};

std::string heading(std::string_view name, std::string_view type, std::string_view help) {
  return fmt::format("# HELP signalbox_{0} {2}\n# TYPE signalbox_{0} {1}\n", name, type, help);
}

std::string figures_text(const Metrics& metrics, const Traffic& traffic) {
  const Metrics::Population& now = metrics.population;
  const auto figures = std::to_array<Figure>({
      {"up", metrics.stopped.empty() ? 1U : 0U, "Whether the engine takes commands."},
      {"deployments", now.deployments, "Deployments."},
      {"instances", now.instances, "Instances that have not ended."},
      {"subscriptions", now.subscriptions, "Waits for messages, signals and events."},
      {"tasks", now.tasks, "Open user tasks."},
      {"timers", now.timers, "Open timers."},
      {"jobs", now.jobs, "Open jobs."},
      {"incidents", now.incidents, "Open incidents."},
      {"buffered_messages", now.buffered, "Buffered messages and events."},
      {"buffered_bytes", now.buffered_bytes, "Their keys and variables."},
      {"instances_started_total", now.started, "Instances started."},
      {"instances_ended_total", now.ended, "Instances completed or cancelled."},
      {"unmatched_total", now.unmatched, "Messages and events that reached nothing."},
      {"commands_total", metrics.commands, "Commands and queries admitted."},
      {"refusals_total", metrics.refusals, "Admitted commands that were answered with an error."},
      {"overloaded_total", metrics.overloaded, "Commands not admitted, for want of room."},
      {"commands_in_flight", metrics.in_flight, "What counts against the engine's limit."},
      {"commands_queued", metrics.queued, "Commands that the router has yet to collect."},
      {"callbacks_queued", metrics.callbacks, "Batches of answers that wait to be given."},
      {"store_bytes", metrics.commits.store_bytes, "The size of the store."},
      {"http_connections", traffic.connections, "Open connections."},
  });
  std::string text;
  for (const auto& [name, value, help] : figures) {
    text += heading(name, name.ends_with("_total") ? "counter" : "gauge", help);
    text += fmt::format("signalbox_{} {}\n", name, value);
  }
  return text;
}

std::string commits_text(const Metrics::Commits& commits) {
  using Seconds = std::chrono::duration<double>;
  std::string text = heading("commit_seconds", "histogram", "How long group commits take.");
  for (std::size_t i = 0; i < commits.within.size(); ++i) {
    text += fmt::format("signalbox_commit_seconds_bucket{{le=\"{}\"}} {}\n",
                        Seconds{Metrics::Commits::bounds.at(i)}.count(), commits.within.at(i));
  }
  return text + fmt::format(
                    "signalbox_commit_seconds_bucket{{le=\"+Inf\"}} {0}\n"
                    "signalbox_commit_seconds_sum {1}\nsignalbox_commit_seconds_count {0}\n",
                    commits.count, Seconds{commits.time}.count());
}

std::string responses_text(const Traffic& traffic) {
  std::string text = heading("http_responses_total", "counter", "Responses, by class of status.");
  for (const std::size_t digit : {2, 4, 5}) {
    text += fmt::format("signalbox_http_responses_total{{status=\"{}xx\"}} {}\n", digit,
                        traffic.responses.at(digit));
  }
  return text;
}

}  // namespace

std::string metrics_text(const Metrics& metrics, const Traffic& traffic) {
  return figures_text(metrics, traffic) + commits_text(metrics.commits) + responses_text(traffic);
}

}  // namespace signalbox::server
