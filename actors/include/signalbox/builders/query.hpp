#pragma once

#include <signalbox/builders/builder.hpp>

#include <concepts>
#include <cstddef>
#include <optional>
#include <vector>

namespace signalbox {

/// The terminal calls of every query. Answers come oldest first, and show only what is durable.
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
    if (page.count > 1) {
      throw Error{ErrorCode::ambiguous,
                  "expected one result, found several. Add a filter, or use list()."};
    }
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

  Self& instance_id(InstanceId id) { return this->select(in().instance, id, "an instance id"); }
  Self& business_key(std::string key) {
    return this->select(in().business_key, std::move(key), "a business key");
  }
  Self& definition_key(std::string key) {
    return this->select(in().definition_key, std::move(key), "a definition key");
  }
  Self& definition_id(DefinitionId id) {
    return this->select(in().definition, id, "a definition id");
  }
  Self& version_tag(std::string tag) {
    return this->select(in().version_tag, std::move(tag), "a version tag");
  }
  Self& newest_first() { return this->set(in().newest_first, true); }
  /// Only instances that come later: a cursor, whose cost does not grow as that of `first` does.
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

  /// Calls `visit` with each result, on this thread, fetching a page at a time. `visit` may call
  /// the engine. Whatever matches from start to end is visited exactly once.
  template <std::invocable<const Item&> Visit>
  void for_each(Visit visit) {
    constexpr std::size_t page_size = 1024;
    for (Self rest = this->self();;) {
      std::vector<Item> page = rest.list_page(0, page_size);
      const bool is_last = page.size() < page_size;
      if (!is_last) rest.after(round_off(page));
      for (const Item& item : page) visit(item);
      if (is_last) return;
    }
  }

 private:
  InstanceFilter& in() { return this->command_.in; }

  static InstanceId owner(InstanceId id) { return id; }
  template <class Number>
  static InstanceId owner(PartId<Number> id) {
    return id.instance;
  }

  /// Makes a full page end with the whole of its last instance, which it returns.
  InstanceId round_off(std::vector<Item>& page) {
    const InstanceId last = owner(page.back().id);
    std::erase_if(page, [last](const Item& item) { return owner(item.id) == last; });
    for (Item& item : Self{this->self()}.instance_id(last).list()) page.push_back(std::move(item));
    return last;
  }
};

}  // namespace signalbox
