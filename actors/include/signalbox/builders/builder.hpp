#pragma once

#include <signalbox/commands.hpp>
#include <signalbox/executor.hpp>

#include <string>
#include <string_view>
#include <utility>

namespace signalbox {

/// Fills in a command. A builder belongs to one thread, must not outlive its engine, and can be
/// run more than once.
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

  template <class T>
  Self& set_variable(std::string_view name, T&& value) {
    return this->put(this->command_.variables, name, std::forward<T>(value));
  }
  Self& set_variables(const Variables& variables) {
    return this->put_all(this->command_.variables, variables);
  }
  /// Commands with the same key take effect in the order submitted.
  Self& ordering_key(std::string key) {
    return this->set(this->command_.ordering_key, std::move(key));
  }
};

}  // namespace signalbox
