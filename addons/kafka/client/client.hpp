#pragma once

#include "client/record.hpp"

#include <signalbox/kafka.hpp>

#include <librdkafka/rdkafka.h>

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stdexcept>
#include <stop_token>

// librdkafka, as blocking calls that throw `Trouble` when the brokers do not answer in time.

namespace signalbox::kafka {

using Steady = std::chrono::steady_clock;
using Offsets = std::map<Place, std::int64_t>;

/// For one request to a broker.
inline constexpr int request_timeout_ms = 4000;

struct Trouble : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Something of librdkafka's or OpenSSL's, with the function that frees it.
template <auto destroy>
struct Destroyer {
  void operator()(auto* held) const { destroy(held); }
};
template <class T, auto destroy>
using Owned = std::unique_ptr<T, Destroyer<destroy>>;

/// Returns early, with false, if a stop is requested.
bool rest(const std::stop_token& stop, Steady::duration time);

/// Why librdkafka refuses this property, if it does.
std::optional<std::string> fault_of(const std::string& name, const std::string& value);

using Queue = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;
using Event = Owned<rd_kafka_event_t, rd_kafka_event_destroy>;
using PlaceList = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

PlaceList list_of(const Offsets& offsets);

inline std::span<rd_kafka_topic_partition_t> entries(const rd_kafka_topic_partition_list_t& list) {
  return {list.elems, static_cast<std::size_t>(list.cnt)};
}

/// Stands for these bytes, in every version and on every machine.
std::uint32_t fingerprint_of(std::string_view bytes);

struct NewTopic {
  std::string name{};
  int partitions = -1;  ///< -1 leaves these two to the broker.
  int replicas = -1;
  Properties config{};
};

/// For a topic that takes any record, and from which neither age nor size removes one.
inline Properties keeping_all() {
  return {{"max.message.bytes", std::to_string(max_record_size)},
          {"retention.ms", "-1"},
          {"retention.bytes", "-1"}};
}

/// What became of a record that was sent.
struct Report {
  bool arrived = false;
  rd_kafka_resp_err_t error = RD_KAFKA_RESP_ERR_NO_ERROR;
  std::int64_t offset = -1;
};

class Client {
 public:
  /// A partition holds the offsets from `low`, and its next record gets `high`.
  struct Extent {
    std::int64_t low = 0;
    std::int64_t high = 0;
  };

  Client(rd_kafka_type_t type, const Properties& properties);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client();

  /// Waits until a broker has answered.
  void connect(const std::stop_token& stop);
  /// How many partitions each topic has.
  std::map<std::string, int> all_topics();
  /// 0 if there is no such topic.
  int partition_count(const std::string& topic);
  Extent extent(const Place& place);
  /// Does nothing if the topic exists, or if this client may not create topics.
  void create(const NewTopic& topic);
  /// Deletes the records of each place that lie before its offset.
  void delete_before(const Offsets& ends);

  /// Queues a record. `poll` fills in its `report`, which must outlive this client.
  rd_kafka_resp_err_t produce(const Record& record, Report* report = nullptr);
  /// Takes in delivery reports and connection errors.
  void poll(std::chrono::milliseconds patience = {});
  /// Says what was expected, and what the connections last suffered.
  [[nodiscard]] Trouble trouble(std::string_view expected, rd_kafka_resp_err_t code);
  [[nodiscard]] rd_kafka_t* handle() const { return handle_; }

 private:
  static void note_error(rd_kafka_t* handle, int code, const char* reason, void* client);
  std::map<std::string, int> topics(rd_kafka_topic_t* only);
  template <class Request>
  Event administer(Request request);

  std::mutex mutex_;
  std::string last_error_;
  rd_kafka_t* handle_ = nullptr;
};

/// Reads the partitions that it is told to, from the offsets that it is told. It never joins its
/// group, so no rebalance can take a partition away, and it never picks an offset by itself.
class Consumer : public Client {
 public:
  struct Commit {
    std::int64_t offset = 0;
    std::string note{};
  };

  struct Fetched {
    /// `corrupt` is a batch that fails its checksum or cannot be decompressed. After it librdkafka
    /// may repeat that batch or pass over others, so the place must be assigned again.
    enum class Kind : std::uint8_t { nothing, record, end, out_of_range, corrupt, error };

    Kind kind = Kind::nothing;
    /// Else only a place and an offset: the next at the `end`, or a `corrupt` batch's first.
    Record record{};
    std::string error{};
  };

  Consumer(Properties properties, const std::string& group);

  void assign(const Offsets& from);
  void pause(const Place& place);
  Fetched next(std::chrono::milliseconds patience);
  /// The end of a partition, as of the last fetch.
  std::int64_t known_end(const Place& place);
  /// The offset of the first record that is no older than this, or else the partition's end.
  std::int64_t offset_at(const Place& place, std::chrono::system_clock::time_point time);

  /// Leaves out the places for which the group has no offset.
  std::map<Place, Commit> committed(const Offsets& places);
  void commit(const Offsets& offsets, const std::string& note);
};

/// Sends batches in order, from one thread at a time. No record times out by itself, which would
/// let those behind it overtake it: when patience runs out, the client is dropped with all of them.
class Producer {
 public:
  explicit Producer(Properties properties);

  /// Returns a report for each record. An error in one is about that record or its batch, such as
  /// its size. Any other is thrown, and then some of the records may have been written.
  std::vector<Report> send(std::span<const Record> records, const std::stop_token& stop);
  /// Returns its offset, and throws for any error.
  std::int64_t send_one(const Record& record, const std::stop_token& stop);
  Client& client();
  void disconnect() { client_.reset(); }

 private:
  void await(std::span<const Report> reports, const std::stop_token& stop);

  Properties properties_;
  std::optional<Client> client_;
};

/// Adds what every producer here relies on: no repeats or reordering, and Java's hash.
Properties for_producing(Properties properties, std::chrono::milliseconds timeout);

}  // namespace signalbox::kafka
