#pragma once

#include <signalbox/commands/correlation.hpp>
#include <signalbox/commands/queries.hpp>

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// From C++ values to JSON, and from their types to JSON schemas. One `Shape` gives both, so the
// OpenAPI file cannot differ from what is sent.

namespace signalbox::server {

/// Of a list, in a request or a response.
inline constexpr std::size_t most_items = 10'000;
/// Of the items that are gathered for one response, as `bytes_in` counts them.
inline constexpr std::size_t most_gathered_bytes = std::size_t{64} << 20U;

/// Camunda's API has its own form of dates and errors, and null for empty text.
enum class Dialect : std::uint8_t { own, camunda };

enum class Direction : std::uint8_t { asc, desc };

/// The JSON names of an enumeration's values, in their order.
using Names = std::span<const std::string_view>;
Names names_of(DefinitionKind any);
Names names_of(InstanceState any);
Names names_of(WaitKind any);
Names names_of(PlanItemState any);
Names names_of(PlanItemAction any);
Names names_of(RunState any);
Names names_of(NearMiss::Reason any);
Names names_of(ErrorCode any);
Names names_of(CorrelateMessage::Reach any);
Names names_of(FindInstances::Among any);
Names names_of(Direction any);

/// A JSON object whose keys are data.
template <class T>
struct Entries {
  using Item = T;
  std::vector<std::pair<std::string, T>> items{};
};

template <class T>
concept IsOptional = std::same_as<T, std::optional<typename T::value_type>>;
template <class T>
concept IsList = std::same_as<T, std::vector<typename T::value_type>>;
template <class T>
concept IsEntries = std::same_as<T, Entries<typename T::Item>>;
template <class T>
concept IsId =
    std::same_as<T, InstanceId> || std::same_as<T, DefinitionId> || std::same_as<T, DeploymentId>;
template <class T>
concept IsPartId = std::same_as<T, WaitId> || std::same_as<T, ExecutionId>;

template <class T>
std::optional<T> if_any(T id) {
  return id == T{} ? std::nullopt : std::optional{id};
}

class Output;

/// How a `T` is written as a JSON object. `write` names the same fields for any `T`.
template <class T>
struct Shape {
  std::string_view name;
  void (*write)(Output& out, const T& it);
};

/// In place of a shape, for what needs none.
struct Plain {};

Value encode_plain(Dialect dialect, std::string_view text);
Value encode_plain(Dialect dialect, TimePoint time);
Variables sorted_by_key(const Variables& entries);
/// About the memory that it takes.
std::size_t bytes_in(const Value& value);

Value schema(std::string_view type, std::string_view format = {});
Value schema_named(std::string_view component);
Value schema_of_names(Names names);
Value schema_of_list(Value item);
Value schema_of_entries(Value item);
Value or_null(Value schema);

template <class V, class S = Plain>
Value encode(Dialect dialect, const V& value, const S& shape = {});
/// Named shapes enter `components`, and are referred to.
template <class V, class S = Plain>
Value describe(Dialect dialect, Variables& components, const S& shape = {});

/// What a shape writes to.
class Output {
 public:
  /// With `components`, it collects the schemas of the fields instead of their values.
  explicit Output(Dialect dialect, Variables* components = nullptr);

  /// A name that begins with `_` is there to filter or sort by, and is not sent.
  template <class V, class S = Plain>
  void operator()(std::string_view name, const V& value, const S& shape = {}) {
    put(name, components_ != nullptr ? describe<V>(dialect_, *components_, shape)
                                     : encode(dialect_, value, shape));
  }
  /// A field that is left out when it has no value.
  template <class V, class S>
  void maybe(std::string_view name, const std::optional<V>& value, const S& shape) {
    if (components_ != nullptr) optional_.push_back(name);
    if (components_ != nullptr || value) (*this)(name, value.value_or(V{}), shape);
  }
  /// For the result of a command, which cannot be paged: its first `most_items`, and in a field
  /// whose name ends in `Count`, how many there are.
  template <class V, class S = Plain>
  void counted(std::string_view name, const std::vector<V>& all, const S& shape = {}) {
    const auto first = std::span{all}.first(std::min(all.size(), most_items));
    (*this)(name, std::vector<V>(first.begin(), first.end()), shape);
    (*this)(std::string{name} + "Count", all.size());
  }
  /// Camunda's fields for what Signalbox does not have.
  void nulls(std::initializer_list<std::string_view> names);

  Value take() { return std::move(fields_); }
  Value take_schema();

 private:
  void put(std::string_view name, Value value);

  Dialect dialect_;
  Variables* components_;
  Variables fields_;
  std::vector<std::string_view> optional_;
};

template <class V, class S>
Value encode(Dialect dialect, const V& value, const S& shape) {
  if constexpr (IsOptional<V>) {
    return value ? encode(dialect, *value, shape) : Value();
  } else if constexpr (IsList<V>) {
    boost::json::array list;
    for (const auto& item : value) list.push_back(encode(dialect, item, shape));
    return list;
  } else if constexpr (IsEntries<V>) {
    Variables entries;
    for (const auto& [key, item] : value.items) entries[key] = encode(dialect, item, shape);
    return entries;
  } else if constexpr (!std::same_as<S, Plain>) {
    Output out{dialect};
    shape.write(out, value);
    return out.take();
  } else if constexpr (std::is_enum_v<V>) {
    return Value(names_of(value)[static_cast<std::size_t>(value)]);
  } else if constexpr (IsId<V> || IsPartId<V>) {
    return Value(to_string(value));
  } else if constexpr (std::integral<V> || std::same_as<V, Value> || std::same_as<V, Variables>) {
    return Value(value);
  } else {
    return encode_plain(dialect, value);
  }
}

template <class V>
Value describe_plain(Dialect dialect) {
  if constexpr (std::is_enum_v<V>) {
    return schema_of_names(names_of(V{}));
  } else if constexpr (std::same_as<V, bool>) {
    return schema("boolean");
  } else if constexpr (std::integral<V> || std::same_as<V, Duration>) {
    return schema("integer", std::integral<V> ? "" : "milliseconds");
  } else if constexpr (std::same_as<V, Value>) {
    return Variables{};
  } else if constexpr (std::same_as<V, Variables>) {
    return schema_of_entries(true);
  } else if constexpr (std::same_as<V, TimePoint>) {
    return schema("string", dialect == Dialect::own ? "date-time" : "camunda-date-time");
  } else {
    const bool may_be_null = dialect == Dialect::camunda && !IsId<V> && !IsPartId<V>;
    return may_be_null ? or_null(schema("string")) : schema("string");
  }
}

template <class T>
Value describe_shape(Dialect dialect, Variables& components, const Shape<T>& shape) {
  Output out{dialect, &components};
  // Its name is taken first, since a shape may contain itself.
  if (components.emplace(shape.name, nullptr).second) {
    shape.write(out, T{});
    components[shape.name] = out.take_schema();
  }
  return schema_named(shape.name);
}

template <class V, class S>
Value describe(Dialect dialect, Variables& components, const S& shape) {
  if constexpr (IsOptional<V>) {
    return or_null(describe<typename V::value_type>(dialect, components, shape));
  } else if constexpr (IsList<V>) {
    return schema_of_list(describe<typename V::value_type>(dialect, components, shape));
  } else if constexpr (IsEntries<V>) {
    return schema_of_entries(describe<typename V::Item>(dialect, components, shape));
  } else if constexpr (!std::same_as<S, Plain>) {
    return describe_shape(dialect, components, shape);
  } else {
    return describe_plain<V>(dialect);
  }
}

inline constexpr Shape<std::size_t> count_shape{
    "Count", [](Output& out, const std::size_t& count) { out("count", count); }};

}  // namespace signalbox::server
