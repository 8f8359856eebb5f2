#pragma once

#include "model/instance/effect.hpp"
#include "model/instance/state.hpp"

#include <cereal/cereal.hpp>

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

// cereal archives for the store's values. To store a struct, list its fields in this namespace:
//
//   template <class Archive>
//   void serialize(Archive& archive, Lease& lease) { all_fields(archive, lease, lease.a, lease.b);
//   }
//
// Then `batch.put(table, key, encode(lease))`, and `decode<Lease>(bytes)`. This header has the
// standard types too: cereal's own would trust a damaged length.

namespace signalbox::persistence {

/// How deep lists and objects may nest in a stored value.
inline constexpr int max_stored_depth = 1000;

class Encoder : public cereal::OutputArchive<Encoder, cereal::AllowEmptyClassElision> {
 public:
  Encoder() : OutputArchive{this} {}

  /// This thread's encoder, emptied.
  static Encoder& fresh();

  [[nodiscard]] std::string_view bytes() const { return {buffer_.data(), size_}; }

  void number(std::uint64_t value) {
    char* const start = room(10);
    char* end = start;
    for (; value >= 0x80U; value >>= 7U) *end++ = static_cast<char>(value | 0x80U);
    *end++ = static_cast<char>(value);
    size_ += static_cast<std::size_t>(end - start);
  }

  void signed_number(std::int64_t value) {
    const auto doubled = static_cast<std::uint64_t>(value) << 1U;
    number(value < 0 ? ~doubled : doubled);
  }

  void text(std::string_view value) {
    number(value.size());
    if (value.empty()) return;
    std::memcpy(room(value.size()), value.data(), value.size());
    size_ += value.size();
  }

  void real(double value);

 private:
  char* room(std::size_t wanted) {
    if (buffer_.size() - size_ < wanted) grow(wanted);
    return buffer_.data() + size_;
  }
  void grow(std::size_t wanted);

  std::vector<char> buffer_;
  std::size_t size_ = 0;
};

/// Throws `storage` for bytes that no encoder wrote, and never reads past their end.
class Decoder : public cereal::InputArchive<Decoder, cereal::AllowEmptyClassElision> {
 public:
  explicit Decoder(std::string_view bytes) : InputArchive{this}, rest_{bytes} {}

  std::uint64_t number() {
    if (rest_.empty() || static_cast<std::uint8_t>(rest_.front()) >= 0x80U) return long_number();
    const auto value = static_cast<std::uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    return value;
  }

  std::int64_t signed_number() {
    const std::uint64_t folded = number();
    return static_cast<std::int64_t>((folded & 1U) != 0 ? ~(folded >> 1U) : folded >> 1U);
  }

  /// How many things follow, each of which takes a byte at least.
  std::size_t count() {
    const std::uint64_t value = number();
    if (value > rest_.size()) damaged("a length within the record");
    return value;
  }

  std::string_view text() { return take(count()); }
  double real();
  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  void expect_end() const;

  [[noreturn]] static void damaged(std::string_view expected);

 private:
  std::uint64_t long_number();
  std::string_view take(std::size_t size) {
    const std::string_view taken{rest_.data(), size};
    rest_.remove_prefix(size);
    return taken;
  }

  std::string_view rest_;
};

}  // namespace signalbox::persistence

CEREAL_SETUP_ARCHIVE_TRAITS(signalbox::persistence::Decoder, signalbox::persistence::Encoder)

namespace signalbox::persistence {

/// The bytes are valid until this thread encodes again.
template <class... Parts>
std::string_view encode(const Parts&... parts) {
  Encoder& encoder = Encoder::fresh();
  encoder(parts...);
  return encoder.bytes();
}

template <class T>
T decode(std::string_view bytes) {
  T value{};
  Decoder decoder{bytes};
  decoder(value);
  decoder.expect_end();
  return value;
}

struct AnyField {
  template <class T>
  operator T() const;
};

/// Stands in a list of fields for one that is stored elsewhere.
struct Omitted {};

template <class Archive>
void serialize(Archive& /*archive*/, Omitted& /*field*/) {}

/// Archives the fields of an aggregate, and fails to compile if its last is not among them.
template <class Archive, class Whole, class... Fields>
void all_fields(Archive& archive, Whole& /*whole*/, Fields&... fields) {
  static_assert(
      !requires { Whole{(static_cast<void>(fields), AnyField{})..., AnyField{}}; },
      "This type has a field that is not stored. Add it to the list.");
  archive(fields...);
}

template <std::integral T>
void save(Encoder& out, const T& value) {
  if constexpr (std::is_signed_v<T>) {
    out.signed_number(value);
  } else {
    out.number(value);
  }
}

template <std::integral T>
void load(Decoder& in, T& value) {
  const auto narrow = [&](auto wide) {
    value = static_cast<T>(wide);
    if (static_cast<decltype(wide)>(value) != wide) Decoder::damaged("a number within its range");
  };
  if constexpr (std::is_signed_v<T>) {
    narrow(in.signed_number());
  } else {
    narrow(in.number());
  }
}

template <std::same_as<double> T>
void save(Encoder& out, const T& value) {
  out.real(value);
}

template <std::same_as<double> T>
void load(Decoder& in, T& value) {
  value = in.real();
}

inline void save(Encoder& out, const std::string& text) {
  out.text(text);
}

inline void load(Decoder& in, std::string& text) {
  text = in.text();
}

inline void save(Encoder& out, const Duration& duration) {
  out.signed_number(duration.count());
}

inline void load(Decoder& in, Duration& duration) {
  duration = Duration{in.signed_number()};
}

inline void save(Encoder& out, const TimePoint& time) {
  out.signed_number(time.time_since_epoch().count());
}

inline void load(Decoder& in, TimePoint& time) {
  time = TimePoint{Duration{in.signed_number()}};
}

template <class Enum>
void expect_at_most(Enum value, Enum last) {
  if (value > last) Decoder::damaged("a known kind or state");
}

// cereal calls these after it has loaded such a value, which it takes on trust.
inline void epilogue(Decoder& /*in*/, const DefinitionKind& kind) {
  expect_at_most(kind, DefinitionKind::case_model);
}
inline void epilogue(Decoder& /*in*/, const InstanceState& state) {
  expect_at_most(state, InstanceState::cancelled);
}
inline void epilogue(Decoder& /*in*/, const WaitKind& kind) {
  expect_at_most(kind, WaitKind::sending);
}
inline void epilogue(Decoder& /*in*/, const PlanItemAction& action) {
  expect_at_most(action, PlanItemAction::occur);
}
inline void epilogue(Decoder& /*in*/, const model::TimerKind& kind) {
  expect_at_most(kind, model::TimerKind::flowable_cycle);
}
inline void epilogue(Decoder& /*in*/, const model::Raise::Kind& kind) {
  expect_at_most(kind, model::Raise::Kind::termination);
}
inline void epilogue(Decoder& /*in*/, const model::Passage::Kind& kind) {
  expect_at_most(kind, model::Passage::Kind::cancelled);
}

template <class Archive, class Tag, class Number>
void serialize(Archive& archive, Id<Tag, Number>& id) {
  archive(id.value);
}

template <class Archive, class Number>
void serialize(Archive& archive, PartId<Number>& id) {
  archive(id.instance, id.number);
}

template <class Archive, class First, class Second>
void serialize(Archive& archive, std::pair<First, Second>& pair) {
  archive(pair.first, pair.second);
}

template <class T>
void save(Encoder& out, const std::optional<T>& optional) {
  out(optional.has_value());
  if (optional) out(*optional);
}

template <class T>
void load(Decoder& in, std::optional<T>& optional) {
  optional.reset();
  if (in.number() != 0) in(optional.emplace());
}

template <class T>
void save(Encoder& out, const std::vector<T>& items) {
  out.number(items.size());
  for (const T& item : items) out(item);
}

template <class T>
void load(Decoder& in, std::vector<T>& items) {
  items.clear();
  for (auto left = in.count(); left > 0; --left) in(items.emplace_back());
}

template <class Name, class T, class Less>
void save(Encoder& out, const std::map<Name, T, Less>& map) {
  out.number(map.size());
  for (const auto& [name, item] : map) out(name, item);
}

template <class Name, class T, class Less>
void load(Decoder& in, std::map<Name, T, Less>& map) {
  map.clear();
  for (auto left = in.count(); left > 0; --left) {
    std::pair<Name, T> entry;
    in(entry);
    map.insert(map.end(), std::move(entry));
  }
}

/// An alternative without fields needs no `serialize`.
template <class... Alternatives>
void save(Encoder& out, const std::variant<Alternatives...>& variant) {
  out.number(variant.index());
  std::visit(
      [&]<class T>(const T& held) {
        if constexpr (!std::is_empty_v<T>) out(held);
      },
      variant);
}

template <class... Alternatives>
void load(Decoder& in, std::variant<Alternatives...>& variant) {
  const auto read = [&]<class T>(T& held) {
    if constexpr (!std::is_empty_v<T>) in(held);
    return true;
  };
  const bool known = [&]<std::size_t... Index>(std::uint64_t index, std::index_sequence<Index...>) {
    return ((index == Index && read(variant.template emplace<Index>())) || ...);
  }(in.number(), std::index_sequence_for<Alternatives...>{});
  if (!known) Decoder::damaged("a known kind of record");
}

/// Values come back bit for bit. Saving throws `limit_exceeded` past `max_stored_depth`.
void save_value(Encoder& out, const Value& value);
void save_variables(Encoder& out, const Variables& variables);
Value load_value(Decoder& in);
/// Like `load_value`, but a list or an object comes back empty.
Value skim_value(Decoder& in);
void load_variables(Decoder& in, Variables& variables, Value (*read)(Decoder&) = load_value);

// Templates, because nearly anything converts to a `Value`.
template <std::same_as<Value> T>
void save(Encoder& out, const T& value) {
  save_value(out, value);
}

template <std::same_as<Value> T>
void load(Decoder& in, T& value) {
  value = load_value(in);
}

template <std::same_as<Variables> T>
void save(Encoder& out, const T& variables) {
  save_variables(out, variables);
}

template <std::same_as<Variables> T>
void load(Decoder& in, T& variables) {
  load_variables(in, variables);
}

template <class T, class... Listed>
concept OneOf = (std::same_as<T, Listed> || ...);

/// The model's types, whose field lists are in fields.cpp.
template <class T>
concept ModelType =
    OneOf<T, model::Schedule, model::TaskDetails, model::JobDetails, model::SignalDetails,
          model::CallDetails, model::SendingDetails, model::Wait, model::Caller, model::Header,
          model::Passage, model::WireEvent, model::Begin, model::Occur, model::Raise, model::Fail,
          model::Retry, model::SetVariables, model::Reschedule, model::Assign, model::Cancel,
          model::ActOnItem, model::Migrate, model::MoveTokens, model::ThrowMessage,
          model::ThrowSignal, model::ThrowEvent, model::Publish, model::CallSignalId, model::Tell>;

template <class Archive, ModelType T>
void serialize(Archive& archive, T& value);

}  // namespace signalbox::persistence
