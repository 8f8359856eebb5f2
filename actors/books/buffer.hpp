#pragma once

#include "actors/books/deadlines.hpp"
#include "actors/routing/journal.hpp"
#include "actors/sets/subscription_set.hpp"

#include <signalbox/options.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

namespace signalbox::actors {

/// The search for the waits that an envelope is meant for.
Search search_for(const model::Envelope& envelope);

/// Messages and events that have reached no one: those that wait out their time to live, and a log
/// of the others.
class Buffer {
 public:
  Buffer(persistence::Reader& reader, Journal& journal, Sets& sets, const Options& options);

  /// Throws `limit_exceeded` if it is full.
  void keep(persistence::BufferedRecord record, Cause cause);
  /// Gives it to its set, which looks for a wait at once if there is a cause.
  void offer(std::uint64_t id, Cause cause);
  void offer_all();
  void remove(std::uint64_t id);
  [[nodiscard]] const model::Envelope& envelope(std::uint64_t id) const {
    return kept_.at(id)->envelope;
  }

  [[nodiscard]] std::size_t size() const { return kept_.size(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] std::uint64_t logged() const { return logged_; }
  [[nodiscard]] TimePoint next() const { return expiries_.next(); }
  /// Moves up to `limit` whose time is over to the log.
  void expire(TimePoint now, std::size_t limit);
  void log(const model::Envelope& envelope, TimePoint received, std::string reason,
           std::optional<TimePoint> expired = {});

 private:
  void hold(std::uint64_t id, persistence::BufferedRecord record);

  Journal& journal_;
  Sets& sets_;
  const Options& options_;
  std::size_t bytes_ = 0;
  boost::unordered_flat_map<std::uint64_t, std::unique_ptr<persistence::BufferedRecord>> kept_;
  Deadlines<std::uint64_t> expiries_;
  std::uint64_t logged_ = 0;
};

}  // namespace signalbox::actors
