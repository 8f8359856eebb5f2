#pragma once

#include "routing/listing.hpp"

#include <algorithm>
#include <vector>

namespace signalbox::server::camunda {

/// The instances that a Camunda query looks in, as the engine's filters. An instance passes at most
/// one of them: there is one for each value of a list, and none if parameters contradict each
/// other.
class InstanceFilters {
 public:
  /// Reads `processDefinitionId`, `processDefinitionKey`, `processDefinitionKeyIn` and
  /// `withoutTenantId`, which holds for everything.
  explicit InstanceFilters(Input& in, std::optional<DefinitionKind> kind = {});

  template <class T>
  InstanceFilters& by(std::string_view parameter, T InstanceFilter::* field) {
    if (const auto value = in_.find<T>(parameter)) narrow(field, {*value});
    return *this;
  }
  template <class T>
  InstanceFilters& by_any(std::string_view parameter, T InstanceFilter::* field) {
    if (auto values = alternatives<T>(parameter); !values.empty()) narrow(field, std::move(values));
    return *this;
  }
  /// A list of which each value will multiply the queries.
  template <class T>
  std::vector<T> alternatives(std::string_view parameter) {
    auto values = in_.get<std::vector<T>>(parameter);
    check_combinations(parameter, values.size());
    return values;
  }
  /// `processInstanceId` and `processInstanceIdIn`.
  InstanceFilters& by_instance();
  /// `active` and `suspended`.
  InstanceFilters& by_suspension();
  /// `a_eq_1,b_eq_2`, whose values are text, or a list of `{name, operator, value}`.
  InstanceFilters& by_variables(std::string_view parameter);
  /// Keeps the instance of a wait or an execution, and has `listing` test `field` for the rest.
  InstanceFilters& by_part(std::string_view parameter, Listing& listing, std::string_view field);

  /// If anything has been asked for since the last of these, only instances of `kind` can have it.
  InstanceFilters& implying(DefinitionKind kind);

  void match_nothing() { all_.clear(); }

  /// A copy of `query` for each filter.
  template <class Query>
  void spread(const Query& query, std::vector<Query>& queries) const {
    for (const InstanceFilter& filter : all_) queries.emplace_back(query).in = filter;
  }
  template <class Query>
  [[nodiscard]] std::vector<Query> spread(const Query& query) const {
    std::vector<Query> queries;
    spread(query, queries);
    return queries;
  }

 private:
  template <class T>
  void narrow(T InstanceFilter::* field, std::vector<T> values) {
    std::vector<InstanceFilter> narrowed;
    for (auto value = values.begin(); value != values.end(); ++value) {
      if (std::find(values.begin(), value, *value) != value) continue;
      for (const InstanceFilter& filter : all_) {
        if (filter.*field != T{} && filter.*field != *value) continue;
        narrowed.emplace_back(filter).*field = *value;
      }
    }
    all_ = std::move(narrowed);
    was_asked_ = true;
  }
  void check_combinations(std::string_view parameter, std::size_t values) const;
  void add_equality(std::string_view name, const Value& value);

  Input& in_;
  std::vector<InstanceFilter> all_;
  bool was_asked_ = false;
};

}  // namespace signalbox::server::camunda
