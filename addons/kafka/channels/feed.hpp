#pragma once

#include "channels/channel_file.hpp"
#include "channels/flight.hpp"
#include "channels/site.hpp"

#include <memory>
#include <stop_token>
#include <string>
#include <thread>

namespace signalbox::kafka {

/// What a feed gives its records to, on the feed's thread.
class Taker {
 public:
  virtual ~Taker() = default;

  /// Reading begins, or begins again from the store's offsets. It waits as long as this throws.
  virtual void begin() = 0;
  virtual void take(Ticket ticket, const std::stop_token& stop) = 0;
  /// Makes a dead letter of the ticket's record.
  virtual void reject(Ticket ticket, std::string_view reason) const = 0;
};

/// Reads a site's share of some topics from where its store says, on a thread of its own. After any
/// trouble it begins again from there, with a new consumer.
class Feed {
 public:
  struct Plan {
    const Site& site;
    std::string name;
    Selection selection;
    Translation client;
    std::shared_ptr<Taker> taker;
    std::shared_ptr<Health> health;
  };

  explicit Feed(Plan plan);

  /// The destructor does this too, and waits for the records in flight.
  void request_stop() { thread_.request_stop(); }

 private:
  std::jthread thread_;
};

}  // namespace signalbox::kafka
