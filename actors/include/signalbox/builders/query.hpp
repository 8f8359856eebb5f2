#pragma once

#include <signalbox/builders/builder.hpp>

#include <cstddef>
#include <optional>
#include <vector>

namespace signalbox {

/// The terminal calls of every query.
template <class Self, class Command, class Item>
class Query : public Builder<Self, Command> {
 public:
  using Builder<Self, Command>::Builder;
  using Items = std::vector<Item>;

  Items list() { return run({}).items; }
  Items list_page(std::size_t first, std::size_t limit) { return run({first, limit}).items; }
  std::size_t count() { return run({.count_only = true}).count; }
  /// Empty if nothing matches. Throws `ambiguous` if several do.
  std::optional<Item> single_result() { return only(run({.limit = 2})); }

  void list_async(Callback<Items> done) { run_async({}, items, std::move(done)); }
  void list_page_async(std::size_t first, std::size_t limit, Callback<Items> done) {
    run_async({first, limit}, items, std::move(done));
  }
  void count_async(Callback<std::size_t> done) {
    run_async({.count_only = true}, size, std::move(done));
  }
  void single_result_async(Callback<std::optional<Item>> done) {
    run_async({.limit = 2}, only, std::move(done));
  }

 private:
  static Items items(Page<Item>&& page) { return std::move(page.items); }
  static std::size_t size(Page<Item>&& page) { return page.count; }
  static std::optional<Item> only(Page<Item>&& page) {
    if (page.count > 1) throw Error{ErrorCode::ambiguous, "expected one result, found several"};
    if (page.count == 0) return std::nullopt;
    return std::move(page.items.front());
  }

  Page<Item> run(Paging paging) {
    this->command_.paging = paging;
    return this->executor_->execute(this->command_);
  }

  template <class T>
  void run_async(Paging paging, T (*pick)(Page<Item>&&), Callback<T> done) {
    this->command_.paging = paging;
    this->executor_->execute_async(this->command_,
                                   [pick, done = std::move(done)](Result<Page<Item>> page) mutable {
                                     done([&]() -> Result<T> {
                                       try {
                                         return pick(std::move(page).value());
                                       } catch (const Error& error) {
                                         return error;
                                       }
                                     }());
                                   });
  }
};

/// A query that looks inside instances. With an instance id or a business key it costs the same at
/// any population. History is indexed by instance id alone.
template <class Self, class Command, class Item>
class QueryInInstances : public Query<Self, Command, Item> {
 public:
  using Query<Self, Command, Item>::Query;

  Self& instance_id(InstanceId id) { return this->set(in().instance, id); }
  Self& business_key(std::string key) { return this->set(in().business_key, std::move(key)); }
  Self& definition_key(std::string key) { return this->set(in().definition_key, std::move(key)); }
  Self& definition_id(DefinitionId id) { return this->set(in().definition, id); }
  Self& version_tag(std::string tag) { return this->set(in().version_tag, std::move(tag)); }
  Self& newest_first() { return this->set(in().newest_first, true); }
  /// Only instances that come later. Unlike `first`, it pages through a million at an even cost.
  Self& after(InstanceId id) { return this->set(in().after, id); }
  Self& suspended() { return this->set(in().suspended, true); }
  Self& active() { return this->set(in().suspended, false); }
  template <class T>
  Self& variable_value_equals(std::string_view name, T&& value) {
    return this->put(in().variables_equal, name, std::forward<T>(value));
  }

  // The same filters under the names of Camunda and Flowable.
  Self& process_instance_id(InstanceId id) { return instance_id(id); }
  Self& case_instance_id(InstanceId id) { return instance_id(id); }
  Self& process_instance_business_key(std::string key) { return business_key(std::move(key)); }
  Self& case_instance_business_key(std::string key) { return business_key(std::move(key)); }
  Self& process_definition_id(DefinitionId id) { return definition_id(id); }
  Self& case_definition_id(DefinitionId id) { return definition_id(id); }
  Self& process_definition_key(std::string key) {
    in().kind = DefinitionKind::process;
    return definition_key(std::move(key));
  }
  Self& case_definition_key(std::string key) {
    in().kind = DefinitionKind::case_model;
    return definition_key(std::move(key));
  }

 private:
  InstanceFilter& in() { return this->command_.in; }
};

}  // namespace signalbox
