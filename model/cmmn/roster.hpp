#pragma once

#include "model/cmmn/case_plan.hpp"
#include "model/cmmn/status.hpp"

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <tuple>
#include <utility>

namespace signalbox::model::cmmn {

using Scopes = boost::container::small_vector<const Scope*, 8>;

/// The index of a case's plan item instances, which spares a step from looking at any that its
/// change does not concern. It is built from the scopes, and never stored.
class Roster final : public State::Derived {
 public:
  /// The state's own, built if it has none.
  static Roster& of(State& state, const CasePlan& plan);

  explicit Roster(const CasePlan& plan) : plan_{plan} {}

  /// Around each change of a scope's status, remove it and add it again.
  void add(const Scope& scope);
  void remove(const Scope& scope);

  /// The instances of an item in those phases, directly in `stage` or, if that is null, anywhere.
  [[nodiscard]] Scopes find(ElementIndex item, Phases phases, const Scope* stage = nullptr) const;
  /// Those at any depth in `top`, which may be one of them.
  [[nodiscard]] Scopes find_under(ElementIndex item, Phases phases, const Scope& top) const;
  /// One of those that `find` would give, or null.
  [[nodiscard]] const Scope* first(ElementIndex item, Phases phases,
                                   const Scope* stage = nullptr) const;
  /// How many instances of a repeating item the stage has.
  [[nodiscard]] std::size_t count(ElementIndex item, const Scope& stage) const;

  /// The firmest hold among the stage's children, less those that are yet to be weighed, and those
  /// that are running and `excusable`.
  [[nodiscard]] Hold known_hold(const Scope& stage) const;
  /// A child whose hold depends on expressions that have not been evaluated; or null.
  [[nodiscard]] const Scope* next_to_weigh(const Scope& stage) const;
  void weigh(const Scope& scope, Hold hold);
  /// Has it weighed again.
  void doubt(const Scope& scope);

  /// Which of a listener's users last proved it needed, so that the search can go on from there.
  std::size_t& last_user(ElementIndex listener) { return last_users_[listener]; }

 private:
  struct Entry {
    ElementIndex item = 0;
    Phase phase = Phase::active;
    ScopeNumber stage{};
    ScopeNumber number{};
    const Scope* scope = nullptr;

    bool operator<(const Entry& other) const {
      return std::tie(item, phase, stage, number) <
             std::tie(other.item, other.phase, other.stage, other.number);
    }
  };
  struct Tally {
    std::int32_t loose = 0;
    std::int32_t firm = 0;
  };

  static Entry entry_of(const Scope& scope);
  void tally(const Scope& scope, std::int32_t change);
  void tally(const Scope& scope, Hold hold, std::int32_t change);
  void collect(Scopes& found, ElementIndex item, Phases phases, const Scope* stage,
               std::size_t most) const;

  const CasePlan& plan_;
  std::set<Entry> entries_;
  std::set<Entry>::node_type spare_;
  /// By stage and scope.
  std::map<std::pair<ScopeNumber, ScopeNumber>, const Scope*> unweighed_;
  boost::unordered_flat_map<ScopeNumber, Hold> weights_;
  Tally case_tally_;
  boost::unordered_flat_map<ScopeNumber, Tally> stage_tallies_;
  boost::unordered_flat_map<std::pair<ScopeNumber, ElementIndex>, std::int32_t> counts_;
  boost::unordered_flat_map<ElementIndex, std::size_t> last_users_;
};

}  // namespace signalbox::model::cmmn
