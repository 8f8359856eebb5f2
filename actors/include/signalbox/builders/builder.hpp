#pragma once

#include <signalbox/commands.hpp>
#include <signalbox/executor.hpp>

#include <string>
#include <string_view>
#include <utility>

namespace signalbox {

namespace detail {
[[noreturn]] void refuse_empty(std::string_view what);
}

/// Fills in a command, whose struct says what it does and when it is refused. A builder belongs to
/// one thread, must not outlive its engine, and can be run more than once.
///
/// A setter that selects or identifies throws `invalid_argument` for an empty text, id or map, so a
/// value that went missing never widens a command. To go without one, leave the call out.
template <class Self, class Command>
class Builder {
 public:
  explicit Builder(const Executor& executor, Command command = {})
      : executor_{&executor}, command_{std::move(command)} {}

  /// The command as it stands, such as for the engine's mailbox.
  [[nodiscard]] const Command& command() const { return command_; }

 protected:
  using Answer = typename Command::Result;

  template <class Field, class T>
  Self& set(Field& field, T&& value) {
    field = std::forward<T>(value);
    return self();
  }
  /// Sets what must not be empty.
  template <class Field, class T>
  Self& select(Field& field, T value, std::string_view what) {
    if (value == T{}) detail::refuse_empty(what);
    return set(field, std::move(value));
  }
  Self& select_all(Variables& into, const Variables& values, std::string_view what) {
    if (values.empty()) detail::refuse_empty(what);
    return put_all(into, values);
  }
  template <class T>
  Self& put(Variables& into, std::string_view name, T&& value) {
    into.insert_or_assign(name, to_value(std::forward<T>(value)));
    return self();
  }
  Self& put_all(Variables& into, const Variables& values) {
    for (const auto& value : values) into.insert_or_assign(value.key(), value.value());
    return self();
  }
  Self& self() { return static_cast<Self&>(*this); }

  const Executor* executor_;
  Command command_;
};

/// A builder of a command that carries variables and keeps an order.
template <class Self, class Command>
class PayloadBuilder : public Builder<Self, Command> {
 public:
  using Builder<Self, Command>::Builder;

  /// Takes whatever `to_value` does.
  template <class T>
  Self& set_variable(std::string_view name, T&& value) {
    return this->put(this->command_.variables, name, std::forward<T>(value));
  }
  Self& set_variables(const Variables& variables) {
    return this->put_all(this->command_.variables, variables);
  }
  /// Commands with the same key take effect in the order submitted.
  Self& ordering_key(std::string key) {
    return this->select(this->command_.ordering_key, std::move(key), "an ordering key");
  }
};

}  // namespace signalbox
