#include "partitions/exchange.hpp"

#include "channels/site.hpp"
#include "client/wire.hpp"

#include <fmt/core.h>

namespace signalbox::kafka {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_pending = 16'384;
constexpr auto call_timeout = 30s;

/// A caller waits for each of these records, and none is of use once the lease has run out.
Properties for_calls(Properties properties) {
  properties["linger.ms"] = "0";
  return for_producing(std::move(properties), Ownership::lease);
}

Offsets ends_of(const Host& host, Consumer* asked) {
  Offsets ends;
  for (const auto& [partition, engine] : host.engines) {
    const Place place = place_in(host.calls_topic(), partition);
    ends[place] = asked == nullptr ? RD_KAFKA_OFFSET_END : asked->extent(place).high;
  }
  return ends;
}

}  // namespace

struct Exchange::Packet {
  Call call{};
  std::int64_t term = 0;  ///< A call is for this owner, and for no successor.
  std::optional<std::uint32_t> answer_from{};
  std::optional<ErrorCode> refusal{};
  std::string result{};  ///< Or the refusal's message.
};

Exchange::Exchange(Host& host, const Ownership& ownership)
    : host_{host},
      ownership_{ownership},
      consumer_{host.client, host.share.application},
      producer_{RD_KAFKA_PRODUCER, for_calls(host.client)},
      last_number_{random_number() >> 1U} {
  consumer_.assign(ends_of(host, &consumer_));
}

Exchange::~Exchange() {
  stop();
  rd_kafka_flush(producer_.handle(), 1000);
}

void Exchange::start() {
  thread_ = std::jthread{[this](const std::stop_token& stop) {
    using Kind = Consumer::Fetched::Kind;
    for (auto sweep_due = Steady::now(); !stop.stop_requested();) {
      const Consumer::Fetched fetched = consumer_.next(50ms);
      if (fetched.kind == Kind::record) receive(fetched.record);
      if (fetched.kind == Kind::out_of_range || fetched.kind == Kind::corrupt) {
        consumer_.assign(ends_of(host_, nullptr));
      }
      if (Steady::now() < sweep_due) continue;
      producer_.poll();
      sweep(false);
      sweep_due = Steady::now() + 200ms;
    }
  }};
}

void Exchange::stop() {
  thread_ = {};
  sweep(true);
}

bool Exchange::open(Call& call, Pending pending) {
  std::unique_lock lock{mutex_};
  if (!stopped_ && pending_.size() < most_pending) {
    call.caller = host_.engines.begin()->first;
    call.number = ++last_number_;
    pending_.emplace(call.number, std::move(pending));
    return true;
  }
  const bool stopped = stopped_;
  lock.unlock();
  pending.done(stopped ? closed()
                       : Error{ErrorCode::overloaded,
                               fmt::format("expected at most {} commands under way to other "
                                           "partitions: wait for some to be answered",
                                           most_pending)});
  return false;
}

template <class Change>
void Exchange::update(std::uint64_t number, Change change) {
  std::unique_lock lock{mutex_};
  const auto found = pending_.find(number);
  if (found == pending_.end()) return;
  change(found->second);
  if (found->second.sending || !found->second.awaited.empty()) return;
  Pending ended = std::move(pending_.extract(found).mapped());
  lock.unlock();
  ended.done(ended.refusal ? Result<Answers>{*ended.refusal} : std::move(ended.answers));
}

void Exchange::ask(std::span<const std::uint32_t> partitions, Call call, Duration longer,
                   Callback<Answers> done) {
  std::map<std::uint32_t, std::optional<std::int64_t>> terms;
  for (const std::uint32_t partition : partitions) {
    const bool is_own = host_.engines.contains(partition);
    terms[partition] = is_own ? std::nullopt : ownership_.term_of(partition);
    if (is_own || terms[partition]) continue;
    return done(Error{ErrorCode::overloaded,
                      fmt::format("expected partition {} to be running, found no sign of it: start "
                                  "it, or check the brokers",
                                  partition)});
  }
  const auto deadline = Steady::now() + call_timeout + std::min<Duration>(longer, 24h);
  if (!open(call, {std::move(done), deadline, terms})) return;
  for (const auto& [partition, term] : terms) {
    if (term) {
      post(partition, {call, *term});
    } else {
      perform(host_, partition, call, {},
              [this, from = partition, caller = call.address()](const Result<std::string>& result) {
                answer(from, caller, result);
              });
    }
  }
}

bool Exchange::await_all(Call& call, Callback<Answers> done) {
  Pending pending{
      .done = std::move(done), .deadline = Steady::now() + call_timeout, .sending = true};
  for (std::uint32_t partition = 0; partition < host_.share.count; ++partition) {
    if (const auto term = ownership_.term_of(partition)) {
      pending.awaited[partition] = term;
    } else {
      pending.answers.silent.push_back(partition);
    }
  }
  return open(call, std::move(pending));
}

void Exchange::sent(const Call& call, const Result<Done>& outcome) {
  update(call.number, [&](Pending& pending) {
    pending.sending = false;
    if (outcome) return;
    pending.refusal = outcome.error();
    pending.awaited.clear();
  });
}

void Exchange::answer(std::uint32_t from, const Call& call, const Result<std::string>& result) {
  if (!host_.engines.contains(call.caller)) {
    Packet packet{.call = call.address(), .answer_from = from};
    if (!result) packet.refusal = result.error().code();
    packet.result = result ? result.value() : std::string{result.error().message()};
    return post(call.caller, packet);
  }
  update(call.number, [&](Pending& pending) {
    if (pending.awaited.erase(from) == 0) return;
    if (result) {
      pending.answers.results.push_back(result.value());
    } else if (!pending.refusal) {
      pending.refusal = result.error();
    }
  });
}

void Exchange::post(std::uint32_t partition, const Packet& packet) {
  const auto code = producer_.produce(
      {.place = place_in(host_.calls_topic(), partition), .body = wire::encode(packet)});
  if (code == RD_KAFKA_RESP_ERR_NO_ERROR) return;
  if (code == RD_KAFKA_RESP_ERR__FATAL) {
    host_.halt(producer_.trouble("to write to " + host_.calls_topic(), code).what());
  }
  const bool too_large = code == RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE;
  const Error refusal{too_large ? ErrorCode::limit_exceeded : ErrorCode::overloaded,
                      fmt::format("expected Kafka to carry a command and its answer, found: {}",
                                  rd_kafka_err2str(code))};
  if (!packet.answer_from) {
    answer(partition, packet.call, refusal);
  } else if (too_large && !packet.refusal) {
    answer(*packet.answer_from, packet.call, refusal);
  }
}

void Exchange::receive(const Record& record) {
  const auto here = static_cast<std::uint32_t>(record.place.partition);
  Packet packet;
  try {
    packet = wire::decode<Packet>(record.body.value_or(""));
  } catch (const Error& error) {
    return host_.first().log(LogLevel::warning, to_string(record.place) + ": " + error.what());
  }
  if (packet.answer_from) {
    packet.call.caller = here;
    answer(*packet.answer_from, packet.call,
           packet.refusal ? Result<std::string>{Error{*packet.refusal, packet.result}}
                          : std::move(packet.result));
  } else if (ownership_.term_of(here) == packet.term) {
    perform(host_, here, packet.call, {},
            [this, here, caller = packet.call.address()](const Result<std::string>& result) {
              answer(here, caller, ownership_.holds() ? result : lease_lost_meanwhile());
            });
  }
}

void Exchange::soon(std::function<void()> task) {
  std::unique_lock lock{mutex_};
  if (!stopped_) return tasks_.push_back(std::move(task));
  lock.unlock();
  task();
}

/// Gives up on the partitions that have gone silent or changed hands.
void Exchange::sweep(bool stopping) {
  std::vector<std::uint64_t> numbers;
  std::vector<std::function<void()>> tasks;
  {
    const std::scoped_lock lock{mutex_};
    stopped_ = stopping;
    tasks.swap(tasks_);
    for (const auto& [number, pending] : pending_) numbers.push_back(number);
  }
  for (const std::uint64_t number : numbers) {
    update(number, [&](Pending& pending) {
      const bool over = stopping || Steady::now() > pending.deadline;
      std::erase_if(pending.awaited, [&](const auto& awaited) {
        const auto& [partition, term] = awaited;
        const bool silent = over || (term && term != ownership_.term_of(partition));
        if (silent) pending.answers.silent.push_back(partition);
        return silent;
      });
    });
  }
  for (const auto& task : tasks) task();
}

}  // namespace signalbox::kafka
