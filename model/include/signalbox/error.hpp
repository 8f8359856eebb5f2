#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace signalbox {

enum class ErrorCode : std::uint8_t {
  not_found,         ///< No such instance, definition, wait, event or channel.
  no_match,          ///< A message reached nothing.
  ambiguous,         ///< Several things match where one was asked for.
  duplicate,         ///< Its `Origin` is finished. A repeated id gets its first answer instead.
  invalid_argument,  ///< The call is wrong in any state.
  invalid_model,     ///< A file cannot be deployed.
  invalid_state,     ///< The call is wrong just now.
  limit_exceeded,    ///< Input is past a stated limit.
  overloaded,        ///< Too many commands are in flight; nothing happened.
  storage,           ///< The store cannot be opened, read or written.
};

std::string_view to_string(ErrorCode code);

/// A refusal. `what()` is the code, a colon and the message.
class Error : public std::runtime_error {
 public:
  Error(ErrorCode code, std::string_view message);

  [[nodiscard]] ErrorCode code() const { return code_; }
  /// What was expected and what was found.
  [[nodiscard]] std::string_view message() const;

 private:
  ErrorCode code_;
};

/// The result of a command that has nothing to report.
struct Done {};

/// What an asynchronous call gives its callback.
template <class T>
class Result {
 public:
  Result(T value) : outcome_{std::in_place_index<0>, std::move(value)} {}
  Result(Error error) : outcome_{std::in_place_index<1>, std::move(error)} {}

  [[nodiscard]] bool has_value() const { return outcome_.index() == 0; }
  explicit operator bool() const { return has_value(); }

  /// These throw the error if there is no value.
  T& value() & { return checked(*this); }
  [[nodiscard]] const T& value() const& { return checked(*this); }
  T value() && { return std::move(checked(*this)); }
  T& operator*() { return value(); }
  const T& operator*() const { return value(); }
  T* operator->() { return &value(); }
  const T* operator->() const { return &value(); }

  /// Only without a value.
  [[nodiscard]] const Error& error() const { return std::get<1>(outcome_); }

 private:
  template <class Self>
  static auto& checked(Self& self) {
    if (!self.has_value()) throw Error{self.error()};
    return std::get<0>(self.outcome_);
  }

  std::variant<T, Error> outcome_;
};

}  // namespace signalbox
