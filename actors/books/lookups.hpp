#pragma once

#include "actors/books/census.hpp"
#include "actors/books/directory.hpp"
#include "actors/instances/views.hpp"
#include "model/deployment/catalog.hpp"

#include <cstdint>
#include <list>
#include <optional>
#include <span>
#include <string>

namespace signalbox::actors {

/// An index of the instances by the value of one variable, or of those at one element.
class Lookup {
 public:
  struct Topic {
    enum class Kind : std::uint8_t { variable, element };

    Kind kind = Kind::variable;
    std::string name{};

    friend bool operator==(const Topic&, const Topic&) = default;
  };

  /// The variable's fingerprint, or how many executions and waits are at the element. 0 is none.
  using Reading = std::uint64_t;

  explicit Lookup(Topic topic) : topic_{std::move(topic)} {}

  [[nodiscard]] const Topic& topic() const { return topic_; }
  /// Of a variable that has this value.
  [[nodiscard]] Reading reading_of(const Value& value) const;
  [[nodiscard]] Reading read(const Subject& subject) const;
  /// After a step. Nothing if that has left the reading as it was.
  [[nodiscard]] std::optional<Reading> read_again(const Subject& subject,
                                                  std::span<const Tally> tallies,
                                                  const model::Catalog& catalog,
                                                  bool is_complete) const;
  void set(InstanceId instance, Reading reading);

  /// The instances with that reading, or for an element with any. Nothing if there are more than
  /// `most`.
  [[nodiscard]] std::optional<Directory::Ids> find(Reading reading, std::size_t most) const;

 private:
  [[nodiscard]] std::uint64_t key_of(Reading reading) const;

  Topic topic_;
  LargeMap<InstanceId, Reading, NeighbourHash> readings_;
  Postings<InstanceId> instances_;
};

/// The lookups that queries have asked for since the engine was opened. Each is filled from the
/// store on a reader's thread, and the steps taken meanwhile are laid over that.
class Lookups {
 public:
  [[nodiscard]] bool empty() const { return complete_.empty() && !filling_; }
  /// Null unless it is complete.
  const Lookup* find(const Lookup::Topic& topic);
  /// False while another is being filled.
  bool begin(Lookup::Topic topic);
  /// With nothing, the filling has failed.
  void finish(std::optional<Lookup> filled);

  void note_step(const Subject& subject, std::span<const Tally> tallies,
                 const model::Catalog& catalog);

 private:
  struct Filling {
    Lookup lookup;  ///< Stays empty.
    boost::unordered_flat_map<InstanceId, Lookup::Reading> meanwhile{};
  };

  std::list<Lookup> complete_;  ///< The one used last comes first.
  std::optional<Filling> filling_;
};

}  // namespace signalbox::actors
