#include "partitions/deployment_log.hpp"

#include "channels/tracks.hpp"
#include "client/wire.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace signalbox::kafka {
namespace {

using namespace std::chrono_literals;

/// The log is a source as a channel's partition is, and known by its first record too.
constexpr const char* feed = "signalbox:deployments";

/// Nothing for a record that something else has written.
std::optional<Call> call_in(const Record& record) try {
  auto call = wire::decode<Call>(record.body.value_or(""));
  return call.command.empty() ? std::nullopt : std::optional{std::move(call)};
} catch (const Error&) {
  return std::nullopt;
}

Result<std::string> performed(Host& host, std::uint32_t partition, const Call& call,
                              const Origin& origin) {
  std::promise<Result<std::string>> promise;
  auto result = promise.get_future();
  perform(host, partition, call, origin,
          [promise = std::move(promise)](Result<std::string> given) mutable {
            promise.set_value(std::move(given));
          });
  return result.get();
}

}  // namespace

DeploymentLog::DeploymentLog(Host& host, Exchange& exchange)
    : host_{host},
      exchange_{exchange},
      consumer_{host.client, host.share.application},
      writer_{[this](const std::stop_token& stop) { write(stop); }} {}

void DeploymentLog::catch_up() {
  const Place place = host_.deployments();
  const Client::Extent extent = consumer_.extent(place);
  const auto end = static_cast<std::uint64_t>(extent.high);
  if (extent.low > 0) {
    throw Trouble{
        fmt::format("expected the topic '{}' to keep all its records, found the first {} "
                    "deleted",
                    place.topic, extent.low)};
  }
  if (end > 0) {
    const auto first = peek(host_.client, host_.share.application, {{place, 0}}, {})[place];
    if (!first.error.empty()) throw Trouble{first.error};
    source_ = source_name(feed, first.record);
  }
  applied_ = end;
  for (const auto& [partition, engine] : host_.engines) {
    const Track track = stored_tracks(engine, feed)[place];
    if (!track.source.empty() && (track.source != source_ || track.next > extent.high)) {
      if (!host_.share.take_over) {
        throw Trouble{
            fmt::format("partition {}: expected the topic '{}' to hold what the store has "
                        "applied, found it made again or cut short: restore it, or use "
                        "--take-over on all partitions, with stores that hold the same",
                        partition, place.topic)};
      }
      engine.execute(ForgetSource{track.source});
    }
    applied_ = std::min(applied_, source_.empty() ? 0 : watermark_of(engine, source_));
  }
  begun_ = applied_;
  consumer_.assign({{place, static_cast<std::int64_t>(applied_)}});
  for (auto progress = Steady::now(); applied_ < end;) {
    const std::uint64_t before = applied_;
    follow(100ms, [] {});
    if (applied_ > before) progress = Steady::now();
    if (const std::string why = host_.halted(); !why.empty()) throw Trouble{why};
    if (Steady::now() - progress > 20s) {
      throw consumer_.trouble("to read " + place.topic, RD_KAFKA_RESP_ERR__TIMED_OUT);
    }
  }
}

void DeploymentLog::follow(std::chrono::milliseconds patience,
                           const std::function<void()>& deployed) {
  using Kind = Consumer::Fetched::Kind;
  const Consumer::Fetched fetched = consumer_.next(patience);
  try {
    if (fetched.kind == Kind::out_of_range || fetched.kind == Kind::corrupt) {
      throw Trouble{fetched.error};
    }
    if (fetched.kind == Kind::record) apply(fetched.record, deployed);
  } catch (const std::exception& failure) {
    // To pass over an entry that others apply would give this process other ids than theirs.
    host_.halt(fmt::format("expected to follow the topic '{}' at offset {}, found: {}",
                           host_.deployments().topic, applied_, failure.what()));
  }
}

void DeploymentLog::apply(const Record& record, const std::function<void()>& deployed) {
  if (source_.empty()) source_ = source_name(feed, record);
  const Origin origin{source_, static_cast<std::uint64_t>(record.offset), applied_};
  const std::optional<Call> call = call_in(record);
  begun_ = origin.offset + 1;
  std::vector<std::pair<std::uint32_t, Result<std::string>>> results;
  for (const auto& [partition, engine] : host_.engines) {
    if (watermark_of(engine, source_) > origin.offset) continue;
    if (call) {
      const auto& result =
          results.emplace_back(partition, performed(host_, partition, *call, origin)).second;
      if (result) continue;
      if (result.error().code() == ErrorCode::storage) throw Error{result.error()};
    } else {
      engine.log(LogLevel::warning, fmt::format("passing over a foreign record at offset {} of {}",
                                                record.offset, record.place.topic));
    }
    engine.execute(SkipOffsets{}, origin);
  }
  if (call && call->command == "Deploy") deployed();
  {
    const std::scoped_lock lock{mutex_};
    applied_ = origin.offset + 1;
  }
  changed_.notify_all();
  for (const auto& [partition, result] : results) exchange_.answer(partition, *call, result);
}

bool DeploymentLog::await(std::uint64_t position, const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  return changed_.wait(lock, stop, [&] { return applied_ >= position; });
}

void DeploymentLog::append(Call call) {
  std::unique_lock lock{mutex_};
  if (closed_) {
    lock.unlock();
    return exchange_.sent(call, closed());
  }
  unwritten_.push_back(std::move(call));
  changed_.notify_all();
}

void DeploymentLog::write(const std::stop_token& stop) {
  Producer producer{host_.client};
  for (bool last = false; !last;) {
    std::vector<Call> calls;
    {
      std::unique_lock lock{mutex_};
      changed_.wait(lock, stop, [this] { return !unwritten_.empty(); });
      calls.swap(unwritten_);
      last = closed_ = stop.stop_requested();
    }
    std::vector<Record> records;
    records.reserve(calls.size());
    for (const Call& call : calls) {
      records.push_back({.place = host_.deployments(), .body = wire::encode(call)});
    }
    std::vector<Result<Done>> outcomes;
    try {
      for (const Report& report : producer.send(records, stop)) {
        outcomes.push_back(report.error == RD_KAFKA_RESP_ERR_NO_ERROR
                               ? Result<Done>{Done{}}
                               : Error{ErrorCode::limit_exceeded, rd_kafka_err2str(report.error)});
      }
    } catch (const Trouble& trouble) {
      outcomes.assign(calls.size(), Error{ErrorCode::storage, fmt::format("{}; the command may or "
                                                                          "may not take effect",
                                                                          trouble.what())});
    }
    for (std::size_t at = 0; at < calls.size(); ++at) exchange_.sent(calls[at], outcomes[at]);
  }
}

}  // namespace signalbox::kafka
