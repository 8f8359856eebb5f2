#pragma once

#include "model/elements/reporter.hpp"
#include "model/elements/scope_context.hpp"

#include <span>
#include <string>
#include <vector>

namespace signalbox::model {

/// Copies a value, or all of them, across the edge of an element: an `in` or an `out`.
struct Mapping {
  std::string source{};  ///< A variable's name; a missing one gives null.
  Expression value{};    ///< Used instead of `source`, if present.
  Expression target{};   ///< Absent for `variables="all"`.
  bool local = false;
  bool transient = false;

  [[nodiscard]] Value read(Context& context) const;
  /// Sets a variable in the way that `local` and `transient` say.
  void assign(ScopeContext& context, std::string_view name, Value given) const;
};

/// The vendor extensions of that name, such as `in`, less those that only give a business key.
std::vector<Mapping> read_mappings(const xml::Element& owner, std::string_view name,
                                   const Reporter& reporter);

/// The business key that an `in` extension gives, if any does.
Expression read_mapped_business_key(const xml::Element& owner, const Reporter& reporter);

/// What `mappings` take out of the context's scope.
Variables map_in(std::span<const Mapping> mappings, ScopeContext& context);

/// Sets the variables that `mappings` make of `result`. If one fails, none is set.
void map_out(std::span<const Mapping> mappings, const Variables& result, ScopeContext& context);

/// Flowable's `variableAggregation`: a list with an object for each run of a repeated element.
struct Aggregation {
  Expression target{};
  std::vector<Mapping> variables{};
  bool overview = false;  ///< The list can be read while the runs go on.
  bool transient = false;

  /// One run's object, without the variables that it lacks.
  [[nodiscard]] Variables collect(Context& context) const;
  /// Sets the finished list.
  void store(ScopeContext& context, boost::json::array runs) const;
};

/// `owner` is the multi-instance characteristics or the repetition rule.
std::vector<Aggregation> read_aggregations(const xml::Element& owner, const Reporter& reporter);

}  // namespace signalbox::model
