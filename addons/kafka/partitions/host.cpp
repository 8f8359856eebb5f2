#include "partitions/host.hpp"

#include "client/properties.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace signalbox::kafka {
namespace {

using namespace std::chrono_literals;

/// Brokers that are starting, and topics that are new, take a moment.
template <class Request>
void patiently(Request request) {
  for (const auto deadline = Steady::now() + 10s;; rest({}, 100ms)) {
    try {
      return request();
    } catch (const Trouble&) {
      if (Steady::now() > deadline) throw;
    }
  }
}

Error changed_count(const std::string& topic, int expected, int found) {
  return {ErrorCode::invalid_state,
          fmt::format("expected {} partition(s), found {} in the topic '{}': an application keeps "
                      "its count, since that decides where each key lives",
                      expected, found, topic)};
}

}  // namespace

Host::Host(const Options& options, Settings kafka, Share wanted)
    : settings{std::move(kafka)},
      share{std::move(wanted)},
      client{translate(settings).native},
      folder{options.store} {
  if (share.partitions.empty() || folder.empty() || share.application.empty()) {
    throw Error{ErrorCode::invalid_argument,
                "expected an application's name, partitions to run, and a folder for their stores"};
  }
  client["allow.auto.create.topics"] = "false";
  // A letter above the host's `max.request.size` would hold up all behind it for good.
  client.erase("message.max.bytes");
  Consumer brokers{client, share.application};
  patiently([&] {
    brokers.connect({});
    settle_count(brokers.partition_count(owners_topic()));
  });
  open(options);
  create_topics(brokers);
}

void Host::settle_count(int existing) {
  const std::set<std::uint32_t> mine{share.partitions.begin(), share.partitions.end()};
  if (share.count == 0) {
    share.count = static_cast<std::uint32_t>(existing > 0 ? existing : std::ssize(mine));
  }
  if (existing > 0 && std::cmp_not_equal(existing, share.count)) {
    throw changed_count(owners_topic(), static_cast<int>(share.count), existing);
  }
  if (*mine.rbegin() >= share.count) {
    throw Error{ErrorCode::invalid_argument,
                fmt::format("expected partitions below the application's count of {}, found {}{}",
                            share.count, *mine.rbegin(),
                            existing > 0 ? "" : ": give the count of the whole application")};
  }
}

void Host::open(Options options) {
  const auto log = options.log;
  for (const std::uint32_t index : share.partitions) {
    options.store = store_of(index);
    options.partition = {index, share.count, [count = share.count](std::string_view key) {
                           return partition_of(key, count);
                         }};
    if (log) {
      options.log = [log, index](LogLevel level, std::string_view line) {
        log(level, fmt::format("partition {}: {}", index, line));
      };
    }
    engines.try_emplace(index, options);
  }
  for (const std::string& line : translate(settings).warnings) first().log(LogLevel::warning, line);
}

void Host::create_topics(Consumer& brokers) const {
  const auto count = static_cast<int>(share.count);
  const std::string large = std::to_string(max_record_size);
  const std::string hour = "3600000";
  const std::vector<NewTopic> topics{
      {owners_topic(), count, -1, {{"cleanup.policy", "compact"}, {"segment.ms", hour}}},
      {deployments().topic, 1, -1, keeping_all()},
      {letters_topic(), count, -1, keeping_all()},
      {calls_topic(),
       count,
       -1,
       {{"max.message.bytes", large}, {"retention.ms", hour}, {"segment.ms", hour}}}};
  for (const NewTopic& topic : topics) {
    patiently([&] {
      int found = brokers.partition_count(topic.name);
      if (found == 0) {
        brokers.create(topic);
        found = brokers.partition_count(topic.name);
      }
      if (found == 0) {
        throw Trouble{fmt::format(
            "expected the topic '{}' or the right to create it, found neither", topic.name)};
      }
      if (found != topic.partitions) throw changed_count(topic.name, topic.partitions, found);
      for (int partition = 0; partition < found; ++partition)
        brokers.extent({topic.name, partition});
    });
  }
}

void Host::trim_letters() const {
  Consumer group{client, letters_topic()};
  Offsets places;
  for (const std::uint32_t partition : share.partitions)
    places[place_in(letters_topic(), partition)];
  const auto week_ago = std::chrono::system_clock::now() - std::chrono::weeks{1};
  Offsets ends;
  for (const auto& [place, read] : group.committed(places)) {
    const std::int64_t end = std::min(read.offset, group.offset_at(place, week_ago));
    if (end > group.extent(place).low) ends[place] = end;
  }
  if (!ends.empty()) group.delete_before(ends);
}

void Host::halt(const std::string& why) {
  const std::scoped_lock lock{mutex_};
  if (halted_.empty()) halted_ = why;
}

std::string Host::halted() const {
  const std::scoped_lock lock{mutex_};
  return halted_;
}

}  // namespace signalbox::kafka
