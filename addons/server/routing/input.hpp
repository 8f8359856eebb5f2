#pragma once

#include "routing/encoding.hpp"

#include <limits>
#include <set>

namespace signalbox::server {

inline constexpr Duration longest_duration = std::chrono::years{100};

/// A value of a request, and the name by which an error calls it. Since a query string has only
/// text, a number, a boolean or a list with commas may come as text.
struct Field {
  std::string name;
  Value value;

  /// Throws a `Refusal` that names the field and shows its value.
  [[noreturn]] void refuse(std::string_view expected) const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::int64_t whole(std::int64_t least, std::int64_t most) const;
  [[nodiscard]] TimePoint time() const;
  [[nodiscard]] std::size_t choice(Names names) const;
  [[nodiscard]] Variables object();
  [[nodiscard]] std::vector<Field> items();
  /// `17`, or with `most_parts` of 2 also `17:3`. Empty text is no id.
  [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> id(std::uint64_t most,
                                                           std::size_t most_parts) const;

  template <class T>
  T as();
};

template <class T>
T Field::as() {
  if constexpr (IsList<T>) {
    T list;
    for (Field& item : items()) list.push_back(item.as<typename T::value_type>());
    return list;
  } else if constexpr (IsId<T>) {
    using Number = decltype(T::value);
    return T{static_cast<Number>(id(std::numeric_limits<Number>::max(), 1).first)};
  } else if constexpr (IsPartId<T>) {
    const auto [instance, number] = id(std::numeric_limits<std::uint64_t>::max(), 2);
    // An instance is its own outermost execution.
    if (std::same_as<T, WaitId> && instance != 0 && number == 0) refuse("an id such as 17:3");
    return T{InstanceId{instance}, decltype(T::number){number}};
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<T>(choice(names_of(T{})));
  } else if constexpr (std::same_as<T, bool>) {
    return flag();
  } else if constexpr (std::integral<T>) {
    using Range = std::numeric_limits<std::make_signed_t<T>>;
    return static_cast<T>(whole(std::is_signed_v<T> ? Range::min() : 0, Range::max()));
  } else if constexpr (std::same_as<T, Duration>) {
    return Duration{whole(0, longest_duration.count())};
  } else if constexpr (std::same_as<T, TimePoint>) {
    return time();
  } else if constexpr (std::same_as<T, Variables>) {
    return object();
  } else if constexpr (std::same_as<T, Value>) {
    return std::move(value);
  } else {
    return text();
  }
}

/// The fields of a query string or a body. Each is read once, and null is the same as missing.
/// While a route is being described, it has no fields and notes which are asked for.
class Input {
 public:
  enum class Strictness : std::uint8_t {
    lenient,         ///< Unknown fields are ignored, as Camunda does in commands.
    strict,          ///< They are refused.
    strict_filters,  ///< So is empty text, which would match everything.
    filters,  ///< The same, but unknown ones that are false or empty filter nothing, and pass.
  };

  Input(Variables fields, Strictness strictness, std::string prefix = {})
      : fields_{std::move(fields)}, strictness_{strictness}, prefix_{std::move(prefix)} {}
  static Input describing();

  template <class T = std::string>
  std::optional<T> find(std::string_view name) {
    if (is_describing()) note(name, schema_of<T>());
    if (auto field = take(name)) return field->as<T>();
    return std::nullopt;
  }
  template <class T = std::string>
  T get(std::string_view name, T otherwise = {}) {
    auto found = find<T>(name);
    return found ? std::move(*found) : std::move(otherwise);
  }
  template <class T = std::string>
  T need(std::string_view name) {
    require(name);
    return get<T>(name);
  }
  /// For a filter in which empty text would match everything.
  template <class T = std::string>
  T filter(std::string_view name) {
    refuse_empty(name);
    return get<T>(name);
  }
  bool flag(std::string_view name) { return get<bool>(name); }

  /// It must be there, and be one of `names`. Says which.
  std::size_t choice(std::string_view name, Names names);
  Duration positive_duration(std::string_view name);
  /// Zero if it is missing.
  Duration duration_up_to(std::string_view name, Duration longest);

  /// A list of objects.
  template <class T>
  std::vector<T> each(std::string_view name, T (*read)(Input&), Strictness strictness) {
    std::vector<T> all;
    for (Input& item : items(name, strictness)) {
      all.push_back(read(item));
      adopt(name, item);
    }
    return all;
  }

  /// The fields of an object, of which any may be left unread.
  Input nested(std::string_view name);
  /// For a field that its caller converts, and that `schema` describes.
  std::optional<Field> raw(std::string_view name, Value (*schema)());
  /// Refuses the request if the field is missing or is empty text.
  void require(std::string_view name);
  /// Refuses the request if one of these is there, and is neither false nor empty.
  void unsupported(std::initializer_list<std::string_view> names);
  /// Refuses what has not been read, as its strictness says.
  void finish() const;

  [[nodiscard]] bool is_describing() const { return asked_.has_value(); }
  [[nodiscard]] Variables schema() const;

 private:
  struct Asked {
    Variables schemas;
    std::set<std::string> required;
  };

  template <class T>
  static Value schema_of() {
    Variables none;
    return describe<T>(Dialect::own, none);
  }

  std::optional<Field> take(std::string_view name);
  void note(std::string_view name, Value schema);
  void refuse_empty(std::string_view name) const;
  std::vector<Input> items(std::string_view name, Strictness strictness);
  void adopt(std::string_view name, const Input& item);

  Variables fields_;
  Strictness strictness_;
  std::string prefix_;
  std::optional<Asked> asked_;
};

/// Throws a `Refusal` with status 400.
[[noreturn]] void refuse_field(std::string_view name, std::string_view problem);
/// Refuses a name that only the note of a type may have.
void check_variable_name(std::string_view field, std::string_view variable);

}  // namespace signalbox::server
