#include "partitions/application.hpp"

#include "client/wire.hpp"

#include <fmt/core.h>
#include <boost/pfr/core.hpp>

#include <algorithm>

namespace signalbox::kafka {
namespace {

template <class Counts>
void add_each(Counts& sum, const Counts& more) {
  boost::pfr::for_each_field(sum, [&](auto& field, auto index) {
    field += boost::pfr::get<decltype(index)::value>(more);
  });
}

void add(Metrics& sum, const Metrics& more) {
  const std::size_t deployments = std::max(sum.population.deployments, more.population.deployments);
  add_each(sum.population, more.population);
  sum.population.deployments = deployments;
  sum.commits.count += more.commits.count;
  sum.commits.time += more.commits.time;
  sum.commits.longest = std::max(sum.commits.longest, more.commits.longest);
  std::ranges::transform(sum.commits.within, more.commits.within, sum.commits.within.begin(),
                         std::plus{});
  sum.commits.store_bytes += more.commits.store_bytes;
  sum.commands += more.commands;
  sum.refusals += more.refusals;
  sum.overloaded += more.overloaded;
  sum.in_flight += more.in_flight;
  sum.queued += more.queued;
  sum.callbacks += more.callbacks;
  if (sum.stopped.empty()) sum.stopped = more.stopped;
}

}  // namespace

Application::Application(const Options& options, Settings settings, Share share)
    : host{options, std::move(settings), std::move(share)},
      ownership{host},
      exchange{host, ownership},
      deployments{host, exchange},
      keeps_start_subscriptions_{options.keep_start_subscriptions} {
  try {
    start();
  } catch (...) {
    close();
    throw;
  }
}

void Application::start() {
  ownership.claim();
  deployments.catch_up();
  for (auto& [partition, engine] : host.engines) {
    Member& member = members_.emplace_back(
        Site{engine, host.settings, ownership.lineage_of(partition), true, partition,
             host.share.count, [this] { return ownership.holds(); }});
    member.channels.refresh();
    member.post.emplace(host, member.site, member.channels, exchange, deployments);
  }
  exchange.start();
  keeper_ = std::jthread{[this](const std::stop_token& stop) { keep(stop); }};
  trimmer_ = std::jthread{[this](const std::stop_token& stop) { trim_letters(stop); }};
}

void Application::refresh() {
  for (Member& member : members_) {
    member.channels.refresh();
    member.post->retry_if_stalled();
  }
}

/// Follows the deployments until a stop or a halt.
void Application::keep(const std::stop_token& stop) {
  for (auto refresh_due = Steady::now(); host.halted().empty();) {
    if (stop.stop_requested()) return;
    deployments.follow(refresh_interval, [this] { refresh(); });
    if (Steady::now() < refresh_due) continue;
    refresh_due = Steady::now() + refresh_interval;
    try {
      refresh();
    } catch (const std::exception& failure) {
      host.halt(failure.what());
    }
  }
  host.first().log(LogLevel::error, "stopping: " + host.halted());
  request_stop();
  for (auto& [partition, engine] : host.engines) engine.close();
  if (host.share.on_halt) host.share.on_halt(host.halted());
}

void Application::trim_letters(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  Health health{host.first(), fmt::format("deleting old letters from '{}'", host.letters_topic())};
  do {
    try {
      host.trim_letters();
      health.set_failure("");
    } catch (const Trouble& trouble) {
      health.set_failure(trouble.what());
    }
  } while (rest(stop, health.failure().empty() ? 60min : 1min));
}

void Application::request_stop() {
  for (Member& member : members_) {
    member.channels.request_stop();
    if (member.post) member.post->request_stop();
  }
}

void Application::close() {
  closing_ = true;
  deployments.stop();
  keeper_ = {};
  trimmer_ = {};
  request_stop();
  members_.clear();
  exchange.stop();
  ownership.release();
  for (auto& [partition, engine] : host.engines) engine.close();
}

void Application::check_running() const {
  if (closing_) throw closed();
  if (const std::string why = host.halted(); !why.empty()) {
    throw Error{ErrorCode::invalid_state, why};
  }
  if (!ownership.holds()) throw no_lease();
}

std::uint32_t Application::next_own() {
  return host.share.partitions[own_turn_++ % host.share.partitions.size()];
}

void Application::broadcast(Call call, Callback<Answers> done) {
  if (!exchange.await_all(call, std::move(done))) return;
  // Always through the same partition, so that broadcasts keep their order.
  host.first().execute_async(
      PublishEvent{std::string{partition_channel},
                   call.command,
                   wire::encode(call),
                   {{"letter", Call::kind}}},
      [this, sent = call.address()](const Result<Done>& outcome) { exchange.sent(sent, outcome); });
}

void Application::tell_all_in_order(Call call, Callback<Answers> done) {
  if (exchange.await_all(call, std::move(done))) deployments.append(std::move(call));
}

void Application::prepare(Deploy& deploy) const {
  require_sound(check(deploy.resources, host.settings, true));
  if (!deploy.keep_start_subscriptions)
    deploy.keep_start_subscriptions = keeps_start_subscriptions_;
}

std::vector<ChannelStatus> Application::status() const {
  std::vector<ChannelStatus> all;
  for (const Member& member : members_) {
    std::ranges::move(member.channels.status(), std::back_inserter(all));
    all.push_back(member.post->status());
  }
  return all;
}

Partitions::Partitions(const Options& engine, Settings kafka, Share share) try
    : application_{std::make_unique<Application>(engine, std::move(kafka), std::move(share))} {
} catch (const Trouble& trouble) {
  throw Error{ErrorCode::invalid_state, trouble.what()};
}

Partitions::~Partitions() = default;

std::vector<Engine*> Partitions::engines() const {
  std::vector<Engine*> all;
  for (auto& [partition, engine] : application_->host.engines) all.push_back(&engine);
  return all;
}

Metrics Partitions::metrics() const {
  Metrics sum{.stopped = application_->host.halted()};
  if (sum.stopped.empty() && !application_->ownership.holds()) sum.stopped = no_lease().message();
  for (const Engine* engine : engines()) add(sum, engine->metrics());
  return sum;
}

std::vector<ChannelStatus> Partitions::status() const {
  return application_->status();
}

}  // namespace signalbox::kafka
