#pragma once

#include <signalbox/commands.hpp>

#include <boost/pfr/core.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

// Commands, results and other plain structs as bytes. A number is a base-128 varint, and all else
// begins with its size. So a struct that has gained fields at its end can read its older self.

namespace signalbox::kafka::wire {

/// Lists the fields of a struct with a base, which Boost.PFR cannot, and proves the list complete.
template <class Base, class Derived, class... Field>
auto with_base(Derived& whole, Field&... fields) {
  using Plain = std::remove_const_t<Derived>;
  static_assert(!requires { Plain{Base{}, fields..., {}}; }, "list the new field in wire.hpp");
  using Part = std::conditional_t<std::is_const_v<Derived>, const Base, Base>;
  return std::tie(static_cast<Part&>(whole), fields...);
}

template <class T>
auto fields_of(T& it) {
  using Plain = std::remove_const_t<T>;
  if constexpr (std::is_same_v<Plain, Task>) {
    return with_base<Wait>(it, it.assignee, it.candidate_users, it.candidate_groups, it.follow_up,
                           it.priority, it.form_key, it.description);
  } else if constexpr (std::is_same_v<Plain, Incident>) {
    return with_base<Wait>(it, it.message);
  } else if constexpr (std::is_same_v<Plain, OpenJob>) {
    return with_base<Wait>(it, it.priority, it.failures, it.retries, it.last_failure, it.headers,
                           it.worker, it.locked_until);
  } else if constexpr (std::is_same_v<Plain, LockedJob>) {
    return with_base<OpenJob>(it, it.definition_key, it.version_tag, it.variables);
  } else {
    return boost::pfr::structure_tie(it);
  }
}

template <class T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

class Writer {
 public:
  std::string bytes;

  void put(Number auto number) {
    auto rest = static_cast<std::uint64_t>(number);
    for (; rest >= 0x80; rest >>= 7U) bytes += static_cast<char>(rest | 0x80U);
    bytes += static_cast<char>(rest);
  }
  void put(const std::string& text) {
    put(text.size());
    bytes += text;
  }
  void put(const Variables& variables) { put(variables.empty() ? "" : to_json(variables)); }
  void put(const Duration& duration) { put(duration.count()); }
  void put(const TimePoint& time) { put(time.time_since_epoch()); }
  template <class Tag, class Value>
  void put(const Id<Tag, Value>& id) {
    put(id.value);
  }
  template <class T>
  void put(const std::optional<T>& maybe) {
    put(maybe.has_value());
    if (maybe) put(*maybe);
  }
  template <class T>
  void put(const std::vector<T>& list) {
    put(list.size());
    for (const T& item : list) put(item);
  }
  void put(const std::map<std::string, std::string>& map) {
    put(map.size());
    for (const auto& [key, value] : map) {
      put(key);
      put(value);
    }
  }
  template <class T>
    requires std::is_aggregate_v<T>
  void put(const T& whole) {
    std::apply([this](const auto&... fields) { (put(sizeof...(fields)), ..., put(fields)); },
               fields_of(whole));
  }
};

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_{bytes} {}

  template <Number T>
  void get(T& number) {
    std::uint64_t sum = 0;
    for (unsigned shift = 0;; shift += 7) {
      require(!rest_.empty() && shift < 64);
      const auto byte = static_cast<std::uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      sum |= std::uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80) break;
    }
    number = static_cast<T>(sum);
  }
  void get(std::string& text) { text = take_text(); }
  void get(Variables& variables) {
    const std::string_view text = take_text();
    if (text.empty()) return;
    Value read = parse_json(text);
    require(read.is_object());
    variables = std::move(read.get_object());
  }
  void get(Duration& duration) { duration = Duration{take<Duration::rep>()}; }
  void get(TimePoint& time) { time = TimePoint{take<Duration>()}; }
  template <class Tag, class Value>
  void get(Id<Tag, Value>& id) {
    get(id.value);
  }
  template <class T>
  void get(std::optional<T>& maybe) {
    maybe = take<bool>() ? std::optional<T>{take<T>()} : std::nullopt;
  }
  template <class T>
  void get(std::vector<T>& list) {
    for (auto count = take<std::size_t>(); count > 0; --count) get(list.emplace_back());
  }
  void get(std::map<std::string, std::string>& map) {
    for (auto count = take<std::size_t>(); count > 0; --count) get(map[take<std::string>()]);
  }
  template <class T>
    requires std::is_aggregate_v<T>
  void get(T& whole) {
    auto count = take<std::size_t>();
    std::apply([&](auto&... fields) { ((count > 0 ? (--count, get(fields)) : void()), ...); },
               fields_of(whole));
    require(count == 0);
  }

  template <class T>
  T take() {
    T value{};
    get(value);
    return value;
  }
  void finish() const { require(rest_.empty()); }

 private:
  static void require(bool holds) {
    if (holds) return;
    throw Error{ErrorCode::storage,
                "expected a record from this or an older version of Signalbox, found other bytes"};
  }

  std::string_view take_text() {
    const auto size = take<std::size_t>();
    require(size <= rest_.size());
    const std::string_view text = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return text;
  }

  std::string_view rest_;
};

template <class T>
std::string encode(const T& value) {
  Writer writer;
  writer.put(value);
  return std::move(writer.bytes);
}

/// Throws `storage` for bytes of another shape, and what `parse_json` does for variables.
template <class T>
T decode(std::string_view bytes) {
  Reader reader{bytes};
  T value = reader.take<T>();
  reader.finish();
  return value;
}

}  // namespace signalbox::kafka::wire
