#pragma once

#include <signalbox/value.hpp>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace signalbox::actors {

/// Holds what one command brings to the stated limits. Each check throws `limit_exceeded`.
class Bounds {
 public:
  void name(std::string_view text, std::string_view what);
  void text(std::string_view text);
  void variables(const Variables& variables);

  /// Checks whichever of these the command has.
  template <class Command>
  explicit Bounds(const Command& command) {
#define SIGNALBOX_CHECK_NAME(field) \
  if constexpr (requires { std::string_view{command.field}; }) name(command.field, "`" #field "`")
    SIGNALBOX_CHECK_NAME(name);
    SIGNALBOX_CHECK_NAME(key);
    SIGNALBOX_CHECK_NAME(channel);
    SIGNALBOX_CHECK_NAME(signal_id);
    SIGNALBOX_CHECK_NAME(definition_key);
    SIGNALBOX_CHECK_NAME(version_tag);
    SIGNALBOX_CHECK_NAME(business_key);
    SIGNALBOX_CHECK_NAME(correlation_key);
    SIGNALBOX_CHECK_NAME(message_id);
    SIGNALBOX_CHECK_NAME(request_id);
    SIGNALBOX_CHECK_NAME(assignee);
    SIGNALBOX_CHECK_NAME(worker);
    SIGNALBOX_CHECK_NAME(code);
#undef SIGNALBOX_CHECK_NAME
    if constexpr (requires { command.body; }) text(command.body);
    if constexpr (requires { command.message; }) text(command.message);
    if constexpr (requires { command.reason; }) text(command.reason);
#define SIGNALBOX_CHECK_VARIABLES(field) \
  if constexpr (requires { Variables{command.field}; }) variables(command.field)
    SIGNALBOX_CHECK_VARIABLES(variables);
    SIGNALBOX_CHECK_VARIABLES(local_variables);
    SIGNALBOX_CHECK_VARIABLES(variables_equal);
    SIGNALBOX_CHECK_VARIABLES(local_variables_equal);
    SIGNALBOX_CHECK_VARIABLES(payload);
    SIGNALBOX_CHECK_VARIABLES(headers);
    SIGNALBOX_CHECK_VARIABLES(correlation);
#undef SIGNALBOX_CHECK_VARIABLES
  }

  /// How much of the limit of commands in flight it takes.
  [[nodiscard]] std::uint32_t places() const;

 private:
  void add(std::size_t bytes);

  std::size_t bytes_ = 0;
};

}  // namespace signalbox::actors
